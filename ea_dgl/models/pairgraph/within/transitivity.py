"""Corrects the match prior of one source by what transitivity shows.

Two bad copies of one record may share little, and yet both be sure of the original. Such pairs are
duplicates that the networks doubted. If there are more of them than their scores allow, then the
networks are too wary of look-alikes in this source, and all log-odds rise.
"""

import math

import numpy as np
from scipy.special import expit

from ea_dgl.common.arrays import Ints
from ea_dgl.models.clustering.average_linkage import WITHIN, AverageLinkage, Edges
from ea_dgl.scoring.pairs import ScoredPairs, pair_keys

MOST_RISE = 7.0
_LARGE = 8
"""A cluster of this size holds some doubted pair in any case, and so shows nothing."""
_STEP, _MOST_ROUNDS = 0.1, 6


def clusters(scores: ScoredPairs, count: int) -> Ints:
    edges = Edges.weighed(scores.left, scores.right, scores.score, WITHIN)
    return AverageLinkage().cluster(edges, np.arange(count))


def shown_rise(scores: ScoredPairs, count: int, rise: float) -> float:
    """From that `rise` on, the most that the doubted pairs within clusters call for."""
    for _ in range(_MOST_ROUNDS):
        risen = scores.rescored(scores.score + rise)
        label, doubted = clusters(risen, count), risen.where(risen.score < 0)
        ends = np.sort([label[doubted.left], label[doubted.right]], axis=0)
        # The pairs of one cluster, or between two, stand or fall together, and so count as one.
        _, place, sizes = np.unique(pair_keys(*ends), return_inverse=True, return_counts=True)
        weight = 1 / sizes[place]
        is_small = np.bincount(label)[ends[0]] < _LARGE
        weight *= (ends[0] != ends[1]) | is_small
        shown = weight[ends[0] == ends[1]].sum()
        shown -= 2 * math.sqrt(shown)
        more = 0.0
        while rise + more < MOST_RISE and expit(doubted.score + more + _STEP) @ weight < shown:
            more += _STEP
        if not more:
            break
        rise += more
    return rise
