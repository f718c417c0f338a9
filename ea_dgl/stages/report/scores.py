"""How sure the links are, and what another threshold would have kept."""

from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context
from itertools import pairwise

import numpy as np
import polars as pl

from ea_dgl.common.arrays import Floats
from ea_dgl.common.settings import SIDES
from ea_dgl.evaluation.metrics import judge
from ea_dgl.results.charts.plots import bar_chart, line_chart
from ea_dgl.results.explain.tables import RunTables
from ea_dgl.stages.report.advice import advice, with_expected_errors

SURE = 0.9
CURVE_POINTS = 100
_BINS = 8
_ROUNDED_DOWN = Context(prec=3, rounding=ROUND_FLOOR)
_PROBABILITY_BANDS = (0, 0.3, 0.5, 0.7, SURE, 0.99, 1)


@dataclass(frozen=True)
class Scores:
    are_probabilities: bool
    cut: float | None
    option: str
    """What sets the `cut`, up to its value."""
    expected_wrong: float
    expected_missed: float
    advice: str | None
    chart: str | None
    calibration_chart: str | None
    threshold_chart: str
    thresholds: list[dict[str, float]]
    """The rows of `with_expected_errors`, at a few round values and at the run's own."""


def cut_by_probability(run: RunTables) -> bool:
    return run.scores_are_probabilities or run.min_probability is not None


def _cut_by(run: RunTables) -> str:
    return "score" if run.min_probability is None else "probability"


def judged_choices(run: RunTables, gold: pl.DataFrame | None, *, complete: bool) -> pl.DataFrame:
    """The decoder's choices at any score, best first. `correct` is null where gold is silent.

    Their `score` is what the links were cut by, which may be the probability.
    """
    choices = run.ranking.filter("chosen").with_columns(score=_cut_by(run))
    if gold is None:
        choices = choices.with_columns(correct=pl.lit(None, pl.Boolean))
    else:
        choices = choices.join(
            judge(choices.select(SIDES), gold, complete=complete), on=SIDES, how="left"
        )
    return choices.sort(-pl.col("score"), *SIDES)


def at_thresholds(choices: pl.DataFrame, thresholds: list[float], wanted: int) -> pl.DataFrame:
    """The `links` at or over each `threshold`. With `wanted` gold links, also how many are
    `judged`, their `precision` (null if none is), `recall` and `f1`."""
    kept = np.searchsorted(-choices["score"].to_numpy(), np.negative(thresholds), side="right")

    def among_kept(flags: pl.Series) -> pl.Series:
        return pl.Series(np.concatenate([[0], flags.fill_null(False).cum_sum()])[kept])

    correct, judged = among_kept(choices["correct"]), among_kept(choices["correct"].is_not_null())
    return pl.DataFrame(
        {
            "threshold": thresholds,
            "links": kept,
            "judged": judged,
            "precision": (correct / judged).fill_nan(None),
            "recall": correct / max(wanted, 1),
            "f1": (2 * correct / (judged + wanted)).fill_nan(0),
        }
    )


def even_thresholds(score: pl.Series, probabilities: bool) -> list[float]:
    # Probabilities stop short of 1, where every curve would drop to nothing.
    ends = (0, 0.99) if probabilities else np.quantile(score if len(score) else 0, (0, 1))
    thresholds: list[float] = np.unique(np.linspace(ends[0], ends[1], CURVE_POINTS)).tolist()
    return thresholds


def describe(run: RunTables, choices: pl.DataFrame, gold: pl.DataFrame | None) -> Scores:
    probabilities = cut_by_probability(run)
    matches = choices.filter("matched")
    if probabilities:
        thresholds = {0, 0.01, 0.1, 0.3, 0.5, 0.7, SURE, 0.99}
    else:
        quantiles = map(choices["score"].quantile, (0, 0.1, 0.25, 0.5, 0.75, 0.9))
        thresholds = {float(_ROUNDED_DOWN.create_decimal(q)) for q in quantiles if q is not None}
    cut, option = run.min_probability, "--set min_probability="
    if cut is None:
        cut, option = run.decoding["threshold"], "--threshold "
    wanted = 0 if gold is None else len(gold.drop_nulls())
    own = -np.inf if cut is None else cut
    table = at_thresholds(choices, sorted(map(float, thresholds | {own})), wanted)
    table = with_expected_errors(table, choices["score"], float(run.ranking[_cut_by(run)].sum()))
    rows = {row["threshold"]: row for row in table.to_dicts()}
    return Scores(
        are_probabilities=probabilities,
        cut=cut,
        option=option,
        expected_wrong=rows[own]["wrong"],
        expected_missed=rows[own]["missed"],
        advice=advice(rows, own, probabilities, option) if len(choices) else None,
        chart=_histogram(matches, probabilities) if len(matches) else None,
        calibration_chart=_calibration(choices) if probabilities else None,
        threshold_chart=_threshold_chart(choices, probabilities),
        thresholds=list(rows.values()) if len(choices) else [],
    )


def _threshold_chart(choices: pl.DataFrame, probabilities: bool) -> str:
    curve = at_thresholds(choices, even_thresholds(choices["score"], probabilities), wanted=0)
    title = "Links kept by threshold"
    return line_chart(
        {title: curve.select("threshold", "links").rows()},
        title=title,
        x_label=f"least {'probability' if probabilities else 'score'} of a link",
        y_label="links",
    )


def _bands(score: pl.Series, probabilities: bool) -> tuple[Floats, list[str]]:
    """The edges of the bands that hold these scores, and the bands' names."""
    if not probabilities:
        low, high = np.quantile(score, (0, 1))
        edges = np.linspace(low, high, 2 if np.isclose(low, high) else _BINS + 1)
        return edges, [f"{edge:.3g}" for edge in edges[:-1]]
    # Probabilities crowd near 1, so the bands narrow there.
    edges = np.array(_PROBABILITY_BANDS)
    edges = edges[np.searchsorted(edges, min(score.to_numpy().min(), 0.5), side="right") - 1 :]
    return edges, [f"{low:g}–{high:g}" for low, high in pairwise(edges)]


def _histogram(matches: pl.DataFrame, probabilities: bool) -> str:
    score, correct = matches["score"], matches["correct"]
    edges, names = _bands(score, probabilities)
    measure = "probability" if probabilities else "score"
    groups = {f"New links by {measure}": correct.is_null()}
    if correct.count():
        unknown = {"not in the gold": correct.is_null()} if correct.has_nulls() else {}
        groups = {"correct": correct, "wrong": ~correct, **unknown}
    return bar_chart(
        names,
        {name: np.histogram(score.filter(of), edges)[0].tolist() for name, of in groups.items()},
        title=f"New links by {measure}",
        x_label=measure if probabilities else "score, from",
        y_label="links",
        stacked=True,
    )


def _calibration(choices: pl.DataFrame) -> str | None:
    judged = choices.drop_nulls("correct")
    if judged.is_empty():
        return None
    score, correct = judged["score"], judged["correct"].cast(pl.Float64)
    edges, names = _bands(score, probabilities=True)
    sizes = np.histogram(score, edges)[0]
    means = {
        name: (np.histogram(score, edges, weights=values)[0] / np.where(sizes, sizes, np.nan))
        for name, values in (("mean probability", score), ("share that is correct", correct))
    }
    return bar_chart(
        names,
        {name: values.tolist() for name, values in means.items()},
        title="Probabilities against the gold",
        x_label="probability",
        y_range=(0, 1),
    )
