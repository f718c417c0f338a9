"""Text with separators to rows of cells.

Polars' CSV reader names no line in its errors, cannot tell a short row from an empty cell, and
takes the quote in `"Heroes" (album)` for syntax. Here a quote is syntax only around a whole cell.
"""

from pathlib import Path

import polars as pl

from ea_dgl.formats.content import check_line_lengths, numbered_lines

_SEPARATORS = ("\t", ";", ",", "|")
"""In a tie the earlier wins: commas are likelier than semicolons inside a value."""
_SAMPLE = 2**15


def delimited_rows(text: str, width: int, path: Path) -> pl.DataFrame:
    """`line` and `cells`. Rows are expected to have `width` cells or more."""
    check_line_lengths(text, path)
    sample = text[: text.find("\n", _SAMPLE) + 1 or None]
    return _split(text, max(_SEPARATORS, key=lambda separator: _fit(sample, separator, width)))


def _fit(sample: str, separator: str, width: int) -> tuple[int, int]:
    """How many rows have the commonest sufficient width, and how many are split at all."""
    if separator not in sample:
        return 0, 0
    cells = _split(sample, separator)["cells"]
    filled = cells.list.eval(pl.element().str.strip_chars() != "").list.sum()
    widths = cells.filter(filled > 1).list.len()
    counts = widths.filter(widths >= width).unique_counts()
    return max(counts, default=0), len(widths)


def _split(text: str, separator: str) -> pl.DataFrame:
    plain = pl.col("text").str.split(separator)
    if '"' not in text:
        return numbered_lines(text).select("line", cells=plain)
    between = f"[{separator}]"
    quoted = r'"(?:[^"]|"")*"'
    if separator == "\t":
        # Most TSV is unquoted: two stray quotes must not swallow the rows between them.
        quoted = r'"(?:[^"\t]|"")*"|"(?:[^"\n]|"")*"'
    cell = rf"(?: *(?:{quoted}) *|[^{separator}\n]*)"
    records = _records(text, cell, between)
    has_quote = pl.col("text").str.contains('"', literal=True)
    found = (pl.col("text") + separator).str.extract_all(cell + between)
    content = pl.element().str.head(-1).str.strip_chars()
    unquoted = content.str.slice(1).str.head(-1).str.replace_all('""', '"', literal=True)
    cells = pl.when(content.str.contains(f"^(?:{quoted})$")).then(unquoted).otherwise(content)
    parts = [
        records.filter(~has_quote).select("line", cells=plain),
        records.filter(has_quote).select("line", cells=found.list.eval(cells)),
    ]
    return pl.concat(parts).sort("line")


def _records(text: str, cell: str, between: str) -> pl.DataFrame:
    """Like lines, but a quoted cell may hold line breaks."""
    # Lazily, so that a quoted cell at the end is not first tried as plain cells.
    record = rf"{cell}(?:\n|(?:{between}{cell})+?\n)"
    records = pl.Series("text", [text]).str.extract_all(record).explode().to_frame()
    breaks = pl.col("text").str.count_matches("\n", literal=True)
    return records.select(line=breaks.cum_sum() - breaks + 1, text=pl.col("text").str.head(-1))
