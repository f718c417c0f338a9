import numpy as np
import polars as pl
from polars.testing import assert_frame_equal

from ea_dgl.stages.align.files import shortlist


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
