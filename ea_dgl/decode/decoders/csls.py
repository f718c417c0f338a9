"""Cross-domain similarity local scaling (Conneau et al., 2018), which marks down hubs: twice the
score, less the mean of each end's best `csls_k` scores. Each left entity then takes its best."""

import numpy as np

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.decode.decoded import Decoded
from ea_dgl.decode.settings import DecodeSettings
from ea_dgl.decode.ties import untied
from ea_dgl.scoring.best import sole_best
from ea_dgl.scoring.pairs import ScoredPairs, places_within


def decode(pairs: ScoredPairs, settings: DecodeSettings) -> Decoded:
    raw = pairs.score.astype(np.float64)
    left, right = (_mean_of_best(end, raw, settings.csls_k) for end in (pairs.left, pairs.right))
    score = 2 * raw - left - right
    return Decoded(score, untied(pairs.left, raw, sole_best(pairs.left, score)))


def _mean_of_best(groups: Ints, score: Floats, k: int) -> Floats:
    near = places_within(groups, score) < k
    means: Floats = np.bincount(groups, score * near)[groups] / np.bincount(groups, near)[groups]
    return means
