"""The entities that could have been linked and were not, by reason."""

from dataclasses import dataclass

import polars as pl

from ea_dgl.common.settings import OTHER, SIDES, Side
from ea_dgl.results.explain.parts import Entity
from ea_dgl.results.explain.tables import RunTables
from ea_dgl.scoring.table import UNSCORED

REASONS = ("tied", "below_threshold", "outranked", "no_candidate")
_PLAUSIBLE = 0.01
_NAMED = 12


@dataclass(frozen=True)
class LeftOut:
    counts: dict[str, dict[Side, int]]
    """By reason. Each entity has one."""
    pairs: pl.DataFrame
    """The best pair of each entity that has one, with its `reason`, the highest score first."""
    without_candidate: dict[Side, list[Entity]]
    """The first few."""


def describe(run: RunTables) -> LeftOut:
    least = _PLAUSIBLE if run.scores_are_probabilities else UNSCORED
    plausible = run.ranking.filter(pl.col("score") > least)
    unlinked = {side: _unlinked(run, side) for side in SIDES}
    best = {side: _best_pairs(plausible, side, unlinked[side]) for side in SIDES}
    counts: dict[str, dict[Side, int]] = {reason: {} for reason in REASONS}
    pairs, without_candidate = [], {}
    for side in SIDES:
        # Two entities that want one partner equally are a tie too.
        ties = best[OTHER[side]].filter("tied").select(*SIDES, rival_ties=True)
        reason = (
            pl.when("chosen")
            .then(pl.lit("below_threshold"))
            .when(pl.col("tied") | pl.col("rival_ties"))
            .then(pl.lit("tied"))
            .otherwise(pl.lit("outranked"))
        )
        own = best[side].join(ties, on=SIDES, how="left").select(*SIDES, "score", reason=reason)
        own = own.sort(SIDES).unique(side, keep="first")
        alone = unlinked[side].filter(~unlinked[side].is_in(own[side].implode()))
        found = dict(own["reason"].value_counts().rows()) | {"no_candidate": len(alone)}
        for name in REASONS:
            counts[name][side] = found.get(name, 0)
        pairs.append(own)
        without_candidate[side] = [run.graphs[side].entity(index) for index in alone[:_NAMED]]
    table = pl.concat(pairs).unique().sort(-pl.col("score"), *SIDES, "reason")
    return LeftOut(counts, table, without_candidate)


def _unlinked(run: RunTables, side: Side) -> pl.Series:
    is_linked = pl.col("index").is_in(run.links[side].implode())
    return run.graphs[side].entities.filter("linkable", ~is_linked)["index"]


def _best_pairs(ranking: pl.DataFrame, side: Side, entities: pl.Series) -> pl.DataFrame:
    """The decoder's choice, or else the pairs with the entity's highest score."""
    own = ranking.filter(pl.col(side).is_in(entities.implode()))
    is_highest = pl.col("score") == pl.col("score").max().over(side)
    best = own.filter(
        pl.when(pl.col("chosen").any().over(side)).then("chosen").otherwise(is_highest)
    )
    return best.with_columns(tied=pl.len().over(side) > 1)
