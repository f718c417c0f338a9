from pathlib import Path

import numpy as np
import polars as pl
import pytest

from ea_dgl.data_contracts import TestLinks
from ea_dgl.decode.rank import Ranker
from ea_dgl.decode.settings import DecodeSettings
from ea_dgl.evaluation.metrics import gold_places, matching_metrics, ranking_metrics
from ea_dgl.pipeline.job import make_job
from ea_dgl.pipeline.run import Run
from ea_dgl.scoring.embeddings import EmbeddingScorer
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.scoring.table import ScoreTable

DBP15K = Path(__file__).parents[3] / "shared/data/dbp15k/zh_en"


def test_tied_places_are_shared():
    metrics = ranking_metrics(np.array([1, 1, 4]), np.array([1, 2, 7]))
    assert metrics["hits@1"] == pytest.approx((1 + 1 / 2 + 0) / 3)
    assert metrics["hits@5"] == pytest.approx((1 + 1 + 2 / 4) / 3)
    assert metrics["mr"] == pytest.approx((1 + 1.5 + 5.5) / 3)
    assert metrics["mrr"] == pytest.approx((1 + 3 / 4 + (1 / 4 + 1 / 5 + 1 / 6 + 1 / 7) / 4) / 3)


def test_a_match_is_judged_only_where_the_gold_knows_an_end():
    gold = pl.DataFrame({"left": [0, 1, 2, 3], "right": [0, 1, 2, None]})
    matches = pl.DataFrame({"left": [0, 8, 3, 9], "right": [0, 1, 7, 9]})
    assert matching_metrics(matches, gold) == pytest.approx(
        {"precision": 1 / 3, "recall": 1 / 3, "f1": 1 / 3, "judged": 3, "links": 4}
    )
    assert matching_metrics(matches, gold, complete=True) == pytest.approx(
        {"precision": 1 / 4, "recall": 1 / 3, "f1": 2 / 7, "judged": 4, "links": 4}
    )


@pytest.mark.parametrize("random_seed", range(5))
def test_places_in_a_score_table_equal_the_dense_ones(random_seed):
    rng = np.random.default_rng(random_seed)
    dense = np.where(rng.random((30, 40)) < 0.5, rng.integers(0, 8, (30, 40)), -np.inf)
    left, right = np.nonzero(np.isfinite(dense))
    table = ScoreTable(ScoredPairs(left, right, dense[left, right]))
    rows, among = np.arange(30), np.arange(5, 40)
    partners = rng.choice(among, 30)
    own = dense[rows, partners][:, None]
    first, last = table.places(rows, partners, among)
    assert first.tolist() == (1 + (dense[:, among] > own).sum(1)).tolist()
    assert last.tolist() == (dense[:, among] >= own).sum(1).tolist()


@pytest.fixture(params=["generated", "dbp15k"])
def folder_with_partners_on_one_line(request, tmp_path):
    if request.param == "dbp15k":
        return DBP15K if DBP15K.exists() else pytest.skip("DBP15K is not here")
    for side, start in ((1, 0), (2, 2000)):
        rows = (f"{start + at}\t{side}\t{start + (at + 1) % 2000}\n" for at in range(2000))
        (tmp_path / f"triples_{side}").write_text("".join(rows))
    (tmp_path / "ref_ent_ids").write_text("".join(f"{at}\t{at + 2000}\n" for at in range(2000)))
    return tmp_path


def test_equal_scores_hit_at_chance(folder_with_partners_on_one_line):
    with Run(make_job({"left": folder_with_partners_on_one_line})) as run:
        run.perform("ingest")
        run.perform("split")
    gold = TestLinks.read(run.artifacts["test"].folder).to_numpy().astype(np.int64)[:1400]
    left, right = np.sort(gold[:, 0]), np.sort(gold[:, 1])
    nothing = np.zeros(0, np.int64)
    blank = np.ones((gold.max() + 1, 2), np.float32)
    for scorer, decoder in [
        (ScoreTable(ScoredPairs(nothing, nothing, np.zeros(0))), "belief"),
        (EmbeddingScorer(blank, blank, "euclidean"), "greedy"),
    ]:
        ranked, decoded = Ranker(scorer, decoder, DecodeSettings()).rank(left, right)
        assert ranking_metrics(*gold_places(ranked, scorer, gold, right))["hits@1"] < 5 / len(gold)
        assert not decoded.chosen.any()
