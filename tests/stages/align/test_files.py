import numpy as np
import polars as pl
from polars.testing import assert_frame_equal

from ea_dgl.data_contracts import Entities
from ea_dgl.stages.align.files import ResultFiles, shortlist

from ...results.explain.hand_run import write_run


def test_the_shortlist_is_the_best_ten_with_ties_sharing_a_rank():
    rng = np.random.default_rng(0)
    left, right = np.nonzero(rng.random((20, 30)) < np.linspace(0, 1, 20)[:, None])
    ranking = pl.DataFrame({"left": left, "right": right, "score": rng.integers(6, size=len(left))})
    expected = (
        ranking.with_columns(rank=pl.col("score").rank("min", descending=True).over("left"))
        .sort("left", "rank", "right")
        .filter(pl.int_range(pl.len()).over("left") < 10)
    )
    assert_frame_equal(shortlist(ranking), expected, check_dtypes=False)


def test_the_review_file_gives_values_and_neighbours_as_text(tmp_path):
    run = write_run(tmp_path, names={"ann": "Ann", "bob": "Bob"}, dates={"ANN": "=1+1"})
    entities = {side: Entities.read(run[side].folder) for side in ("left", "right")}
    files = ResultFiles(tmp_path, entities, (run["left"], run["right"]), ())
    pair = {"answer": None, "left": 0, "right": 0, "score": 0.5, "reason": "uncertain"}
    files.write_review(pl.DataFrame(pair))
    assert pl.read_csv(tmp_path / "review.csv").row(0)[-2:] == (
        "spouse → Bob; born → paris",
        "dob = =1+1; from → PARIS; husband ← BOB",
    )
