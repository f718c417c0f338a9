"""Pairs of relations that mean the same, worked out from the seeds."""

import numpy as np

from ea_dgl.common.arrays import Ints
from ea_dgl.common.sorted_keys import equal_keys
from ea_dgl.models.gnn.parts.seed_triples import between_seeds
from ea_dgl.scoring.best import mutual_best
from ea_dgl.scoring.pairs import pair_keys
from ea_dgl.train.graphs import GraphPair

_LEAST_SUPPORT = 2
_LEAST_AGREEMENT = 0.2


def relation_seeds(graphs: GraphPair, seeds: Ints, given: Ints) -> Ints:
    """The `given` pairs, and among the other relations those that are each other's sole best.

    Two relations agree by the Dice overlap of the pairs of seeds that they join. Of R right
    relations, R + r is the inverse of r.
    """
    count = graphs.right.relation_count
    right = graphs.right.triples
    ours = between_seeds(graphs.left.triples, seeds[:, 0])
    theirs = between_seeds(np.concatenate([right, right[:, ::-1] + [0, count, 0]]), seeds[:, 1])
    own, other = equal_keys(
        pair_keys(theirs[:, 0], theirs[:, 2]), pair_keys(ours[:, 0], ours[:, 2])
    )
    relations, others = ours[:, 1], theirs[:, 1]
    met = np.stack([relations[own], others[other]], axis=1)
    pairs, support = np.unique(met, axis=0, return_counts=True)
    sizes = np.bincount(relations)[pairs[:, 0]] + np.bincount(others)[pairs[:, 1]]
    agreement = 2 * support / sizes
    left, plain = pairs[:, 0], pairs[:, 1] % max(count, 1)
    # A symmetric relation agrees as well with its partner's inverse, which must not count as a tie.
    agreement -= 1e-9 * (pairs[:, 1] >= count)
    sure = mutual_best(left, plain, agreement)
    sure &= (support >= _LEAST_SUPPORT) & (agreement >= _LEAST_AGREEMENT)
    sure &= ~np.isin(left, given[:, 0]) & ~np.isin(plain, given[:, 1])
    return np.concatenate([given, pairs[sure]])
