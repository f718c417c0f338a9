import math
import re
from xml.etree.ElementTree import fromstring

import pytest

from ea_dgl.results.charts.plots import bar_chart, line_chart, training_charts


def elements(svg, tag):
    return fromstring(svg).findall(f".//{{*}}{tag}")


def texts(svg):
    return [element.text for element in elements(svg, "text")]


def points(svg):
    """Those of the first line."""
    paths = [path for path in elements(svg, "path") if "nofill" in path.get("class")]
    numbers = [float(n) for path in paths[:1] for n in re.findall(r"[-\d.]+", path.get("d"))]
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def markers(svg):
    return [(float(dot.get("cx")), float(dot.get("cy"))) for dot in elements(svg, "circle")]


def bars(svg):
    found = fromstring(svg).findall(".//{*}g[@class='bar']/{*}rect")
    return [{key: float(bar.get(key)) for key in ("x", "y", "height")} for bar in found]


def test_points_stand_in_proportion_and_larger_is_higher():
    svg = line_chart({"a": [(0, 0), (1, 0.5), (4, 1)], "b": [(0, 1)]}, x_label="k", y_label="hits")
    (x0, y0), (x1, y1), (x2, y2) = points(svg)
    assert (x1 - x0) / (x2 - x0) == pytest.approx(0.25, abs=0.001)
    assert y0 > y1
    assert y0 - y1 == pytest.approx(y1 - y2)
    assert {"a", "b", "k", "hits", "0.2", "4"} <= set(texts(svg))


def test_a_log_axis_spaces_powers_evenly():
    svg = line_chart({"a": [(0, 1), (0.001, 1), (0.01, 2), (0.1, 3)]}, log_x=True)
    first, second, third = (x for x, _ in points(svg))
    assert second - first == pytest.approx(third - second)


def test_bars_stand_side_by_side_or_stacked():
    series = {"a": [1, math.nan], "b": [3, 2]}
    one, three, _ = bars(bar_chart(["x", "y"], series))
    assert three["height"] == pytest.approx(3 * one["height"])
    assert three["x"] > one["x"]
    stacked = bar_chart(["x", "y"], {"a": [1.25, math.nan], "b": [3, 2.5]}, stacked=True)
    one, three, _ = (bar for bar in bars(stacked) if bar["height"])
    assert {"4.25", "2.5"} <= set(texts(stacked))
    assert "1.25" not in texts(stacked)
    assert (three["x"], three["y"] + three["height"]) == pytest.approx((one["x"], one["y"]))


def test_a_long_history_is_thinned_and_keeps_its_end():
    history = [{"step": step, "loss": step} for step in range(1001)]
    history[0] |= {"seen_once": 1, "validation_hits@1": 0.1}
    history[500] |= {"validation_hits@1": 0.2}
    charts = training_charts(history)
    assert list(charts) == ["Loss", "Validation hits@1"]
    drawn = points(charts["Loss"])
    assert len(drawn) <= 201
    assert (
        drawn[-1]
        == points(line_chart({"Loss": [(0, 0), (1000, 1000)]}, title="Loss", x_label="step"))[-1]
    )


def test_whole_numbers_get_whole_ticks():
    svg = line_chart({"a": [(8, 100), (11, 900)]})
    assert {"8", "9", "10", "11"} <= set(texts(svg))


def test_a_chart_never_varies_and_its_styles_reach_no_other():
    first, again, other = (line_chart({"a": [(0, 0), (1, top)]}) for top in (1, 1, 2))
    assert first == again
    assert "<!--" not in first
    assert "href" not in first
    own = fromstring(first).get("class")
    assert own != fromstring(other).get("class")
    selectors = re.findall(r"([^{}]+){", elements(first, "style")[0].text)
    assert selectors
    assert all(each.strip().startswith(f".{own}") for each in ",".join(selectors).split(","))


def test_text_stays_text():
    name = "<script>&\x1b\uffff"
    for svg in (
        line_chart({name: [(0, 0)], "b": []}, title=name, x_label=name, y_label=name),
        bar_chart([name], {name: [1], "b": [2]}, title=name, y_label=name),
    ):
        assert "<script" not in svg
        assert texts(svg).count(r"<script>&\x1b\uffff") == 4


@pytest.mark.parametrize(
    "values",
    [
        [],
        [0],
        [5, 5],
        [0.3, 0.1 + 0.2],
        [1, 1 + 2e-16],
        [-2],
        [math.nan, 1],
        [math.inf],
        [1e-12, 3e-12],
        [-1e12, 1e12],
    ],
)
def test_awkward_values_stay_inside_the_picture(values):
    line = line_chart({"a": list(enumerate(values))})
    bar = bar_chart([str(value) for value in values], {"a": values})
    drawn = markers(line)
    assert len(drawn) == len(bars(bar)) == sum(map(math.isfinite, values))
    assert all(0 <= x < 480 and 0 <= y < 260 for x, y in drawn)


def test_a_small_part_of_a_stack_can_be_seen():
    _, wrong = bars(bar_chart(["x"], {"correct": [100_000], "wrong": [1]}, stacked=True))
    assert wrong["height"] > 2


def test_equal_lines_show_through_each_other():
    svg = line_chart(dict.fromkeys("abc", ((0, 0), (1, 1))))
    assert len(set(re.findall(r"stroke-dasharray:([^;}]+)", svg)) - {"none"}) >= 2
