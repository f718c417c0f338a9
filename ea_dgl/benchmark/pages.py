"""What the leaderboard page and the analyses page hold, in the output folder and in Prefect."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from ea_dgl.benchmark.display import LEGEND, boards
from ea_dgl.benchmark.plots import Plot
from ea_dgl.benchmark.results import Results
from ea_dgl.benchmark.sections import ANALYSES_LEGEND, Section


class Markup(ABC):
    """Writes the blocks of a page, so that users' text stays text."""

    @abstractmethod
    def heading(self, text: str, *, from_user: bool = False) -> str: ...

    @abstractmethod
    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]], names: int) -> str:
        """The first `names` columns hold users' text, and the others hold figures."""

    @abstractmethod
    def image(self, plot: Plot) -> str: ...

    @abstractmethod
    def bullets(self, items: Sequence[str]) -> str:
        """The items hold users' text."""


def leaderboard_page(results: Results, plots: Sequence[Plot], markup: Markup) -> Iterator[str]:
    yield LEGEND
    for board in boards(results):
        yield markup.heading(board.dataset, from_user=True)
        yield markup.table(board.header, board.rows, names=1)
    yield from map(markup.image, plots)
    for title, items in results.remarks.items():
        yield markup.heading(title)
        yield markup.bullets(items)


def analyses_page(sections: Sequence[Section], markup: Markup) -> Iterator[str]:
    yield ANALYSES_LEGEND
    for section in sections:
        rows = [list(map(_cell, row)) for row in section.table.rows()]
        names = sum(not dtype.is_float() for dtype in section.table.dtypes)
        yield markup.heading(section.title)
        yield section.note
        yield markup.table(section.table.columns, rows, names)
        yield from map(markup.image, section.plots)


def _cell(value: str | float | None) -> str:
    return value if isinstance(value, str) else "" if value is None else f"{value:.3f}"
