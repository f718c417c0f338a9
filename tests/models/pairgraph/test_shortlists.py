import numpy as np
import pytest

from ea_dgl.models.pairgraph.beliefs import Beliefs
from ea_dgl.models.pairgraph.shortlists import Shortlists, places_in_rows, rank
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.scoring.pairs import ScoredPairs, places_within


@pytest.mark.parametrize("seed", range(3))
def test_places_in_short_rows_equal_those_from_a_sort(seed):
    rng = np.random.default_rng(seed)
    rows, strength = np.sort(rng.integers(30, size=400)), rng.normal(size=400).astype(np.float32)
    place, best = places_in_rows(rows, strength)
    assert place.tolist() == places_within(rows, strength).tolist()
    assert best.tolist() == [strength[rows == row].max() for row in rows]


def test_hopeless_candidates_leave_play_but_stay_listed_in_their_order():
    scores = ScoredPairs(np.int32([0] * 4), np.int32(range(4)), np.float32([-9, 5, 3, -4]))
    shortlists = Shortlists(1)
    beliefs = Beliefs.none((1, 4), exclusive=True, settings=PairGraphSettings())
    ranked = rank(np.array([0]), scores, beliefs, match_prior=-2)
    assert shortlists.update(ranked).right.tolist() == [1, 2]
    listed, place = shortlists.listed(np.array([0]))
    assert (listed.right.tolist(), place.tolist()) == ([0, 1, 2, 3], [3, 0, 1, 2])
    assert listed.score.tolist() == [-7, 7, 5, -2]
