"""The charts that need gold links."""

import numpy as np
import polars as pl

from ea_dgl.evaluation.metrics import hits_at
from ea_dgl.results.charts.plots import line_chart
from ea_dgl.results.explain.tables import RunTables
from ea_dgl.stages.report.graphs import degrees, means_by_degree_chart
from ea_dgl.stages.report.scores import (
    CURVE_POINTS,
    at_thresholds,
    cut_by_probability,
    even_thresholds,
)

_KS = (1, 2, 3, 5, 10, 20, 30, 50, 100)


def describe(run: RunTables, choices: pl.DataFrame, places: pl.DataFrame) -> list[str]:
    """`places` has one row per gold link."""
    if places.is_empty():
        return []
    return [
        *_threshold_charts(choices, len(places), cut_by_probability(run)),
        _hits_chart(places),
        _degree_chart(run, choices, places),
    ]


def _threshold_charts(choices: pl.DataFrame, wanted: int, probabilities: bool) -> list[str]:
    score = choices.drop_nulls("correct")["score"]
    if not len(score):
        return []
    # Scores often crowd at one end, so each chart steps evenly along its own axis.
    by_score = at_thresholds(choices, even_thresholds(score, probabilities), wanted).drop_nulls()
    ranked = np.quantile(score, np.linspace(0, 1, 4 * CURVE_POINTS), method="lower")
    by_recall = at_thresholds(choices, np.unique(ranked).tolist(), wanted)
    measure = "probability" if probabilities else "score"
    names = {"precision": "precision", "recall": "recall", "f1": "F1"}
    return [
        line_chart(
            {name: by_score.select("threshold", column).rows() for column, name in names.items()},
            title="Precision and recall by threshold",
            x_label=f"least {measure}, of {len(score):,} judged pairs",
        ),
        line_chart(
            {"as the threshold falls": by_recall.select("recall", "precision").rows()},
            title="Precision against recall",
            x_label="recall",
            y_label=f"precision, on up to {len(score):,} judged",
        ),
    ]


def _hits_chart(places: pl.DataFrame) -> str:
    first, last = places["first"].to_numpy(), places["last"].to_numpy()
    return line_chart(
        {"among all candidates": [(k, hits_at(k, first, last)) for k in _KS]},
        title="Hits@k: the gold partner is in the best k",
        x_label="k",
        y_label="share of gold links",
        y_range=(min(hits_at(1, first, last), 0.9), 1),
        log_x=True,
    )


def _degree_chart(run: RunTables, choices: pl.DataFrame, places: pl.DataFrame) -> str:
    links = places.join(choices, on=["left", "right"], how="left", maintain_order="left")
    degree = degrees(run, "left")[links["left"]]
    # A tie for first place shares the hit.
    hit = ((links["first"] == 1) / links["last"]).to_numpy()
    found = links["matched"].fill_null(False).to_numpy()
    series = {"Hits@1": (degree, hit), "recall": (degree, found)}
    return means_by_degree_chart(
        series, "Accuracy by the left entity's degree", "share of gold links"
    )
