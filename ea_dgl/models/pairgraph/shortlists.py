"""Each left entity's best candidates. Only those with a chance stay in play between rounds."""

import numpy as np

from ea_dgl.common.arrays import Bools, Floats, Ints
from ea_dgl.common.compiled import compiled
from ea_dgl.models.pairgraph.beliefs import Beliefs
from ea_dgl.scoring.pairs import ScoredPairs

_MOST_IN_PLAY = 20
_LISTED = 11
# In log-odds, below the best that the entity can do otherwise.
_OUT_OF_PLAY = 5.5


class Shortlists:
    def __init__(self, entities: int) -> None:
        self._partners = np.full((entities, _LISTED), -1, np.int32)
        self._scores = np.zeros((entities, _LISTED), np.float32)

    def update(self, rows: Ints, scores: ScoredPairs, log_free: Floats) -> ScoredPairs:
        """List the best of these rows' new `scores`, and return those in play."""
        self._partners[rows] = -1
        strength = (scores.score + log_free).astype(np.float32)
        place, best = places_in_rows(scores.left, strength)
        listed = place < _LISTED
        cells = scores.left[listed], place[listed]
        self._partners[cells], self._scores[cells] = scores.right[listed], scores.score[listed]
        return scores.where((place < _MOST_IN_PLAY) & (scores.score > best.clip(0) - _OUT_OF_PLAY))

    def around(self, beliefs: Beliefs, open_left: Bools, open_right: Bools) -> ScoredPairs:
        """The scores in play, and the listed ones, which may be stale and so are kept below."""
        playing = beliefs.scores
        best = np.zeros(len(open_left), np.float32)
        np.maximum.at(
            best,
            playing.left,
            playing.score + beliefs.log_free(playing.left, playing.right).astype(np.float32),
        )
        listed = (self._partners >= 0) & open_left[:, None] & open_right[self._partners]
        left = np.nonzero(listed)[0].astype(np.int32)
        # A soft minimum keeps their order.
        scores = -np.logaddexp(-self._scores[listed], _OUT_OF_PLAY - best[left])
        return ScoredPairs.collect(
            np.concatenate([playing.left, left]),
            np.concatenate([playing.right, self._partners[listed]]),
            np.concatenate([playing.score, scores]),
        )


@compiled()
def places_in_rows(sorted_rows: Ints, strength: Floats) -> tuple[Ints, Floats]:
    """Each pair's place in its short row, from 0, and the strength of that row's best."""
    place, best = np.zeros(len(strength), np.int32), np.empty(len(strength), np.float32)
    start = 0
    while start < len(strength):
        end, highest = start, strength[start]
        while end < len(strength) and sorted_rows[end] == sorted_rows[start]:
            highest = max(highest, strength[end])
            end += 1
        row = strength[start:end]
        for at in range(len(row)):
            ahead = 0
            for other in range(len(row)):
                ahead += (row[other] > row[at]) | ((row[other] == row[at]) & (other < at))
            place[start + at], best[start + at] = ahead, highest
        start = end
    return place, best
