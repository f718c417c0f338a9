"""Clusters against the gold. Each table has a row for each judged entity, with its `cluster` and
its `truth`."""

import polars as pl

_BINS = 10


def pair_metrics(judged: pl.DataFrame, given: str | None = None) -> dict[str, float]:
    """Over the pairs of entities within a cluster, but for those that share the column `given`."""

    def pairs(*columns: str) -> int:
        size = pl.col("len").cast(pl.Int64)
        return int(judged.group_by(columns).len().select((size * (size - 1) // 2).sum()).item())

    def counted(*columns: str) -> int:
        return pairs(*columns) - (pairs(*columns, given) if given else 0)

    return _figures(counted("cluster", "truth"), counted("cluster"), counted("truth"))


def cluster_metrics(judged: pl.DataFrame) -> dict[str, float]:
    """Over the clusters of two or more. One is right only if it has exactly the true members."""
    sizes = _with_sizes(judged)
    is_exact = (pl.col("shared") == pl.col("found")) & (pl.col("shared") == pl.col("true"))
    found, true = sizes.filter(pl.col("found") > 1), sizes.filter(pl.col("true") > 1)
    right = found.filter(is_exact)["cluster"].n_unique()
    return _figures(right, found["cluster"].n_unique(), true["truth"].n_unique())


def calibration_error(judged: pl.DataFrame) -> float:
    """The mean gap between `score` and how often it comes true, over ten bins of the score.

    A member is right if at least half of the others in its cluster are true partners. An entity
    that is `alone` is right if it has no true partner. One whose partners are all unjudged is left
    out.
    """
    rows = _with_sizes(judged).filter(pl.col("alone") | (pl.col("found") > 1))
    is_right = (
        pl.when("alone")
        .then(pl.col("true") == 1)
        .otherwise(2 * (pl.col("shared") - 1) >= pl.col("found") - 1)
    )
    bin_ = (pl.col("score") * _BINS).floor().clip(upper_bound=_BINS - 1).alias("bin")
    gaps = rows.group_by(bin_).agg(gap=(pl.col("score") - is_right).sum().abs()).sort("bin")
    return round(float(gaps["gap"].sum()) / max(len(rows), 1), 9)


def _with_sizes(judged: pl.DataFrame) -> pl.DataFrame:
    return judged.with_columns(
        found=pl.len().over("cluster"),
        true=pl.len().over("truth"),
        shared=pl.len().over("cluster", "truth"),
    )


def _figures(right: int, found: int, true: int) -> dict[str, float]:
    """To find nothing where there is nothing to find is no mistake."""
    return {
        "precision": right / found if found else float(not true),
        "recall": right / true if true else 1.0,
        "f1": 2 * right / (found + true) if found + true else 1.0,
        "found": found,
        "true": true,
    }
