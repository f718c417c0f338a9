"""Keeps a decoder from turning a tie into a match: which of the two it took is mere chance."""

import numpy as np

from ea_dgl.common.arrays import Bools, Floats, Ints
from ea_dgl.decode.decoded import Decoded
from ea_dgl.scoring.pairs import ScoredPairs

_STEP_DOWN = 1e-9


def untied(groups: Ints, score: Floats, picked: Bools) -> Bools:
    """Of the picked pairs, one per group at most, those whose score is the only one of its kind
    in the group."""
    picked_score = np.full(groups.max(initial=0) + 1, np.nan)
    picked_score[groups[picked]] = score[picked]
    equals = np.bincount(groups[score == picked_score[groups]], minlength=len(picked_score))
    alone: Bools = equals[groups] == 1
    return picked & alone


def one_to_one(pairs: ScoredPairs, picked: Bools) -> Decoded:
    """A matching as a decoder's result. A match keeps its score, and the rest of its row moves
    down as far as it must to rank below it."""
    score = pairs.score.astype(np.float64)
    chosen = untied(pairs.left, score, picked) & untied(pairs.right, score, picked)
    own = np.full(pairs.left.max(initial=0) + 1, np.inf)
    own[pairs.left[chosen]] = score[chosen]
    excess = np.zeros(len(own))
    np.maximum.at(excess, pairs.left, score - own[pairs.left])
    drop = np.where(excess > 0, excess + _STEP_DOWN * (1 + np.abs(own)), 0)
    return Decoded(np.where(chosen, score, score - drop[pairs.left]), chosen)
