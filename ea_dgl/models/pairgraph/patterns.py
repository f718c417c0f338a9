"""Conflicts that many likely links share, and that the other links lack.

Thirty pairs that differ only in the first name are twins, or people with nicknames. The data
cannot tell which, so such pairs stay short of sure until a few answers settle them all.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaln, logit, softmax

from ea_dgl.common.arrays import Bools, Floats, Ints
from ea_dgl.models.pairgraph.values import ValueEvidence

_FEWEST, _LEAST_SHARE = 5, 0.005
_USUALLY = 0.5
_OTHERWISE_CLEAN = 0.7
_UNMATCHED_WORD, _NEAR_NUMBER = 0.6, 0.8
_SLIP = 0.002
"""How often an answer is a slip, or a pair is an exception."""


class Agreements(NamedTuple):
    """One row for each field that both ends of a pair have."""

    pair: Ints
    field: Ints
    is_equal: Bools
    conflicts: Bools

    @classmethod
    def of(cls, evidence: ValueEvidence) -> "Agreements":
        cells = evidence.cells
        # Each end has a word of which the other has next to nothing.
        conflicts = (cells.column("worst_word.low") > _UNMATCHED_WORD) & (
            cells.column("closeness") < _NEAR_NUMBER
        )
        columns = cells.pair, evidence.slot, cells.column("words.high") > 0.99, conflicts
        return cls._make(column[cells.column("both") > 0] for column in columns)


class Pattern(NamedTuple):
    field: int
    pairs: Ints
    """The likely links with this conflict."""
    share_right: float

    def weights(self, log_odds: Floats, structure_weight: Floats) -> Floats:
        """What brings its pairs' final log-odds down to that share. Neighbours can still tell."""
        most = logit(self.share_right) + structure_weight[self.pairs].clip(0)
        weights: Floats = np.minimum(most - log_odds[self.pairs], 0)
        return weights


def find_patterns(
    found: Agreements, is_likely: Bools, is_link: Bools, is_refused: Bools, doubt: float
) -> list[Pattern]:
    """Each mask is by pair: the likely links, the seeds and yeses, and the noes."""
    counted = (is_likely | is_link)[found.pair]
    has_conflict = np.zeros(len(is_likely), bool)
    held, equal, conflicting = (
        np.bincount(found.field, counted & mask) for mask in (True, found.is_equal, found.conflicts)
    )
    # A description or a price often differs between links. That is no conflict.
    is_strict = equal >= _USUALLY * held
    has_conflict[found.pair[found.conflicts & is_strict[found.field]]] = True
    links = np.count_nonzero(is_likely | is_link)
    clean = np.count_nonzero((is_likely | is_link) & ~has_conflict)
    patterns = []
    for field in np.flatnonzero(is_strict & (conflicting > 0)):
        pairs = found.pair[found.conflicts & (found.field == field)]
        yes, no = int(is_link[pairs].sum()), int(is_refused[pairs].sum())
        is_many = conflicting[field] + no >= max(_FEWEST, _LEAST_SHARE * links)
        # Where conflicts turn up in every field, they are just noise.
        stands_out = clean >= _OTHERWISE_CLEAN * (links - conflicting[field])
        if is_many and (stands_out or no):
            patterns.append(
                Pattern(int(field), pairs[is_likely[pairs]], share_right(yes, no, doubt))
            )
    return sorted(patterns, key=lambda pattern: -len(pattern.pairs))


def share_right(yes: int, no: int, doubt: float) -> float:
    """The expected share of links among a pattern's pairs: all, none, or any share between."""
    sure, slip = np.log1p(-_SLIP), np.log(_SLIP)
    priors = np.log([1 - 1.2 * doubt, 0.8 * doubt, 0.4 * doubt])
    fits = [yes * sure + no * slip, yes * slip + no * sure, betaln(yes + 1, no + 1)]
    return float(softmax(priors + fits) @ [1 - 1e-6, _SLIP, (yes + 1) / (yes + no + 2)])
