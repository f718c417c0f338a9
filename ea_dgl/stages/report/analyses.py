"""Charts of a run's analyses."""

import math

from ea_dgl.evaluation.record import AddedLinks, Analysis
from ea_dgl.results.charts.plots import bar_chart, line_chart


def geometry_charts(analysis: Analysis) -> list[str]:
    if not analysis.top_five:
        return []
    places = analysis.top_five
    quartiles = {
        "upper quartile": [place.upper_quartile for place in places],
        "median": [place.median for place in places],
        "lower quartile": [place.lower_quartile for place in places],
    }
    title = "Hubs and isolated entities"
    return [
        line_chart(
            {name: enumerate(scores, start=1) for name, scores in quartiles.items()},
            title="Scores of the five best partners",
            x_label="place",
            y_label="the model's score",
        ),
        bar_chart(
            list(analysis.hubness),
            {title: list(analysis.hubness.values())},
            title=title,
            x_label="times that it is a left entity's best partner",
            y_label="share of right entities",
        ),
    ]


def added_links_charts(steps: list[AddedLinks]) -> list[str]:
    if not steps:
        return []
    curves = {
        "precision": [(s.step, math.nan if s.precision is None else s.precision) for s in steps],
        "recall": [(s.step, s.recall) for s in steps],
    }
    title = "Self-trained links in force"
    return [
        line_chart(
            curves, title="Self-trained links against the gold", x_label="step", y_range=(0, 1)
        ),
        line_chart({title: [(s.step, s.links) for s in steps]}, title=title, x_label="step"),
    ]
