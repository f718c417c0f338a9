"""A sparse table of scores, which is all that a decoder sees."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ea_dgl.common.arrays import Bools, Floats, Ints, offsets
from ea_dgl.common.sorted_keys import spans


def pair_keys(left: Ints, right: Ints) -> Ints:
    """One number per pair, which sorts by left entity and then by right."""
    return (left.astype(np.int64) << 32) | right


def grouped(groups: Ints) -> Ints:
    """A stable argsort, by way of the far quicker sort of plain numbers."""
    order: Ints = np.sort(pair_keys(groups, np.arange(len(groups)))) & 0xFFFFFFFF
    return order


def places_within(groups: Ints, scores: Floats) -> Ints:
    """Each score's place in its group, from 0. Ties keep their order."""
    order = grouped(groups)
    # Complex numbers sort by their first part, then their second, and these are nearly in order.
    both = np.empty(len(order), np.complex128)
    both.real, both.imag = groups[order], -scores[order]
    order = order[np.argsort(both, kind="stable")]
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    places = np.empty(len(order), dtype=np.int64)
    places[order] = np.arange(len(order)) - np.repeat(starts, np.diff(starts, append=len(order)))
    return places


@dataclass(frozen=True)
class ScoredPairs:
    """Distinct pairs, sorted by left and then right entity. A higher score is a better pair."""

    left: Ints
    right: Ints
    score: Floats

    @classmethod
    def collect(cls, left: Ints, right: Ints, score: Floats) -> "ScoredPairs":
        """From pairs in any order. Of a repeated pair, the first stays."""
        _, first = np.unique(pair_keys(left, right), return_index=True)
        return cls(left[first], right[first], score[first])

    @classmethod
    def merged(cls, tables: Sequence["ScoredPairs"]) -> "ScoredPairs":
        """From tables that have no left entity in common."""
        left, right, score = map(
            np.concatenate, zip(*((t.left, t.right, t.score) for t in tables), strict=True)
        )
        order = np.argsort(left, kind="stable")
        return cls(left[order], right[order], score[order])

    def __len__(self) -> int:
        return len(self.score)

    @cached_property
    def keys(self) -> Ints:
        return pair_keys(self.left, self.right)

    def where(self, mask: Bools) -> "ScoredPairs":
        return ScoredPairs(self.left[mask], self.right[mask], self.score[mask])

    def rescored(self, score: Floats) -> "ScoredPairs":
        return ScoredPairs(self.left, self.right, score)

    def lookup(self, left: Ints, right: Ints, default: float) -> Floats:
        """The scores of these pairs, and `default` for those that are not here."""
        if not len(self):
            return np.full(len(left), default)
        wanted = pair_keys(left, right)
        position = np.searchsorted(self.keys, wanted).clip(max=len(self) - 1)
        return np.where(self.keys[position] == wanted, self.score[position], default)


def shared_places(pairs: ScoredPairs, left: Ints, score: Floats) -> tuple[Ints, Ints]:
    """For each i, how score[i] stands in the row of left[i]: one more than the number of better
    scores, and the number of scores at least as good."""
    bounds = offsets(pairs.left, left.max(initial=0) + 1)
    query, rivals = spans(bounds[left], np.diff(bounds)[left])
    others = pairs.score[rivals]
    better = np.bincount(query[others > score[query]], minlength=len(left))
    return better + 1, np.bincount(query[others >= score[query]], minlength=len(left))
