"""Belief propagation for a matching in which each entity has at most one partner."""

from typing import NamedTuple

import numpy as np

from ea_dgl.common.arrays import Floats, Ints, offsets
from ea_dgl.common.compiled import compiled
from ea_dgl.scoring.pairs import ScoredPairs

_SWEEPS = 25
_ROWS_AT_ONCE = 128
# Beyond this, a double cannot take one weight back out of a sum.
_LARGEST_LOG_ODDS = 30.0


class Marginals(NamedTuple):
    probability: Floats
    """Of each pair."""
    claim: Floats
    """The odds with which each pair claims its right entity, given its own row's other options."""
    demand: Floats
    """The sum of the claims on each right entity."""


def matching_marginals(
    pairs: ScoredPairs, right_count: int, *, exclusive: bool = True, sweeps: int = _SWEEPS
) -> Marginals:
    """A matching weighs the product of its pairs' odds; the scores are log-odds.

    Exact where the pairs form no cycle. Unless `exclusive`, a right entity may be shared.
    """
    odds = np.exp(np.minimum(pairs.score, _LARGEST_LOG_ODDS).astype(np.float64))
    starts = offsets(pairs.left, pairs.left.max(initial=0) + 1)
    right = pairs.right.astype(np.int32, copy=False)
    marginals = Marginals(np.zeros(len(pairs)), np.zeros(len(pairs)), np.zeros(right_count))
    _propagate(starts, right, odds, sweeps if exclusive else 1, *marginals)
    return marginals


@compiled(error_model="numpy")
def _propagate(
    starts: Ints,
    right: Ints,
    odds: Floats,
    sweeps: int,
    probability: Floats,
    claim: Floats,
    demand: Floats,
) -> None:
    # All rows move at once, so that entities which look alike stay tied.
    # A right entity's earlier and new demand lie together, so that one fetch brings both.
    demands = np.zeros((len(demand), 2))
    for _ in range(sweeps):
        for column in range(len(demand)):
            demands[column, 0], demands[column, 1] = demands[column, 1], 0
        for first in range(0, len(starts) - 1, _ROWS_AT_ONCE):
            last = min(first + _ROWS_AT_ONCE, len(starts) - 1)
            # In a loop of its own, the processor makes many such fetches at once.
            for pair in range(starts[first], starts[last]):
                probability[pair] = demands[right[pair], 0]
            for row in range(first, last):
                total = 0.0
                for pair in range(starts[row], starts[row + 1]):
                    probability[pair] = odds[pair] / (1 + max(probability[pair] - claim[pair], 0.0))
                    total += probability[pair]
                for pair in range(starts[row], starts[row + 1]):
                    claim[pair] = odds[pair] / (1 + max(total - probability[pair], 0.0))
                    demands[right[pair], 1] += claim[pair]
                    probability[pair] /= 1 + total
    for column in range(len(demand)):
        demand[column] = demands[column, 1]
