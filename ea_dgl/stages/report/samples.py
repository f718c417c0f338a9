"""The pairs that the report explains."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ea_dgl.common.ids import with_indexes
from ea_dgl.common.settings import SIDES
from ea_dgl.results.explain.explainer import Explainer
from ea_dgl.results.explain.explanation import Explanation
from ea_dgl.results.explain.tables import RunTables

type _Pair = tuple[int, int]


@dataclass(frozen=True)
class Sample:
    pair: Explanation
    other: Explanation | None
    """The pair to compare it with: the gold's, or the one that the model prefers."""


@dataclass(frozen=True)
class Samples:
    total: int
    shown: list[Sample]


def choose(
    explainer: Explainer, choices: pl.DataFrame, left_out: pl.DataFrame, gold: pl.DataFrame | None
) -> dict[str, Samples]:
    matches = choices.filter("matched")
    near_misses = choices.filter(~pl.col("matched"))
    tied, outranked = (left_out.filter(reason=reason) for reason in ("tied", "outranked"))
    suspects = _suspect_seeds(explainer.run)
    groups = {
        "typical": (matches, _spread(matches.head(len(matches) * 3 // 4), 3)),
        "least_certain": (matches, matches.tail(min(10, -(-len(matches) // 4))).reverse()),
        "near_misses": (near_misses, near_misses.head(5)),
        "tied": (tied, tied.head(6)),
        "outranked": (outranked, outranked.head(4)),
        "suspect_seeds": (suspects, suspects.head(10)),
    }
    if gold is not None:
        links = gold.drop_nulls()
        wrong = matches.filter(~pl.col("correct"))
        missed = links.join(matches, on=SIDES, how="anti").sort(SIDES)
        groups["wrong"] = (wrong, _with_gold_pair(_spread(wrong, 6), links))
        groups["missed"] = (missed, _spread(missed, 6))
    pairs = {name: _pairs(shown) for name, (_, shown) in groups.items()}
    asked = sorted({pair for group in pairs.values() for both in group for pair in both if pair})
    explained = dict(zip(asked, explainer.explain_pairs(asked), strict=True))
    return {
        name: Samples(
            len(everything),
            [Sample(explained[pair], other and explained[other]) for pair, other in pairs[name]],
        )
        for name, (everything, _) in groups.items()
    }


def _spread(rows: pl.DataFrame, count: int) -> pl.DataFrame:
    return rows[np.linspace(0, len(rows) - 1, min(count, len(rows)), dtype=int)]


def _pairs(rows: pl.DataFrame) -> list[tuple[_Pair, _Pair | None]]:
    return [
        (
            (row["left"], row["right"]),
            None if row.get("other_right") is None else (row["other_left"], row["other_right"]),
        )
        for row in rows.iter_rows(named=True)
    ]


def _with_gold_pair(wrong: pl.DataFrame, gold: pl.DataFrame) -> pl.DataFrame:
    """Adds the gold link of the left end or, if that has none, of the right."""
    for side in SIDES:
        own = gold.sort(SIDES).unique(side, keep="first")
        pair = pl.struct(other_left="left", other_right="right").alias(f"by_{side}")
        wrong = wrong.join(own.select(side, pair), on=side, how="left", maintain_order="left")
    return wrong.select(*SIDES, pl.coalesce("by_left", "by_right").struct.unnest())


def _suspect_seeds(run: RunTables) -> pl.DataFrame:
    table = run.export("suspect_seeds", *SIDES, "score", "better_right")
    if table is None:
        return pl.DataFrame()
    left, right = (graph.entities for graph in run.graphs.values())
    table = with_indexes(table.sort("score", *SIDES), left=left, right=right, better_right=right)
    return table.select(*SIDES, other_left="left", other_right="better_right")
