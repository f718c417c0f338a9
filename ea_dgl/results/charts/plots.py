"""Small charts as standalone SVG text, which needs no style sheet, script or font file."""

import math
from collections.abc import Iterable, Mapping, Sequence

from ea_dgl.results.charts.canvas import (
    LEFT,
    LETTER_WIDTH,
    RIGHT,
    Axis,
    Canvas,
    colour,
    shortened,
    stroke,
)

_MOST_MARKERS, _MOST_POINTS = 25, 200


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
    xs = [x for points in lines.values() for x, _ in points]
    ys = [y for points in lines.values() for _, y in points]
    canvas = Canvas(title, list(lines), x_label, y_label, y_range or ys)
    across = Axis.logarithmic(xs) if log_x else Axis.linear(xs, LEFT, RIGHT)
    for x, label in across.labels():
        canvas.x_tick(x, label)
    for position, (name, points) in enumerate(lines.items()):
        placed = [(across.place(x), canvas.up.place(y)) for x, y in points]
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in placed)
        canvas.add("polyline", tip=name, points=path, fill="none", **stroke(position))
        if len(points) <= _MOST_MARKERS:
            for (x, y), (at_x, at_y) in zip(points, placed, strict=True):
                tip = f"{name}: {_number(y)} at {_number(x)}"
                canvas.add("circle", tip=tip, cx=at_x, cy=at_y, r=2.5, fill=colour(position))
    return canvas.svg()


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
    NaN draws no bar."""
    slot = (RIGHT - LEFT) / max(len(labels), 1)
    width = 0.8 * slot / (1 if stacked else max(len(series), 1))
    bars, tops = [], [0.0] * len(labels)
    for position, (name, values) in enumerate(series.items()):
        for column, (label, value) in enumerate(zip(labels, values, strict=True)):
            if math.isfinite(value):
                base = tops[column] if stacked else 0
                tops[column] = base + value
                x = LEFT + (column + 0.1) * slot + (0 if stacked else position * width)
                bars.append((position, f"{name}, {label}: {_number(value)}", x, base, base + value))
    heights = [0, *(top for *_, top in bars)]
    canvas = Canvas(title, list(series), x_label, y_label, y_range or heights)
    every = math.ceil(5 * LETTER_WIDTH / slot)
    for column in range(0, len(labels), every):
        label = shortened(labels[column], every * slot + LETTER_WIDTH)
        canvas.x_tick(LEFT + (column + 0.5) * slot, label)
    for position, tip, x, *ends in bars:
        top, bottom = sorted(map(canvas.up.place, ends))
        size = {"width": width, "height": bottom - top}
        canvas.add("rect", tip=tip, x=x, y=top, fill=colour(position), **size)
    for column, total in enumerate(tops if stacked and every == 1 else []):
        x, y = LEFT + (column + 0.5) * slot, canvas.up.place(total) - 4
        canvas.write(_number(total), x, y, text_anchor="middle")
    return canvas.svg()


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


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
