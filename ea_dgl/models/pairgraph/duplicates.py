"""Records that stand twice in one source.

Under a one-to-one matching, two copies would split their partner's probability, and neither would
be linked. But if they are the same thing, the better one is right either way.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.settings import Side
from ea_dgl.models.pairgraph.values import Values
from ea_dgl.scoring.pairs import ScoredPairs, places_within

_READS_ALIKE = 0.7
_FEWEST, _LEAST_SHARE = 3, 0.01


class Duplicates(NamedTuple):
    copies: int
    """About how many of the source's records are a further copy of a linked one."""
    weight: Floats
    """Per pair: 0, or what is taken off its log-odds as a better copy has the link."""


def find_duplicates(
    scores: ScoredPairs, probability: Floats, values: Values, side: Side
) -> Duplicates:
    """Of that `side`, if it has enough of them."""
    others = runners_up(scores, probability, values, side)
    # A runner-up is a copy as far as its odds outweigh the rarity of copies.
    links = max(float(probability.sum()), 1)
    count = float(len(others))
    for _ in range(10):
        count = float(expit(scores.score[others] + np.log(count / links + 1e-9)).sum())
    if count < max(_FEWEST, _LEAST_SHARE * links):
        return Duplicates(0, np.zeros(len(scores), np.float32))
    return Duplicates(round(count), copy_weights(scores, others, count / links))


def copy_weights(scores: ScoredPairs, others: Ints, copies_per_link: float) -> Floats:
    """Per pair: 0, or what is taken off the log-odds of the runners-up."""
    weight = np.zeros(len(scores), np.float32)
    weight[others] = -np.logaddexp(0, scores.score[others] + np.log(min(copies_per_link, 1)))
    return weight


def runners_up(scores: ScoredPairs, probability: Floats, values: Values, side: Side) -> Ints:
    """The pairs that would be links too, and whose end on that `side` reads like the winner."""
    rows = np.flatnonzero(scores.score > 0)
    score, found = scores.score[rows], probability[rows]
    copies, partners = scores.left[rows], scores.right[rows]
    if side == "right":
        copies, partners = partners, copies
    is_free = np.bincount(copies, found)[copies] - found < 0.5
    is_best = places_within(partners, np.where(is_free, score, -np.inf)) == 0
    best = np.zeros(partners.max(initial=0) + 1, np.int32)
    best[partners[is_best]] = copies[is_best]
    others = np.flatnonzero(is_free & ~is_best)
    cosines = values.cosines_within(side, copies[others], best[partners[others]])
    return rows[others[cosines > _READS_ALIKE]]
