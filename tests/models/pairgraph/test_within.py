from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
import polars as pl
import pytest
from rapidfuzz.distance import OSA

from ea_dgl.features.own_cells import own_cells_of
from ea_dgl.models.pairgraph.within.differences import DIFFERENCE_COLUMNS, differences
from ea_dgl.models.pairgraph.within.prior import Pairs
from ea_dgl.models.pairgraph.within.search import own_links
from ea_dgl.models.pairgraph.within.single_differences import (
    NEAR_SLIP,
    OTHER,
    SLIP,
    corrections,
    kinds_of,
)
from ea_dgl.models.pairgraph.within.values import OwnValues
from ea_dgl.scoring.pairs import ScoredPairs


def cells(rows):
    stated = [(at, column, text) for at, row in enumerate(rows) for column, text in enumerate(row)]
    schema = {"entity": pl.Int32, "attribute": pl.Int32, "text": pl.String}
    return own_cells_of(pl.DataFrame(stated, schema, orient="row").drop_nulls(), len(rows))


def differing(texts, *pairs):
    arrays = cells([[text] for text in texts])
    values = OwnValues(arrays)
    compared = values.of(*arrays["record"][np.array(pairs).T]).cells
    found = differences(values.cells, values.spellings, compared)
    return dict(zip(DIFFERENCE_COLUMNS, found.T, strict=True))


def test_equal_records_are_read_once():
    arrays = cells([["ann", "oslo"], [None, None], ["oslo", "ann"], ["ann", "oslo"], ["bo", None]])
    assert arrays["record"].tolist() == [0, -1, 1, 0, 2]
    assert len(arrays["nearest"]) == 3
    assert (arrays["nearest"] != np.arange(3)[:, None]).all()


def test_a_slip_differs_from_another_word():
    texts = [
        "black lamp",
        "blakc lamp",
        "white lamp",
        "white desk",
        "black desk",
        "bl lamp",
        "lamp",
    ]
    found = differing([*texts, "lamp 40w", "lamp 60w"], (0, 1), (0, 2), (0, 5), (0, 6), (7, 8))
    assert found["one_edit"].tolist() == [1, 0, 0, 0, 1]
    assert found["shortened"].tolist() == [0, 0, 1, 0, 0]
    assert found["digits"].tolist() == [0, 0, 0, 0, 1]
    assert (found["words.fewest"] > 0).tolist() == [True, True, True, False, True]
    assert found["usual.low"] == pytest.approx([0, 1 - 2**-0.5, 0, 0, 0])


def test_edits_are_counted_as_the_library_counts_them():
    rng = Random(0)
    words = sorted({"".join(rng.choices("abc", k=rng.randint(1, 9))) for _ in range(80)})
    found = differing(words, *((at - 1, at) for at in range(len(words))))
    edits = [OSA.distance(words[at - 1], words[at]) for at in range(len(words))]
    assert 2 / found["edits"] - 2 == pytest.approx(edits, abs=1e-4)


def test_the_match_weights_add_up_to_the_log_odds():
    rows = [[f"name{at * 7919 % 1000}", f"town{at % 9}", f"{at * 104729}"] for at in range(60)]
    rows += [[name + "x", *others] for name, *others in rows[:20]]
    with ThreadPoolExecutor(1) as pool:
        scores, weights = own_links(OwnValues(cells(rows)), False, pool)
    total = weights.terms.sum(axis=1) + np.bincount(weights.cell_pair, weights.cell_weight)
    assert len(total) >= 20
    expected = scores.lookup(weights.keys >> 32, weights.keys.astype(np.int32), np.nan)
    assert total == pytest.approx(expected, abs=1e-3)


def test_slips_count_if_they_outnumber_near_slips_and_a_series_is_no_duplicate():
    left, right = np.array([0, 0, 1, 3, *range(10, 30)]), np.array([1, 2, 2, 4, *range(40, 60)])
    scores = ScoredPairs(left, right, np.array([1.0] * 4 + [-1.0] * 20))
    kinds = np.array([5] * 4 + [SLIP] * 18 + [NEAR_SLIP, OTHER])
    assert corrections(scores, kinds) == pytest.approx(
        [-3] * 3 + [0] + [1 + np.log(5)] * 18 + [0, 0]
    )
    kinds[10:22] = NEAR_SLIP
    assert not corrections(scores, kinds)[3:].any()


def test_the_kinds_of_a_single_difference():
    rows = [["annual report", "2001"], ["annual report", "2002"], ["anual report", "2001"]]
    rows += [["annals report", "2001"], ["anual report", "2002"], ["annual reprot", None]]
    values, left, right = OwnValues(cells(rows)), np.zeros(4, int), np.array([1, 3, 4, 5])
    kinds = kinds_of(Pairs.of(values, left, right, values.of(left, right)))
    assert kinds.tolist() == [1, NEAR_SLIP, OTHER, SLIP]
