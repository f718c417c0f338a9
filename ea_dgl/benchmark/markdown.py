"""The benchmark's pages as Markdown files: `leaderboard.md` and `analyses.md`."""

from collections.abc import Iterable, Sequence

from ea_dgl.benchmark.pages import Markup, analyses_page, leaderboard_page
from ea_dgl.benchmark.plots import Plot
from ea_dgl.benchmark.results import Results
from ea_dgl.benchmark.sections import Section


def leaderboard_markdown(results: Results, plots: Sequence[Plot]) -> str:
    return _document("Leaderboard", leaderboard_page(results, plots, _FileMarkup()))


def analyses_markdown(sections: Sequence[Section]) -> str:
    return _document("Analyses", analyses_page(sections, _FileMarkup()))


def _document(title: str, blocks: Iterable[str]) -> str:
    return "\n\n".join([f"# {title}", *blocks]) + "\n"


class _FileMarkup(Markup):
    def heading(self, text: str, *, from_user: bool = False) -> str:
        return f"## {_code(text) if from_user else text}"

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]], names: int) -> str:
        rule = ["---"] * names + ["--:"] * (len(header) - names)
        body = ([*map(_code, row[:names]), *row[names:]] for row in rows)
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))

    def image(self, plot: Plot) -> str:
        # Not the title, which may hold users' text.
        return f"![A chart]({plot.file_name})"

    def bullets(self, items: Sequence[str]) -> str:
        return "\n".join(f"- {_code(item)}" for item in items)


def _code(text: str) -> str:
    """Only in a code span does no renderer make a link or a tag of it."""
    safe = (c if c.isprintable() and c != "|" else f"\\x{ord(c):02x}" for c in text)
    return f"`{''.join(safe).replace('`', chr(39))}`"
