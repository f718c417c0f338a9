"""How every chart looks, and how it becomes an SVG without scripts that is the same each time."""

import math
from hashlib import sha256
from typing import Any

from lxml import etree
from pygal.colors import darken, lighten
from pygal.style import Style

from ea_dgl.results.wording import visible

# Okabe and Ito's colours, which stay apart under colour blindness. Later series get other shades
# of them.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_SHADES = (*COLOURS, *(lighten(c, 25) for c in COLOURS), *(darken(c, 15) for c in COLOURS))
_DASHES = ("none", "7 7", "2 4")
_WIDTH, _HEIGHT, _LEGEND_ROW_HEIGHT = 480, 280, 18
LETTERS_ACROSS = 56
"""About so many letters fit side by side under the plot."""


def options(title: str, names: list[str], x_label: str, y_label: str) -> dict[str, Any]:
    """pygal's settings for a chart with these series."""
    has_legend = [name.lower() for name in names] not in ([], [title.lower()])
    longest = max((len(visible(name)) for name in names), default=0)
    columns = max(min(LETTERS_ACROSS // (longest + 4), len(names)), 1)
    rows = has_legend * math.ceil(len(names) / columns)
    style = Style(
        colors=_SHADES,
        background="#ffffff",
        plot_background="#ffffff",
        foreground="#596475",
        foreground_strong="#1c2430",
        foreground_subtle="#e3e7ed",
        opacity=1,
        stroke_opacity=1,
        stroke_width="inherit",
        font_family="system-ui, sans-serif",
        title_font_size=13,
        label_font_size=11,
        major_label_font_size=11,
        legend_font_size=12,
        value_font_size=11,
        no_data_font_size=14,
        guide_stroke_dasharray="none",
        major_guide_stroke_dasharray="none",
        guide_stroke_color="#e3e7ed",
        major_guide_stroke_color="#e3e7ed",
    )
    return {
        "title": visible(title),
        "x_title": visible(x_label),
        "y_title": visible(y_label),
        "style": style,
        "width": _WIDTH,
        "height": _HEIGHT + rows * _LEGEND_ROW_HEIGHT,
        "explicit_size": True,
        "margin": 12,
        "margin_right": 24,
        # pygal makes room only for the full rows of a legend.
        "margin_bottom": 16 + _LEGEND_ROW_HEIGHT * bool(len(names) % columns),
        "max_scale": 6,
        "show_legend": has_legend,
        "legend_at_bottom": True,
        "legend_at_bottom_columns": columns,
        "truncate_legend": LETTERS_ACROSS,
        "js": [],
    }


def stroke(position: int) -> dict[str, object]:
    """A line shows through the gaps of those that are drawn over it."""
    return {"width": 2, "dasharray": _DASHES[position % len(_DASHES)]}


def to_svg(chart: Any) -> str:
    """Without pygal's script, the notes that only it reads, the date and the random id."""
    chart.uuid = "pending"
    root = chart.render_tree()
    etree.strip_elements(root, "{*}script", "{*}desc", etree.Comment)
    root.set("role", "img")
    root.find("{*}title").text = chart.config.title or "Chart"
    # Several charts stand in one page: ids would repeat, and a class keeps their styles apart.
    etree.strip_attributes(root, "id")
    root.set("class", f"chart-{sha256(etree.tostring(root)).hexdigest()[:8]}")
    sheet = root.find(".//{*}style")
    sheet.text = sheet.text.replace("#chart-pending", f".{root.get('class')}")
    return etree.tostring(root, encoding="unicode")
