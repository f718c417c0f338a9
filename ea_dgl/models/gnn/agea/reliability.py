"""How sure a model is of each entity's likeliest partner, and what AGEA makes of that."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.sorted_keys import is_among
from ea_dgl.nn.edges import Edges
from ea_dgl.scoring.pairs import ScoredPairs, pair_keys, places_within
from ea_dgl.scoring.sinkhorn import sinkhorn
from ea_dgl.train.model import Task


@dataclass(frozen=True)
class Reliability:
    """Each entity's likeliest partners and their Sinkhorn shares, best first, in the joint
    numbering. Both have shape (entities, partners); a missing partner has a share of zero."""

    partners: Ints
    shares: Floats
    left_count: int

    @classmethod
    def of(cls, pairs: ScoredPairs, task: Task, sharpness: float, rounds: int, width: int) -> Self:
        """From the similarities of candidate pairs. Seeds are certain, rejected pairs left out.
        Each entity keeps `width` partners."""
        pairs = task.undecided(pairs)
        left_count = task.graphs.left.entity_count
        left = np.concatenate([pairs.left, task.seeds[:, 0]])
        right = np.concatenate([pairs.right, task.seeds[:, 1]]) + left_count
        share = np.concatenate([sinkhorn(pairs, sharpness, rounds), np.ones(len(task.seeds))])
        owners, others = np.concatenate([left, right]), np.concatenate([right, left])
        share = np.tile(share, 2)
        places = places_within(owners, share)
        kept = places < width
        shape = (left_count + task.graphs.right.entity_count, width)
        partners, shares = np.zeros(shape, dtype=np.int64), np.zeros(shape, dtype=np.float32)
        partners[owners[kept], places[kept]] = others[kept]
        shares[owners[kept], places[kept]] = share[kept]
        return cls(partners, shares, left_count)

    def pseudo_links(self, threshold: float) -> Ints:
        """Left entities with their best partner, where it leads the next by over `threshold`."""
        sure = np.flatnonzero(_margin(self.shares[: self.left_count]) > threshold)
        return np.stack([sure, self.partners[sure, 0]], axis=1)

    def edge_weights(self, edges: Edges, floor: float) -> Floats:
        """For edges that go both ways, sorted by target and then by source.

        An edge from k to i weighs max(a, floor) x max(b, floor). Here a is the margin of i's best
        partner j over its second, and b the same margin for k among the neighbours of j alone.
        Both directions then take the greater of their two weights.
        """
        sources, targets = edges.sources.cpu().numpy(), edges.targets.cpu().numpy()
        wanted = pair_keys(self.partners[targets, :1], self.partners[sources])
        beside_partner = is_among(pair_keys(targets, sources), wanted)
        neighbour_margin = _margin(self.shares[sources] * beside_partner)
        weights = _margin(self.shares)[targets].clip(min=floor) * neighbour_margin.clip(min=floor)
        both_ways: Floats = np.maximum(weights, weights[np.lexsort((targets, sources))])
        return both_ways


def _margin(shares: Floats) -> Floats:
    ordered = np.sort(shares, axis=1)
    return ordered[:, -1] - ordered[:, -2]
