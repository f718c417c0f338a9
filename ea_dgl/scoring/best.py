"""The pairs that win outright. A tie for first has no winner: choosing would be a guess."""

import numpy as np

from ea_dgl.common.arrays import Bools, Floats, Ints


def sole_best(groups: Ints, score: Floats) -> Bools:
    """Marks the best score of each group."""
    best = np.full(groups.max(initial=0) + 1, -np.inf, dtype=score.dtype)
    np.maximum.at(best, groups, score)
    at_best: Bools = score == best[groups]
    alone: Bools = np.bincount(groups[at_best], minlength=len(best))[groups] == 1
    return at_best & alone


def mutual_best(left: Ints, right: Ints, score: Floats) -> Bools:
    """Marks the pairs that are the best of both their ends."""
    return sole_best(left, score) & sole_best(right, score)
