"""Weighs the facts of some pairs for and against. docs/models.md gives the formulas."""

import math

import polars as pl

from ea_dgl.common.settings import SIDES, Side
from ea_dgl.features.ngrams import ngrams_of
from ea_dgl.features.text import second_reading
from ea_dgl.results.explain.facts import LEAST_AGREEMENT, PROPERTIES, Facts, sided
from ea_dgl.results.explain.values import Values

_OBJECTS = ["left_object", "right_object"]
_COMPARED_PER_PROPERTY = 8
_COMPARED_LETTERS = 200
_LEAST_SIMILARITY = 0.5


def weigh(kinds: list[Facts], pairs: pl.DataFrame) -> pl.DataFrame:
    """The evidence on each `left` and `right`, with the row's number as `pair`."""
    numbered = pairs.select(SIDES).with_row_index("pair")
    evidence = pl.concat(_weigh_kind(facts, numbered) for facts in kinds)
    rest = [name for name in evidence.columns if name != "weight"]
    return evidence.sort(-pl.col("weight"), *rest)


def similarity(left: str, right: str) -> float:
    """The cosine of the sets of bigrams. Numbers and dates are equal or not, never alike."""
    texts = [text[:_COMPARED_LETTERS] for text in (left, right)]
    if any(sum(map(str.isalpha, text)) <= sum(map(str.isdigit, text)) for text in texts):
        return 0.0
    first, second = (ngrams_of(text, 2) for text in texts)
    return len(first & second) / math.sqrt(len(first) * len(second))


def _weigh_kind(facts: Facts, pairs: pl.DataFrame) -> pl.DataFrame:
    stated = {side: _stated(facts, pairs, side) for side in SIDES}
    shared = stated["left"].join(stated["right"], on=["pair", "key"])
    shared = _strongest(_supporting(facts, shared, "shared", pl.lit(1.0)), ["key"])
    alone = {side: _without(stated[side], shared, f"{side}_object") for side in SIDES}
    alone = {side: _without(alone[side], shared, "key") for side in SIDES}
    facing = _facing(facts, alone)
    found = [shared]
    if isinstance(facts, Values):
        found.append(_nearly_equal(facts, facing))
    # Where two properties agree on something, their other objects add to it and do not clash.
    for table in found:
        for column in (*PROPERTIES, *_OBJECTS):
            facing = _without(facing, table, column)
    clash = pl.sum_horizontal("left_absence", "right_absence")
    facing = facing.with_columns(finding=pl.lit("different"), weight=clash)
    clashing = facing.filter(pl.col("agreement") >= LEAST_AGREEMENT, pl.col("weight") < 0)
    different = _strongest(clashing, [*PROPERTIES, *_OBJECTS])
    found.append(different)
    # A value that one graph does not give is no sign of another entity. A neighbour is.
    if not isinstance(facts, Values):
        for side in SIDES:
            missing = (
                _without(alone[side], different, f"{side}_object")
                .with_columns(finding=pl.lit("missing"), weight=f"{side}_absence")
                .drop_nulls("weight")
            )
            found.append(_strongest(missing, [f"{side}_object"]))
    words = {f"{s}_{name}": expr for s in SIDES for name, expr in facts.described(s).items()}
    rows = pl.concat(found, how="diagonal").with_columns(kind=pl.lit(facts.kind), **words)
    return rows.select("pair", "kind", "finding", "weight", *words)


def _stated(facts: Facts, pairs: pl.DataFrame, side: Side) -> pl.DataFrame:
    own = facts.with_reach(side, facts.of(side, pairs[side]))
    own = pairs.select("pair", entity=side).join(own, on="entity")
    return sided(own.join(facts.absence[side], on="property", how="left"), side)


def _supporting(facts: Facts, rows: pl.DataFrame, finding: str, share: pl.Expr) -> pl.DataFrame:
    entities = max(len(graph.entities) for graph in facts.run.graphs.values())
    reach = pl.max_horizontal("left_reach", "right_reach")
    weight = pl.col("score").cast(pl.Float64).log() + math.log(entities) - reach.log()
    agreement = facts.correspondences.select(*PROPERTIES, "score")
    return rows.join(agreement, on=PROPERTIES, how="left").with_columns(
        finding=pl.lit(finding), weight=weight.fill_null(0).clip(0) * share
    )


def _nearly_equal(facts: Values, facing: pl.DataFrame) -> pl.DataFrame:
    """Values that are spelt alike, or are equal once a date or number is read the other way."""
    keys = facing.select("key", "key_right")
    alike = pl.Series([similarity(*texts) for texts in keys.iter_rows()], dtype=pl.Float64)
    left, right = (second_reading(facts.described(side)["value"]) for side in SIDES)
    equal = left.eq_missing(pl.col("key_right")) | right.eq_missing(pl.col("key"))
    rows = facing.lazy().with_columns(alike=alike, equal=equal).collect()
    close = rows.filter(pl.col("alike") >= _LEAST_SIMILARITY)
    found = [
        _supporting(facts, rows.filter("equal"), "shared", pl.lit(1.0)),
        _supporting(facts, close, "similar", pl.col("alike")),
    ]
    return _strongest(pl.concat(found), _OBJECTS)


def _facing(facts: Facts, alone: dict[Side, pl.DataFrame]) -> pl.DataFrame:
    """Unshared facts side by side, where one's property is the other's usual counterpart."""
    usual = pl.any_horizontal(pl.col(PROPERTIES).is_first_distinct())
    counterparts = facts.correspondences.filter(usual).select(*PROPERTIES, agreement="score")
    left, right = (
        alone[side]
        .sort(f"{side}_object", "key")
        .filter(pl.int_range(pl.len()).over("pair", f"{side}_property") < _COMPARED_PER_PROPERTY)
        for side in SIDES
    )
    return left.join(counterparts, on="left_property").join(right, on=["pair", "right_property"])


def _without(rows: pl.DataFrame, used: pl.DataFrame, column: str) -> pl.DataFrame:
    return rows.join(used.select("pair", column), on=["pair", column], how="anti")


def _strongest(rows: pl.DataFrame, columns: list[str]) -> pl.DataFrame:
    """At most one row of a pair for each value of each of the columns."""
    ties = [name for name in (*PROPERTIES, *_OBJECTS) if name in rows.columns]
    rows = rows.sort(-pl.col("weight").abs(), *ties)
    for column in columns:
        rows = rows.unique(["pair", column], keep="first", maintain_order=True)
    return rows
