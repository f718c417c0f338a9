"""`review.csv`: the pairs whose answers would help most, to be marked yes or no."""

import numpy as np
import polars as pl

from ea_dgl.common.arrays import Floats, Ints, membership
from ea_dgl.common.settings import SIDES

REVIEW_FILE = "review.csv"
QUESTIONS = 200
_SCHEMA = {"answer": pl.String, "left": pl.Int32, "right": pl.Int32, "score": pl.Float64}


def questions(best: pl.DataFrame, triples: Ints) -> pl.DataFrame:
    """Doubtful best pairs, first those that would also settle doubtful neighbours.

    Of two neighbours only one is asked about, since one answer tends to decide both.
    `best` has each left entity's best pair.
    """
    chances, left = best["probability"].to_numpy(), best["left"].to_numpy()
    count = max(left.max(initial=0), triples[:, ::2].max(initial=0)) + 1
    open_doubt = np.zeros(count)
    open_doubt[left] = 1 - chances
    worth = chances * (1 - chances) * (1 + _doubt_around(open_doubt, triples)[left])

    shortlist = np.argsort(-worth, kind="stable")[: 10 * QUESTIONS]
    shortlist = shortlist[worth[shortlist] > 1e-6]
    is_listed = membership(left[shortlist], count)
    between = triples[is_listed[triples[:, 0]] & is_listed[triples[:, 2]]][:, ::2]
    asked: list[int] = []
    decided: set[int] = set()
    for row in shortlist:
        if len(asked) < QUESTIONS and left[row] not in decided:
            asked.append(row)
            decided.update(between[(between == left[row]).any(axis=1)].ravel())
    return best[asked].select(*SIDES, "score")


def _doubt_around(doubt: Floats, triples: Ints) -> Floats:
    """Each entity shares its doubt among its neighbours."""
    heads, tails, count = triples[:, 0], triples[:, 2], len(doubt)
    degree = np.bincount(heads, minlength=count) + np.bincount(tails, minlength=count)
    share = doubt / degree.clip(1)
    around = np.bincount(heads, share[tails], count) + np.bincount(tails, share[heads], count)
    return around.astype(np.float64)


def review_table(
    in_patterns: pl.DataFrame,
    suspects: pl.DataFrame,
    asked: pl.DataFrame,
    confirmed: Ints,
    rejected: Ints,
) -> pl.DataFrame:
    """Earlier answers stay at the end, so that the newest file always holds them all."""
    earlier = [
        pl.DataFrame(dict(zip(SIDES, links.T, strict=True))).with_columns(answer=pl.lit(answer))
        for answer, links in (("yes", confirmed), ("no", rejected))
    ]
    parts = [
        pl.DataFrame(schema=_SCHEMA),
        in_patterns,
        suspects.select(*SIDES, "score", reason=pl.lit("doubtful seed")),
        asked.join(in_patterns, on=SIDES, how="anti", maintain_order="left").with_columns(
            reason=pl.lit("uncertain")
        ),
        *(part.with_columns(reason=pl.lit("answered")) for part in earlier),
    ]
    return pl.concat(parts, how="diagonal_relaxed").with_columns(pl.col("score").round(3))
