import numpy as np
import pytest

from ea_dgl.common.sparse import Index, Rows, beside, row_dots, unit_rows


@pytest.fixture(params=range(4))
def dense(request):
    rng = np.random.default_rng(request.param)
    return [rng.random((rows, 30)) * (rng.random((rows, 30)) < 0.2) for rows in (20, 25)]


def test_row_dots_equal_the_dense_product_in_any_order(dense):
    left, right = np.random.default_rng(0).integers(20, size=(2, 200), dtype=np.int32)
    found = row_dots(*map(Rows.of, dense), left, right)
    assert found == pytest.approx((dense[0] @ dense[1].T)[left, right], abs=1e-5)


def test_the_index_finds_the_best_rows_and_pads_the_rest(dense):
    product = dense[0] @ dense[1].T
    best = np.argsort(-product, axis=1)[:, :8]
    expected = np.where(np.take_along_axis(product, best, 1) > 0, best, -1)
    assert Index(Rows.of(dense[1])).nearest(Rows.of(dense[0]), 8).tolist() == expected.tolist()


def test_a_small_budget_reads_only_rare_tokens():
    index = Index(Rows.of(np.array([[9, 0], [9, 0], [9, 0], [0, 1]])))
    assert index.nearest(Rows.of(np.ones((1, 2))), 2, budget=2).tolist() == [[3, -1]]


def test_unit_rows_leave_an_empty_row_empty():
    assert unit_rows(np.array([[3, 4], [0, 0]])).matrix().toarray() == pytest.approx(
        np.array([[0.6, 0.8], [0, 0]])
    )


@pytest.mark.parametrize("budget", [3, 8, 15])
def test_the_budget_goes_to_the_rarest_tokens_first(dense, budget):
    queries, lengths = dense[0].copy(), (dense[1] > 0).sum(axis=0)
    for query in queries:
        tokens = sorted(np.flatnonzero(query), key=lengths.__getitem__)
        query[np.array(tokens, int)[np.cumsum(lengths[tokens]) > budget]] = 0
    index = Index(Rows.of(dense[1]))
    found = index.nearest(Rows.of(dense[0]), 8, budget)
    assert found.tolist() == index.nearest(Rows.of(queries), 8).tolist()


def test_tables_beside_each_other_keep_only_the_wanted_columns(dense):
    one, other, wanted = dense[0], dense[1][5:], np.arange(60) % 3 > 0
    both = beside(Rows.of(one), Rows.of(dense[1]).part(5, 99), 0.5, wanted)
    assert both.matrix().toarray() == pytest.approx(np.hstack([one, other / 2]) * wanted)
