"""Pairs that differ in one cell only. One such pair is hard to judge, but their numbers tell.

Different things that are one letter apart come with more that are two or three letters apart, and
misspelt copies do not. And a record that others repeat with several real values in one column,
such as other years, is one of a series.
"""

import math

import numpy as np

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.models.pairgraph.within.prior import Pairs
from ea_dgl.scoring.pairs import ScoredPairs, pair_keys

OTHER, SLIP, NEAR_SLIP = -1, -2, -3
"""A kind of 0 or more is the slot in which the two have different real values."""
_MOST_EDITS, _LEAST_KEPT, _FEWEST_LETTERS = 3, 0.4, 4
_MOST_WORDS = 2
"""A date has two. Longer texts differ between copies too."""
_SURE_SLIP, _IN_A_SERIES = 3.0, -2.0
"""Log-odds."""


def kinds_of(pairs: Pairs) -> Ints:
    """Per pair. Beside the one cell, only a missing one may differ."""
    differs, edits = pairs.column("words.most") > 0, 2 / pairs.column("edits").clip(1e-3) - 2
    kept, is_real = pairs.column("letters_kept"), pairs.column("usual.low") > 0
    is_near = ~is_real & (pairs.column("digits") == 0) & (kept > _LEAST_KEPT)
    is_near &= (edits > (_FEWEST_LETTERS - 0.5) * (1 - kept)) & (edits < _MOST_EDITS + 0.5)
    is_real &= np.expm1(2 * pairs.column("words.most")) < _MOST_WORDS + 0.5
    by_cell = np.select(
        [is_real, is_near & (edits < 1.5), is_near], [pairs.slot.numpy(), SLIP, NEAR_SLIP], OTHER
    )
    pair, kinds = pairs.pair.numpy()[differs], np.full(len(pairs.records), OTHER, np.int32)
    kinds[pair] = by_cell[differs]
    return np.where(np.bincount(pair, minlength=len(kinds)) == 1, kinds, OTHER)


def corrections(scores: ScoredPairs, kinds: Ints) -> Floats:
    """What is to be added to each pair's log-odds."""
    log_odds = scores.score.copy()
    slips, chance = np.count_nonzero(kinds == SLIP), np.count_nonzero(kinds == NEAR_SLIP) + 2
    if slips > 2 * chance:
        least = min(math.log(slips / chance - 1), _SURE_SLIP)
        log_odds[kinds == SLIP] = log_odds[kinds == SLIP].clip(least)

    varied = np.flatnonzero(kinds >= 0)
    ends = pair_keys(np.stack([scores.left[varied], scores.right[varied]]), kinds[varied])
    _, place, counts = np.unique(ends, return_inverse=True, return_counts=True)
    in_series = varied[(counts[place].reshape(ends.shape) > 1).all(axis=0)]
    log_odds[in_series] = log_odds[in_series].clip(max=_IN_A_SERIES)
    return log_odds - scores.score
