"""Whether the linked neighbours of a pair's two entities are linked with each other."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.sparse import Rows, row_dots
from ea_dgl.scoring.pairs import ScoredPairs

_NEGLIGIBLE = 0.1


@dataclass(frozen=True)
class Neighbours:
    left: csr_array
    """One for each two entities that a triple joins, in either direction."""
    right: csr_array
    seeds: Ints

    @classmethod
    def of(cls, left: Ints, right: Ints, counts: tuple[int, int], seeds: Ints) -> Self:
        """From each graph's triples and its number of entities."""
        return cls(_adjacency(left, counts[0]), _adjacency(right, counts[1]), seeds)

    def columns(self, pairs: ScoredPairs, probability: Floats) -> Floats:
        """Shape (pairs, 6), the last being the share of the linked neighbours that agree.

        The links are the seeds, and the pairs as far as they are probable.
        """
        likely = probability > _NEGLIGIBLE
        left = self.left[np.append(self.seeds[:, 0], pairs.left[likely])]
        right = self.right[np.append(self.seeds[:, 1], pairs.right[likely])]
        weight = np.append(np.ones(len(self.seeds)), probability[likely])
        degree = np.maximum(np.diff(left.indptr), np.diff(right.indptr)).clip(1)
        ours, theirs = Rows.of(left.T), Rows.of(right.T)

        def both_have(weights: Floats) -> Floats:
            weighted = ours.holding(weights[ours.columns])
            return row_dots(weighted, theirs, pairs.left, pairs.right)

        shared = both_have(weight)
        missing = [
            ((links.T @ weight)[end] - shared).clip(0)
            for links, end in ((left, pairs.left), (right, pairs.right))
        ]
        columns = [
            np.log1p(shared),
            np.minimum(shared, 1),
            # A hub is the neighbour of many, and so proves little.
            np.log1p(3 * both_have(weight / np.sqrt(degree))),
            np.log1p(np.minimum(*missing)),
            np.log1p(np.maximum(*missing)),
            shared / (shared + sum(missing) + 1),
        ]
        return np.stack(columns, axis=1, dtype=np.float32)


def _adjacency(triples: Ints, count: int) -> csr_array:
    heads, _, tails = triples[triples[:, 0] != triples[:, 2]].T
    edges = csr_array((np.ones(len(heads), np.float32), (heads, tails)), shape=(count, count))
    return (edges + edges.T).sign()
