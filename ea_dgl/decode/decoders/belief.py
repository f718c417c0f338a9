"""The probability of each pair, given that an entity has at most one partner."""

import numpy as np

from ea_dgl.common.arrays import Floats
from ea_dgl.decode.decoded import Decoded
from ea_dgl.decode.propagation import matching_marginals
from ea_dgl.decode.settings import DecodeSettings
from ea_dgl.scoring.best import sole_best
from ea_dgl.scoring.pairs import ScoredPairs

_FAINT = -14.0
"""Pairs of lower log-odds are most of a table, and change no other pair by a millionth."""


def decode(pairs: ScoredPairs, settings: DecodeSettings) -> Decoded:
    exclusive = not settings.many_to_one
    probability = _probabilities(pairs, exclusive)
    chosen = sole_best(pairs.left, probability)
    if exclusive:
        chosen &= sole_best(pairs.right, probability)
    return Decoded(probability, chosen)


def _probabilities(pairs: ScoredPairs, exclusive: bool) -> Floats:
    counts = pairs.left.max(initial=0) + 1, pairs.right.max(initial=0) + 1
    is_felt = pairs.score > _FAINT
    felt = pairs.where(is_felt)
    found = matching_marginals(felt, counts[1], exclusive=exclusive)
    left_free = (1 - np.bincount(felt.left, found.probability, counts[0])).clip(1e-15)
    right_free = 1 / (1 + found.demand * exclusive)
    probability: Floats = np.exp(pairs.score.clip(max=_FAINT), dtype=np.float64)
    probability *= left_free[pairs.left]
    probability *= right_free[pairs.right]
    probability[is_felt] = found.probability
    return probability
