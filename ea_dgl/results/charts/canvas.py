"""What every chart is drawn on: its axes, legend and colours, as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, tostring

from ea_dgl.results.wording import visible

# Okabe and Ito's colours, which stay apart under colour blindness. Dashes tell later series apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_DASHES = ("none", "6 3", "2 3")
_WIDTH, _PLOT_HEIGHT, LEFT, RIGHT = 480, 180, 66, 462
_LINE_HEIGHT, LETTER_WIDTH = 18, 7
_UNITS = ((1e9, "G"), (1e6, "M"), (1e3, "k"))
_INK, _FAINT_INK, _GRID = "#1c2430", "#596475", "#e3e7ed"


@dataclass(frozen=True)
class Axis:
    """Runs from its first tick, at the pixel `start`, to its last, at `end`."""

    ticks: list[float]
    start: float
    end: float
    log: bool = False

    @classmethod
    def linear(cls, values: Sequence[float], start: float, end: float) -> "Axis":
        low, high = min(values, default=0), max(values, default=1)
        if math.isclose(low, high):
            low, high = min(low, 0), max(high, 0) if high else 1
        rough = (high - low) / 6
        if all(float(value).is_integer() for value in values) and high - low > 1:
            rough = max(rough, 1)
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        return cls([step * count for count in range(first, last + 1)], start, end)

    @classmethod
    def logarithmic(cls, values: Sequence[float]) -> "Axis":
        first = math.floor(math.log10(min(values, default=1)))
        last = max(math.ceil(math.log10(max(values, default=1))), first + 1)
        step = math.ceil((last - first) / 6)
        return cls([10.0**power for power in range(first, last + step, step)], LEFT, RIGHT, True)

    def labels(self) -> list[tuple[float, str]]:
        """Each tick's place and text, all in one unit."""
        largest = 0 if self.log else max(map(abs, self.ticks))
        size, unit = next((pair for pair in _UNITS if largest >= 100 * pair[0]), (1, ""))
        return [(self.place(at), f"{at / size:,.6g}{unit if at else ''}") for at in self.ticks]

    def place(self, value: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        value = min(max(value, low), high)
        share = math.log(value / low, high / low) if self.log else (value - low) / (high - low)
        return self.start + share * (self.end - self.start)


class Canvas:
    """What both kinds of chart have: title, legend, the y axis and the axis labels."""

    def __init__(
        self, title: str, names: list[str], x_label: str, y_label: str, ys: Sequence[float]
    ) -> None:
        self._root = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img")
        SubElement(self._root, "title").text = visible(title or ", ".join(names))
        self.add("rect", width="100%", height="100%", fill="#ffffff")
        if title:
            heading = shortened(title, (_WIDTH - 8) * 0.9)
            self.write(heading, 8, _LINE_HEIGHT, fill=_INK, font_size=14, font_weight=600)
        if [name.lower() for name in names] == [title.lower()]:
            names = []
        top = self._legend(names, _LINE_HEIGHT * (2 if title else 1) + 2) + 20
        self._bottom = top + _PLOT_HEIGHT
        self.up = Axis.linear(ys, self._bottom, top)
        for y, label in self.up.labels():
            self.add("line", x1=LEFT, x2=RIGHT, y1=y, y2=y, stroke=_GRID)
            self.write(label, LEFT - 6, y + 4, text_anchor="end")
        self.add("line", x1=LEFT, x2=RIGHT, y1=self._bottom, y2=self._bottom, stroke=_FAINT_INK)
        self.write(x_label, (LEFT + RIGHT) / 2, self._bottom + 36, text_anchor="middle")
        middle = top + _PLOT_HEIGHT / 2
        self.write(y_label, -middle, 12, text_anchor="middle", transform="rotate(-90)")

    def add(self, tag: str, *, tip: str = "", **attributes: object) -> Element:
        spelt = {
            name.replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else str(value)
            for name, value in attributes.items()
        }
        element = SubElement(self._root, tag, spelt)
        if tip:
            SubElement(element, "title").text = visible(tip)
        return element

    def x_tick(self, x: float, label: str) -> None:
        self.add("line", x1=x, x2=x, y1=self._bottom, y2=self._bottom + 4, stroke=_FAINT_INK)
        self.write(label, x, self._bottom + 18, text_anchor="middle")

    def svg(self) -> str:
        height = self._bottom + 44
        self._root.attrib |= {
            "viewBox": f"0 0 {_WIDTH} {height}",
            "width": str(_WIDTH),
            "height": str(height),
            "font-family": "system-ui, sans-serif",
            "font-size": "12",
        }
        return tostring(self._root, encoding="unicode")

    def write(self, text: str, x: float, y: float, **style: object) -> None:
        if text:
            style.setdefault("fill", _FAINT_INK)
            self.add("text", tip="", x=x, y=y, **style).text = visible(text)

    def _legend(self, names: list[str], y: int) -> int:
        """Draws it in as many rows as it takes, and says where the last one stands."""
        x = LEFT
        for position, name in enumerate(names):
            label = shortened(name, _WIDTH - LEFT - 34)
            width = 34 + LETTER_WIDTH * len(label)
            if x > LEFT and x + width > _WIDTH:
                x, y = LEFT, y + _LINE_HEIGHT
            key = stroke(position) | {"stroke_width": "4"}
            self.add("line", x1=x, x2=x + 16, y1=y - 4, y2=y - 4, **key)
            self.write(label, x + 21, y)
            x += width
        return y


def colour(position: int) -> str:
    return COLOURS[position % len(COLOURS)]


def stroke(position: int) -> dict[str, str]:
    dashes = _DASHES[position // len(COLOURS) % len(_DASHES)]
    return {"stroke": colour(position), "stroke_width": "2", "stroke_dasharray": dashes}


def shortened(text: str, pixels: float) -> str:
    return visible(text, int(pixels / LETTER_WIDTH))
