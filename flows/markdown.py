"""Markdown for Prefect's UI, in which users' text stays text.

Escaped Markdown would still turn addresses into links. Nothing inside an HTML block is read as
Markdown, so tables and lists are HTML, on one line each.
"""

import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape

# The longest word, in characters, that fits a table's cell and a line. The page is 580 px wide.
_CELL, _LINE = 26, 56


def heading(text: str) -> str:
    return f"<h3>{_html(text, _CELL)}</h3>"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A cell that is a tuple has one line for each part."""
    head = f"<tr>{_each('th', header, _CELL)}</tr>"
    body = "".join(f"<tr>{_each('td', row, _CELL)}</tr>" for row in rows)
    return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"


def bullets(items: Iterable[str]) -> str:
    return f"<ul>{_each('li', items, _LINE)}</ul>"


def image(svg: str, title: str) -> str:
    data = b64encode(svg.encode()).decode()
    return f'<p><img alt="{escape(_text(title))}" src="data:image/svg+xml;base64,{data}"></p>'


def _each(tag: str, values: Iterable[object], width: int) -> str:
    return "".join(f"<{tag}>{_html(value, width)}</{tag}>" for value in values)


def _html(value: object, width: int) -> str:
    """Breaks a long id or path into lines, after a separator if there is one.

    The UI strips styles and `<wbr>`, and a zero-width space would be copied unseen with the id.
    """
    if isinstance(value, tuple):
        return "<br>".join(_html(part, width) for part in value)

    def in_lines(word: re.Match[str]) -> str:
        lines = re.findall(rf".{{1,{width}}}$|.{{10,{width - 1}}}[/#_]|.{{{width}}}", word[0])
        return "\n".join(lines)

    # A browser breaks lines at spaces and hyphens, and within Chinese, Japanese and Korean.
    text = re.sub(rf"[^ \-\u2e80-\ud7ff]{{{width + 1},}}", in_lines, _text(value))
    return escape(text).replace("\n", "<br>")


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, int):
        return f"{value:,}"
    return " ".join(str("" if value is None else value).split())
