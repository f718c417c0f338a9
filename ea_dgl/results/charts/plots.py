"""Small charts as standalone SVG text, which needs no script and no other file."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence

import pygal
from pygal.util import compute_scale

from ea_dgl.results.charts.canvas import LETTERS_ACROSS, options, stroke, to_svg
from ea_dgl.results.wording import visible

_MOST_MARKERS, _MOST_POINTS = 25, 200
_LEAST_SHARE = 0.015


def line_chart(
    series: Mapping[str, Iterable[tuple[float, float]]],
    *,
    title: str = "",
    x_label: str = "",
    y_label: str = "",
    y_range: tuple[float, float] | None = None,
    log_x: bool = False,
) -> str:
    """One line through the (x, y) points of each series. Points that cannot be drawn, such as
    NaN, are left out."""
    lines = {
        name: [(x, y) for x, y in points if math.isfinite(x + y) and (x > 0 or not log_x)]
        for name, points in series.items()
    }
    chart = pygal.XY(
        range=y_range,
        value_formatter=_number,
        x_value_formatter=_number,
        truncate_label=-1,
        **options(title, list(lines), x_label, y_label),
    )
    # pygal's own logarithmic scale would apply to both axes.
    place: Callable[[float], float] = math.log10 if log_x else float
    xs = [place(x) for points in lines.values() for x, _ in points]
    if xs and log_x:
        chart.x_labels = [{"value": at, "label": _number(10.0**at)} for at in _whole_ticks(xs)]
    elif xs and all(x.is_integer() for x in xs):
        chart.x_labels = _whole_ticks(xs)
    for position, (name, points) in enumerate(lines.items()):
        values = [
            {
                "value": (_rounded(place(x)), _rounded(y)),
                "tooltip": visible(f"{name}: {_number(y)} at {_number(x)}"),
            }
            for x, y in points
        ]
        marked = len(points) <= _MOST_MARKERS
        chart.add(visible(name), values, show_dots=marked, stroke_style=stroke(position))
    return to_svg(chart)


def bar_chart(
    labels: Sequence[str],
    series: Mapping[str, Sequence[float]],
    *,
    title: str = "",
    x_label: str = "",
    y_label: str = "",
    y_range: tuple[float, float] | None = None,
    stacked: bool = False,
) -> str:
    """For each label, one bar of each series: side by side, or `stacked` under their total.
    NaN draws no bar. In a stack, an upper part too small to see is drawn larger."""
    every = max(math.ceil(5 * len(labels) / LETTERS_ACROSS), 1)
    chart = (pygal.StackedBar if stacked else pygal.Bar)(
        range=y_range,
        value_formatter=_number,
        x_labels=["" if column % every else visible(label) for column, label in enumerate(labels)],
        truncate_label=every * LETTERS_ACROSS // max(len(labels), 1) + 1,
        print_values=stacked and every == 1,
        print_values_position="top",
        **options(title, list(series), x_label, y_label),
    )
    # An outline would show a bar of height zero as a line.
    chart.config.style.stroke_opacity = 0
    sums = [sum(filter(math.isfinite, column)) for column in zip(*series.values(), strict=True)]
    totals = list(map(_number, sums))
    for position, (name, values) in enumerate(series.items(), start=1):
        least = _LEAST_SHARE * max(sums, default=0) if stacked and position > 1 else 0
        is_top = position == len(series)
        bars = [
            {
                "value": (least if 0 < value < least else value) if math.isfinite(value) else None,
                "tooltip": visible(f"{name}, {label}: {_number(value)}")
                if math.isfinite(value)
                else "",
                "formatter": lambda _, text=total if is_top else "": text,
            }
            for label, value, total in zip(labels, values, totals, strict=True)
        ]
        chart.add(visible(name), bars)
    return to_svg(chart)


def training_charts(history: list[dict[str, float]]) -> dict[str, str]:
    """One chart per curve, by its title, since their scales have nothing in common."""
    charts = {}
    for curve in dict.fromkeys(name for row in history for name in row if name != "step"):
        points = [(row["step"], row[curve]) for row in history if row.get(curve) is not None]
        if len(points) > 1:
            thinned = [*points[: -1 : math.ceil(len(points) / _MOST_POINTS)], points[-1]]
            name = curve.replace("_", " ").capitalize()
            charts[name] = line_chart({name: thinned}, title=name, x_label="step")
    return charts


def _rounded(value: float) -> float:
    """pygal never ends its search for ticks between values that differ only by rounding."""
    return float(f"{value:.9g}")


def _whole_ticks(values: list[float]) -> list[float]:
    """For steps, places and powers of ten, where a tick such as 8.8 would mean nothing."""
    low, high = math.floor(min(values)), math.ceil(max(values))
    return list(compute_scale(low, high, False, order_min=0, min_scale=4, max_scale=8))


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
