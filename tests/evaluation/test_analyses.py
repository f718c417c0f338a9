import numpy as np
import polars as pl
import pytest

from ea_dgl.cache.artifact import Workspace
from ea_dgl.data_contracts import TestLinks
from ea_dgl.decode.rank import Ranker
from ea_dgl.decode.settings import DecodeSettings
from ea_dgl.evaluation.analyse import analyse
from ea_dgl.evaluation.links import added_links, found_flags
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.scoring.table import UNSCORED, ScoreTable
from ea_dgl.stages.report.stage import report

from ..results.explain.hand_run import write_run


def analysis_of(scores, matches=(), added=()):
    """The gold links lie on the diagonal."""
    scores = np.asarray(scores, float)
    pairs = ScoredPairs(*np.indices(scores.shape).reshape(2, -1), scores.ravel())
    gold = pl.DataFrame(dict.fromkeys(["left", "right"], range(len(scores))))
    matches = pl.DataFrame(list(matches), gold.schema, orient="row")
    return analyse(pairs, matches, gold, list(added), DecodeSettings(), "assignment")


@pytest.mark.parametrize("random_seed", range(3))
def test_against_the_dense_matrix(random_seed):
    random, count = np.random.default_rng(random_seed), 60
    scores = random.normal(size=(count, count)) + 2 * np.eye(count) + random.normal(size=count)
    found, falling = analysis_of(scores), -np.sort(-scores)
    assert [place.mean for place in found.top_five] == pytest.approx(falling.mean(0)[:5])
    assert [place.median for place in found.top_five] == pytest.approx(np.median(falling, 0)[:5])

    times = np.bincount(scores.argmax(1), minlength=count)
    bands = [times == 0, times == 1, (times > 1) & (times < 5), times >= 5]
    assert list(found.hubness.values()) == pytest.approx(np.mean(bands, axis=1))

    def hits(matrix, k=1):
        return ((matrix > np.diag(matrix)[:, None]).sum(1) < k).mean()

    for way, matrix in {"left to right": scores, "right to left": scores.T}.items():
        assert found.directions[way] == {f"hits@{k}": hits(matrix, k) for k in (1, 5, 10)}
    csls = 2 * scores - falling[:, :10].mean(1)[:, None] - np.sort(scores, 0)[-10:].mean(0)
    assert found.gains["csls"] == pytest.approx(hits(csls) - hits(scores))


def test_a_hub_by_hand():
    found = analysis_of([[0.9, 0.1, 0], [0.8, 0.7, 0], [0.6, 0, 0.5]], matches=[(0, 1), (2, 2)])
    assert found.hubness == {"0": 2 / 3, "1": 0, "2 to 4": 1 / 3, "5 or more": 0}
    assert (found.decoders["greedy"], found.decoders["stable"]) == (1 / 3, 1)
    assert found.decoders["assignment"] == 1
    assert found.directions["right to left"]["hits@1"] == 1
    assert found_flags(found.found, 3).tolist() == [False, False, True]


def test_ties_and_unscored_pairs_earn_nothing():
    assert analysis_of(np.ones((40, 40))).decoders["greedy"] == pytest.approx(1 / 40)
    nothing = analysis_of(np.full((3, 3), UNSCORED))
    assert (nothing.top_five, set(nothing.decoders.values())) == ([], {0})


def test_a_pair_without_evidence_is_no_match():
    empty, one = np.zeros(0, np.int64), np.arange(1)
    ranker = Ranker(ScoreTable(ScoredPairs(empty, empty, np.zeros(0))), "stable", DecodeSettings())
    pairs, decoded = ranker.rank(one, one)
    assert (len(pairs), decoded.chosen.any()) == (1, False)


def test_self_trained_links_are_scored_and_reported(tmp_path):
    rows = [(5, "bob", "BOB"), (10, "ann", "ANN"), (10, "dan", "EVE1"), (10, "bob", "BOB")]
    rows += [(20, "ann", "ANN"), (20, "dan", "DAN"), (20, "eve", "EVE2")]
    export = [dict(zip(["step", "left", "right"], row, strict=True)) for row in rows]
    gold = [("ann", "ANN", 1), ("dan", "DAN", 1), ("eve", None, None)]
    run = write_run(tmp_path, exports={"added_links": export}, gold=gold)
    steps = added_links(run["model"], run["left"], run["right"], TestLinks.read(run["test"].folder))
    assert [tuple(dict(step).values()) for step in steps] == [
        (5, 1, None, 0),
        (10, 3, 0.5, 0.5),
        (20, 3, 2 / 3, 1),
    ]
    analysis_of([[0.9, 0.1], [0.8, 0.7]], added=steps).write(run["metrics"].folder)
    report(Workspace(tmp_path, tmp_path), {}, **run)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "precision: 0.5 at 10" in page
    assert '<td>stable</td><td class="num">100%</td><td class="num">+50.0</td>' in page
    assert '<td>left to right</td><td class="num">50.0%</td>' in page
