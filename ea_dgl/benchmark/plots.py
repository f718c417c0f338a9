"""Parameter studies: a chart for each data set and each setting of the grid."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from ea_dgl.benchmark.grid import label
from ea_dgl.benchmark.results import GROUP, METRICS, Results
from ea_dgl.results.charts.plots import bar_chart, line_chart

_LOG_FROM_RATIO = 100


@dataclass(frozen=True)
class Plot:
    file_name: str
    title: str
    svg: str


def draw_studies(results: Results) -> list[Plot]:
    metric = results.sweep.metric
    means = {row[:-1]: row[-1] for row in results.leaderboard.select(*GROUP, metric).rows()}
    studies: dict[tuple[str, str], dict[str, dict[Any, float]]] = defaultdict(dict)
    for cell, _ in results.outcomes:
        mean = means[cell.dataset, cell.job.model, label(cell.varied)]
        for key, value in cell.varied.items():
            others = label({name: other for name, other in cell.varied.items() if name != key})
            series = studies[cell.dataset, key].setdefault(f"{cell.job.model} {others}".strip(), {})
            series[value if type(value) in (int, float) else str(value)] = (
                math.nan if mean is None else mean
            )
    plots: dict[str, Plot] = {}
    for (dataset, key), study in studies.items():
        if any(len(series) > 1 for series in study.values()):
            name = re.sub(r"\W+", "-", f"study-{dataset}-{key}").lower()
            while f"{name}.svg" in plots:
                name += "_"
            title = f"{key} on {dataset}"
            svg = _chart(study, title=title, x_label=key, y_label=" ".join(METRICS[metric]))
            plots[f"{name}.svg"] = Plot(f"{name}.svg", title, svg)
    return list(plots.values())


def _chart(study: dict[str, dict[Any, float]], title: str, x_label: str, y_label: str) -> str:
    values = list(dict.fromkeys(value for series in study.values() for value in series))
    if any(isinstance(value, str) for value in values):
        bars = {name: [series.get(v, math.nan) for v in values] for name, series in study.items()}
        return bar_chart([*map(str, values)], bars, title=title, x_label=x_label, y_label=y_label)
    lines = {name: sorted(series.items()) for name, series in study.items()}
    log_x = 0 < min(values) * _LOG_FROM_RATIO <= max(values)
    return line_chart(lines, title=title, x_label=x_label, y_label=y_label, log_x=log_x)
