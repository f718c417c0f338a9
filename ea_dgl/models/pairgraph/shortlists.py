"""Each left entity's best candidates. Only those with a chance stay in play between rounds."""

from typing import NamedTuple

import numpy as np

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.compiled import compiled
from ea_dgl.models.pairgraph.beliefs import Beliefs
from ea_dgl.scoring.pairs import ScoredPairs

_MOST_IN_PLAY = 20
LISTED = 11


class Ranked(NamedTuple):
    """The best candidates of some left entities."""

    rows: Ints
    partners: Ints
    """Shape (rows, places), padded with -1."""
    weights: Floats
    """Their log-odds without the match prior, which may still change."""
    in_play: ScoredPairs


def rank(
    rows: Ints, scores: ScoredPairs, beliefs: Beliefs, match_prior: float, prior_boost: float = 0
) -> Ranked:
    """From the `scores` of these sorted rows."""
    free = beliefs.log_free(scores.left, scores.right)
    place, best = places_in_rows(scores.left, (scores.score + free).astype(np.float32))
    partners = np.full((len(rows), LISTED), -1, np.int32)
    weights = np.zeros(partners.shape, np.float16)
    listed = place < LISTED
    cells = np.searchsorted(rows, scores.left[listed]), place[listed]
    partners[cells] = scores.right[listed]
    weights[cells] = scores.score[listed] - match_prior
    least = best.clip(-prior_boost) - beliefs.settings.out_of_play
    return Ranked(
        rows, partners, weights, scores.where((place < _MOST_IN_PLAY) & (scores.score > least))
    )


class Shortlists:
    def __init__(self, entities: int) -> None:
        self._partners = np.full((entities, LISTED), -1, np.int32)
        self._weights = np.zeros((entities, LISTED), np.float16)

    def update(self, ranked: Ranked) -> ScoredPairs:
        """Gives the pairs that stay in play."""
        self._partners[ranked.rows], self._weights[ranked.rows] = ranked.partners, ranked.weights
        return ranked.in_play

    def listed(self, rows: Ints) -> tuple[ScoredPairs, Ints]:
        """The pairs of these sorted rows with their weights, and each one's place in its row."""
        partners = self._partners[rows]
        order = np.argsort(partners, axis=1)
        row, column = np.nonzero(np.take_along_axis(partners, order, 1) >= 0)
        place = order[row, column]
        weights = self._weights[rows][row, place].astype(np.float32)
        return ScoredPairs(rows[row].astype(np.int32), partners[row, place], weights), place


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
