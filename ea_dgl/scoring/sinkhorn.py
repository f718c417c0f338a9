"""Sinkhorn's scaling of a sparse table of scores (Cuturi, 2013)."""

import numpy as np

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.scoring.pairs import ScoredPairs

# Beside a one, less adds nothing to a sum, and its exponential is slow.
_NEGLIGIBLE = -60.0


def sinkhorn(pairs: ScoredPairs, sharpness: float, rounds: int) -> Floats:
    """exp(sharpness x score), with its columns and then its rows scaled to sum to one, `rounds`
    times over; with no rounds, only the rows. Pairs outside the table count as zero."""
    logits: Floats = sharpness * pairs.score.astype(np.float64)
    left, right = pairs.left.astype(np.intp), pairs.right.astype(np.intp)
    for _ in range(rounds):
        logits = _log_softmax(left, _log_softmax(right, logits))
    return np.exp(logits if rounds else _log_softmax(left, logits))


def _log_softmax(groups: Ints, logits: Floats) -> Floats:
    highest = np.full(groups.max(initial=0) + 1, -np.inf)
    np.maximum.at(highest, groups, logits)
    shifted = logits - highest[groups]
    # A group's total is at least one, unless it has no members.
    totals = np.bincount(groups, np.exp(shifted.clip(min=_NEGLIGIBLE))).clip(min=1)
    normalised: Floats = shifted - np.log(totals)[groups]
    return normalised
