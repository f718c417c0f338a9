"""Average linkage on a sparse graph: two clusters join if their pairs' mean log-odds is above 0.

One link cannot join two clusters whose other pairs speak against it, so chains do not form.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ea_dgl.common.arrays import Bools, Floats, Ints
from ea_dgl.scoring.pairs import pair_keys

HOPELESS = -4.0
"""Log-odds. Pairs below them are not listed, and an unlisted pair is taken to have them."""
LIMITS = -16.0, 8.0
"""Of the log-odds that clustering averages: one pair must not outvote all others."""
WITHIN, BETWEEN_TABLES, BETWEEN_GRAPHS = 0.1, 0.7, 0.1
"""What an unlikely pair weighs in the mean, where a sure one weighs 1. Two poor copies, or two
graphs, may simply share little about a thing."""
_CONFLICT = -6.0
"""Log-odds below these show a conflict, and not merely a lack of evidence."""


class Edges(NamedTuple):
    """Between nodes, in either direction. A pair may stand more than once."""

    one: Ints
    other: Ints
    log_odds: Floats
    """-inf keeps the two ends apart, through any path."""
    weight: Floats
    """In the mean."""
    pairs: Floats
    """How many pairs of nodes it speaks for."""

    @classmethod
    def of(cls, one: Ints, other: Ints, log_odds: Floats | float, share: float = 1) -> "Edges":
        """Each is that `share` of what is known about its pair."""
        shares = np.full(len(one), share, float)
        return cls(one, other, np.zeros(len(one)) + log_odds, shares, shares)

    @classmethod
    def weighed(
        cls, one: Ints, other: Ints, log_odds: Floats, least: float, share: float = 1
    ) -> "Edges":
        """Each weighs as much as it is likely, or as it is a conflict, but at least `least`."""
        edges = cls.of(one, other, log_odds.clip(*LIMITS), share)
        firmness = expit(np.maximum(edges.log_odds, 2 * (_CONFLICT - edges.log_odds)))
        return edges._replace(weight=share * firmness.clip(least))

    @classmethod
    def listed(cls, pairs: Ints, log_odds: float) -> "Edges":
        """From shape (edges, 2)."""
        return cls.of(pairs[:, 0].astype(np.int64), pairs[:, 1].astype(np.int64), log_odds)

    @classmethod
    def joined(cls, *parts: "Edges") -> "Edges":
        none = np.zeros(0, np.int64)
        return cls._make(map(np.concatenate, zip(cls.of(none, none, 0), *parts, strict=True)))

    def where(self, chosen: Bools) -> "Edges":
        return Edges._make(column[chosen] for column in self)

    def between(self, label: Ints) -> "Edges":
        """One edge for each two clusters, with the mean log-odds and the summed weight."""
        ends = label[self.one], label[self.other]
        differ = ends[0] != ends[1]
        keys = pair_keys(np.minimum(*ends), np.maximum(*ends))[differ]
        keys, place = np.unique(keys, return_inverse=True)
        total, weight, pairs = (
            np.bincount(place, column[differ], len(keys)).astype(float)
            for column in (self.log_odds * self.weight, self.weight, self.pairs)
        )
        return Edges(keys >> 32, keys & 0xFFFFFFFF, total / weight, weight, pairs)


@dataclass(frozen=True)
class AverageLinkage:
    unlisted: float = 0
    """The weight of a pair that has no edge."""
    sources: Ints | None = None
    """Per node, one bit for its source, if a cluster may take only one node from each."""

    def strength(self, edges: Edges, pairs: Ints) -> Floats:
        """The mean log-odds of that many `pairs`, of which the edges are the listed ones."""
        missing = self.unlisted * (pairs - edges.pairs).clip(0)
        total = edges.weight * edges.log_odds + missing * HOPELESS
        mean: Floats = total / (edges.weight + missing)
        return mean

    def held(self, label: Ints) -> Ints:
        """Per cluster, the bits of its sources."""
        bits = np.zeros(len(label), np.int64)
        if self.sources is not None:
            np.bitwise_or.at(bits, label, self.sources)
        return bits

    def cluster(self, edges: Edges, start: Ints, least: float = 0) -> Ints:
        """Each node's label, which is a node of its cluster. So are the labels at the `start`.

        All clusters that are each other's best join at once. That gives the same as joining the
        best two each time, since a union is never nearer to a third than both its parts were.
        """
        size, held = np.bincount(start, minlength=len(start)), self.held(start)
        parent, edges = np.arange(len(start)), edges.between(start)
        best, rng = np.full(len(start), -1), np.random.default_rng(0)
        while True:
            strength = self.strength(edges, size[edges.one] * size[edges.other])
            may_join = (strength > least) & (held[edges.one] & held[edges.other] == 0)
            if not may_join.any():
                break
            one, other = edges.one[may_join], edges.other[may_join]
            # Ties in the order of the nodes would let a long path shrink only at one end.
            rank = np.argsort(np.lexsort([rng.random(len(one)), strength[may_join]]))
            np.maximum.at(best, one, rank)
            np.maximum.at(best, other, rank)
            is_mutual = (best[one] == rank) & (best[other] == rank)
            edges = edges.where((best[edges.one] >= 0) & (best[edges.other] >= 0))
            best[one] = best[other] = -1
            kept, gone = one[is_mutual], other[is_mutual]
            parent[gone] = kept
            size[kept] += size[gone]
            held[kept] |= held[gone]
            edges = edges.between(parent)
        while (parent[parent] != parent).any():
            parent = parent[parent]
        return parent[start]
