"""Each decoder against a dense version of it."""

import subprocess
import sys
from importlib import import_module

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import validated
from ea_dgl.decode.registry import DECODERS, decoder_module
from ea_dgl.decode.settings import DecodeSettings
from ea_dgl.scoring.pairs import ScoredPairs

ONE_TO_ONE = ["sinkhorn", "assignment", "stable"]
ALL = ["greedy", "csls", *ONE_TO_ONE]


def decode(name, matrix, **settings):
    """The scores and the matches as matrices. NaN stands for a pair that is no candidate."""
    matrix = np.array(matrix, dtype=float)
    left, right = np.nonzero(~np.isnan(matrix))
    # Entities need not be numbered densely.
    pairs = ScoredPairs(3 * left + 1, 2 * right + 5, matrix[left, right])
    decoded = import_module(decoder_module(name)).decode(pairs, DecodeSettings(**settings))
    scores, chosen = np.full(matrix.shape, -np.inf), np.zeros(matrix.shape, dtype=bool)
    scores[left, right], chosen[left, right] = decoded.score, decoded.chosen
    return scores, chosen


@pytest.fixture(params=[(12, 12), (9, 14), (14, 9), (1, 4), (4, 1)], ids=str)
def matrix(request):
    return np.random.default_rng(sum(request.param)).uniform(-1, 1, request.param)


def row_best(matrix):
    return matrix == matrix.max(axis=1, keepdims=True)


def test_greedy(matrix):
    scores, chosen = decode("greedy", matrix)
    np.testing.assert_array_equal(scores, matrix)
    np.testing.assert_array_equal(chosen, row_best(matrix))


def test_csls(matrix):
    rows, columns = np.sort(matrix, 1)[:, -3:].mean(1), np.sort(matrix, 0)[-3:].mean(0)
    dense = 2 * matrix - rows[:, None] - columns
    scores, chosen = decode("csls", matrix, csls_k=3)
    np.testing.assert_allclose(scores, dense, atol=1e-12)
    np.testing.assert_array_equal(chosen, row_best(dense))


def test_sinkhorn(matrix):
    dense = np.exp(8 * matrix)
    for _ in range(5):
        dense /= dense.sum(axis=0)
        dense /= dense.sum(axis=1, keepdims=True)
    scores, chosen = decode("sinkhorn", matrix, sinkhorn_sharpness=8, sinkhorn_rounds=5)
    np.testing.assert_allclose(scores, dense)
    if min(matrix.shape) > 1:
        taken = dense * row_best(dense)
        np.testing.assert_array_equal(chosen, row_best(dense) & row_best(taken.T).T)


def test_sinkhorn_takes_large_distances():
    scores, chosen = decode("sinkhorn", [[-900, -1000], [-1000, -950]])
    np.testing.assert_allclose(scores, np.eye(2), atol=1e-9)
    np.testing.assert_array_equal(chosen, np.eye(2))


def test_assignment(matrix):
    dense = np.zeros(matrix.shape, dtype=bool)
    dense[linear_sum_assignment(matrix, maximize=True)] = True
    np.testing.assert_array_equal(decode("assignment", matrix)[1], dense)


@pytest.mark.parametrize("random_seed", range(20))
def test_assignment_among_few_candidates_may_leave_rows_out(random_seed):
    rng = np.random.default_rng(random_seed)
    shape = rng.integers(15, 40, 2)
    matrix = np.where(rng.random(shape) < 0.1, rng.normal(size=shape), np.nan)
    gain = np.nan_to_num(matrix - np.nanmin(matrix) + 1e-6)
    best = gain[linear_sum_assignment(gain, maximize=True)].sum()
    chosen = decode("assignment", matrix)[1]
    assert max(chosen.sum(axis=0).max(), chosen.sum(axis=1).max()) == 1
    assert gain[chosen].sum() == pytest.approx(best, abs=1e-4)


def test_stable(matrix):
    wishes, holder = [list(np.argsort(row)) for row in matrix], {}
    free = list(range(len(matrix)))
    while free:
        if wishes[left := free.pop()]:
            right = wishes[left].pop()
            suitors = sorted({left, holder.get(right, left)}, key=lambda at: matrix[at, right])
            holder[right] = suitors.pop()
            free += suitors
    dense = np.zeros(matrix.shape, dtype=bool)
    dense[list(holder.values()), list(holder)] = True
    np.testing.assert_array_equal(decode("stable", matrix)[1], dense)


@pytest.mark.parametrize("name", ONE_TO_ONE)
def test_a_row_whose_only_candidate_is_taken_stays_unmatched(name):
    matrix = [[0.9, np.nan, np.nan], [0.5, np.nan, np.nan], [np.nan, 0.1, 0.7]]
    chosen = decode(name, matrix)[1]
    assert not chosen[1].any()
    assert chosen[0, 0]


@pytest.mark.parametrize("name", ["assignment", "stable"])
def test_a_match_keeps_its_score_and_leads_its_row(name, matrix):
    scores, chosen = decode(name, matrix)
    np.testing.assert_array_equal(scores[chosen], matrix[chosen])
    assert row_best(scores)[chosen].all()
    assert (row_best(scores).sum(axis=1) == 1).all()


@pytest.mark.parametrize("name", ALL)
def test_twins_are_never_matched_by_their_index(name):
    right_twins = [[0.9, 0.9, 0.1], [0.6, 0.6, 0.2], [0.1, 0.1, 0.8]]
    scores, chosen = decode(name, right_twins)
    assert np.argwhere(chosen).tolist() == [[2, 2]]
    np.testing.assert_array_equal(scores[:, 0], scores[:, 1])
    if name in ONE_TO_ONE:
        assert np.argwhere(decode(name, np.transpose(right_twins))[1]).tolist() == [[2, 2]]


@pytest.mark.parametrize("name", ALL)
def test_numbering_changes_nothing(name):
    rng = np.random.default_rng(0)
    matrix = np.where(rng.random((30, 25)) < 0.3, rng.random((30, 25)), np.nan)
    order = np.ix_(rng.permutation(30), rng.permutation(25))
    (scores, chosen), shuffled = decode(name, matrix), decode(name, matrix[order])
    np.testing.assert_allclose(shuffled[0], scores[order])
    np.testing.assert_array_equal(shuffled[1], chosen[order])


@pytest.mark.parametrize("name", DECODERS)
def test_no_candidates(name):
    assert not decode(name, [[np.nan]])[1].any()


@pytest.mark.parametrize("name", ONE_TO_ONE)
def test_many_to_one_lets_left_entities_share_a_partner(name):
    matrix = [[0.9, 0.1], [0.8, 0.1], [0.1, 0.9]]
    assert decode(name, matrix, many_to_one=True)[1][:, 0].tolist() == [True, True, False]


def test_csls_needs_enough_candidates():
    with pytest.raises(InputError, match="top_k"):
        validated(DecodeSettings, {"csls_k": 60})


def test_decoders_load_no_torch():
    modules = ", ".join(map(decoder_module, ALL))
    code = f"import sys, {modules}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
