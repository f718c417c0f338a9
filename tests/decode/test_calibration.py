import numpy as np
import pytest

from ea_dgl.decode.calibration.calibrate import calibrated
from ea_dgl.decode.calibration.contest import Contest
from ea_dgl.decode.calibration.neighbours import Neighbours
from ea_dgl.scoring.best import sole_best
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.scoring.table import UNSCORED, ScoreTable

NO_TRIPLES, NO_SEEDS = np.zeros((0, 3), int), np.zeros((0, 2), int)


def all_pairs(scores):
    return ScoredPairs(*np.indices(scores.shape).reshape(2, -1), scores.ravel())


def noisy_scores(links, strength, count=400):
    """The best candidates, where the first `links` entities are their own partners."""
    scores = np.random.default_rng(0).normal(size=(count, count))
    scores[range(links), range(links)] += strength
    return ScoreTable(all_pairs(scores)).best(np.arange(count), np.arange(count), 10)


def probabilities(pairs, **options):
    counts = pairs.left.max(initial=0) + 1, pairs.right.max(initial=0) + 1
    neighbours = Neighbours.of(NO_TRIPLES, NO_TRIPLES, counts, NO_SEEDS)
    return calibrated(pairs, neighbours, **options)


@pytest.mark.parametrize(("links", "strength"), [(400, 5), (240, 5), (40, 6), (0, 0)])
def test_the_overlap_is_found_without_labels(links, strength):
    pairs = noisy_scores(links, strength)
    found, correct = probabilities(pairs), (pairs.left == pairs.right) & (pairs.left < links)
    best = sole_best(pairs.left, pairs.score)
    assert abs(found[best].mean() - correct[best].mean()) < 0.08
    assert ((found >= 0.5) != correct).sum() <= 0.15 * links + 4
    assert max(np.bincount(end, found).max() for end in (pairs.left, pairs.right)) < 1.02


def test_the_scale_of_the_scores_does_not_matter():
    pairs = noisy_scores(240, 4)
    rescaled = pairs.rescored(pairs.score / 300 - 7)
    np.testing.assert_allclose(probabilities(rescaled), probabilities(pairs), atol=1e-3)


def test_names_count_as_far_as_the_data_shows_that_they_agree():
    pairs = noisy_scores(240, 4.5)
    correct = (pairs.left == pairs.right) & (pairs.left < 240)
    left, unrelated = np.random.default_rng(1).normal(size=(2, 400, 64)) / 8
    alike = np.concatenate([left[:240], unrelated[240:]])
    without, useless, useful = (
        np.square(probabilities(pairs, names=names) - correct).sum()
        for names in (None, {"left": left, "right": unrelated}, {"left": left, "right": alike})
    )
    assert useful < 0.7 * without
    assert useless == pytest.approx(without, rel=0.1)


def test_pairs_under_a_limit_do_not_swell_the_overlap():
    pairs = noisy_scores(360, 5)
    limits = ScoredPairs(np.arange(300), np.arange(300), np.full(300, 0.01))
    free, limited = probabilities(pairs), probabilities(pairs, limits=limits)
    own = pairs.left == pairs.right
    assert free[own & (pairs.left < 300)].mean() > 0.8
    assert limited[own & (pairs.left < 300)].max() <= 0.01
    others = own & (pairs.left >= 300)
    assert limited[others].mean() < free[others].mean() - 0.1


def test_right_pairs_are_not_marked_down_below_their_limit():
    pairs = noisy_scores(360, 4)
    limits = ScoredPairs(np.arange(300), np.arange(300), np.full(300, 0.6))
    limited = (pairs.left == pairs.right) & (pairs.left < 300)
    expected = np.minimum(probabilities(pairs), 0.6)[limited].mean()
    assert probabilities(pairs, limits=limits)[limited].mean() == pytest.approx(expected, abs=0.03)


def test_duplicates_share_a_partner_only_if_that_is_allowed():
    scores = np.random.default_rng(0).normal(size=(200, 100))
    scores[range(100), range(100)] += 8
    scores[100:] = scores[:100]
    pairs = all_pairs(scores)
    correct = pairs.left % 100 == pairs.right
    assert probabilities(pairs)[correct].max() < 0.51
    assert np.median(probabilities(pairs, exclusive=False)[correct]) > 0.9


def test_equal_scores_make_no_link_and_fillers_have_no_chance():
    assert probabilities(all_pairs(np.ones((30, 30)))).max() < 0.1
    assert not probabilities(all_pairs(np.full((3, 3), UNSCORED))).any()
    assert 0 <= probabilities(all_pairs(np.ones((1, 1))))[0] <= 1


def test_a_pair_is_no_rival_of_its_own():
    contest = Contest.of(all_pairs(np.array([[9.0, 5, 1], [7, 2, 0]])), exclusive=True)
    in_row, in_column = contest.leads(1, 1)
    assert in_row.tolist() == [4, -4, -8, 5, -5, -7]
    assert in_column.tolist() == [2, 3, 1, -2, -3, -1]


def test_neighbours_are_counted_by_hand():
    # 1 is a seed, 2 is half linked, and 3 is a seed that only the left 0 has as a neighbour.
    left = np.array([[0, 0, 1], [1, 1, 0], [2, 0, 0], [0, 0, 3], [0, 0, 0]])
    right = np.array([[0, 0, 1], [0, 0, 2]])
    neighbours = Neighbours.of(left, right, (4, 4), np.array([[1, 1], [3, 3]]))
    pairs = ScoredPairs(np.array([0, 2]), np.array([0, 2]), np.zeros(2))
    found = neighbours.columns(pairs, np.array([0, 0.5]))
    expected = [np.log(2.5), 1, np.log(5.5), 0, np.log(2), 1.5 / 3.5]
    np.testing.assert_allclose(found, [expected, np.zeros(6)], atol=1e-6)
