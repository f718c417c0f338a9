"""The scorer of a model that weighs only some pairs."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ea_dgl.common.arrays import Arrays, Floats, Ints
from ea_dgl.scoring.pairs import ScoredPairs, places_within, shared_places
from ea_dgl.scoring.scorer import Scorer

UNSCORED = -50.0
"""The log-odds of every pair outside the table."""
_LEAST_PARTNERS = 10


@dataclass(frozen=True)
class ScoreTable(Scorer):
    """Log-odds for the listed pairs. All other pairs tie for last place."""

    pairs: ScoredPairs

    def _between(self, left: Ints, right: Ints) -> ScoredPairs:
        return self.pairs.where(np.isin(self.pairs.left, left) & np.isin(self.pairs.right, right))

    def best(self, left: Ints, right: Ints, k: int) -> ScoredPairs:
        pairs = self._between(left, right)
        counts = np.bincount(pairs.left, minlength=left.max(initial=0) + 1)
        if counts.max() > k:
            pairs = pairs.where(
                (places_within(pairs.left, pairs.score) < k)
                | (places_within(pairs.right, pairs.score) < k)
            )
        # Short rows are filled from the pairs that tie for last, spread over all of `right`.
        short = left[counts[left] < _LEAST_PARTNERS]
        width = min(_LEAST_PARTNERS, len(right))
        filler = right[np.arange(len(short) * width) % max(len(right), 1)]
        return ScoredPairs.collect(
            np.concatenate([pairs.left, np.repeat(short, width)]),
            np.concatenate([pairs.right, filler]),
            np.concatenate([pairs.score, np.full(len(filler), UNSCORED)]),
        )

    def score(self, left: Ints, right: Ints) -> Floats:
        return self.pairs.lookup(left, right, UNSCORED)

    def places(self, left: Ints, right: Ints, among: Ints) -> tuple[Ints, Ints]:
        own = self.score(left, right)
        first, last = shared_places(self._between(left, among), left, own)
        return first, np.where(own > UNSCORED, last, len(among))

    def state(self) -> Arrays:
        return {
            "left": self.pairs.left.astype(np.int32),
            "right": self.pairs.right.astype(np.int32),
            "score": self.pairs.score.astype(np.float32),
        }

    @classmethod
    def from_state(cls, state: Arrays) -> Self:
        return cls(ScoredPairs(**state))
