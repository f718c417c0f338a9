"""Markdown for Prefect's UI, in which users' text stays text.

Escaped Markdown would still turn addresses into links. Nothing inside an HTML block is read as
Markdown, so tables and lists are HTML, on one line each.
"""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape


def heading(text: str) -> str:
    return f"<h3>{_text(text)}</h3>"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    head = f"<tr>{_each('th', header)}</tr>"
    body = "".join(f"<tr>{_each('td', row)}</tr>" for row in rows)
    return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"


def bullets(items: Iterable[str]) -> str:
    return f"<ul>{_each('li', items)}</ul>"


def image(svg: str, title: str) -> str:
    data = b64encode(svg.encode()).decode()
    return f'<p><img alt="{_text(title)}" src="data:image/svg+xml;base64,{data}"></p>'


def _each(tag: str, values: Iterable[object]) -> str:
    return "".join(f"<{tag}>{_text(value)}</{tag}>" for value in values)


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, int):
        return f"{value:,}"
    return escape(" ".join(str("" if value is None else value).split()))
