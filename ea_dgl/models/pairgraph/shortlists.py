"""Each left entity's best candidates. Only those with a chance stay in play between rounds."""

import numpy as np

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.compiled import compiled
from ea_dgl.common.sparse import listed_pairs
from ea_dgl.models.pairgraph.beliefs import Beliefs
from ea_dgl.scoring.pairs import ScoredPairs, pair_keys

_MOST_IN_PLAY = 20
_LISTED = 11


class Shortlists:
    def __init__(self, entities: int, out_of_play: float) -> None:
        self._out_of_play = out_of_play
        self._partners = np.full((entities, _LISTED), -1, np.int32)

    def update(
        self, rows: Ints, scores: ScoredPairs, beliefs: Beliefs, prior_boost: float = 0
    ) -> ScoredPairs:
        """List the best of these rows' new `scores`, and return those in play."""
        self._partners[rows] = -1
        strength = (scores.score + beliefs.log_free(scores.left, scores.right)).astype(np.float32)
        place, best = places_in_rows(scores.left, strength)
        listed = place < _LISTED
        self._partners[scores.left[listed], place[listed]] = scores.right[listed]
        return scores.where(
            (place < _MOST_IN_PLAY) & (scores.score > best.clip(-prior_boost) - self._out_of_play)
        )

    def listed(self, rows: Ints) -> Ints:
        """As pair keys."""
        return pair_keys(*listed_pairs(rows, self._partners[rows]))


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
