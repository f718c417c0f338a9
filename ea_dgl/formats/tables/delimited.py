"""Text with separators to rows of cells.

Polars' CSV reader names no line in its errors, cannot tell a short row from an empty cell, and
takes the quote in `"Heroes" (album)` for syntax. Here a quote is syntax only around a whole cell.
That reader is quick, so it gets the blocks in which none of this can matter.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import polars as pl

from ea_dgl.formats.input_files import SEPARATOR_NAMES, InputFile
from ea_dgl.formats.text import MAX_LINE, Block, numbered_lines

_SEPARATORS = "\t;,|"
"""In a tie the earlier wins: commas are likelier than semicolons inside a value."""
_SAMPLE = 2**15
_WIDEST = 200
"""For more cells, the pattern of a regular row grows too large."""
_QUOTES = {None: '"', "double": '"', "single": "'", "none": ""}


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    backslash: bool = False
    """A quote within quotes may be written with a backslash, as well as doubled."""

    def __str__(self) -> str:
        name = SEPARATOR_NAMES.get(self.separator, repr(self.separator))
        quoting = {"'": ", single quotes", "": ", no quotes"}.get(self.quote, "")
        return f"{name}-separated{quoting}"

    @property
    def between(self) -> str:
        return rf"\x{{{ord(self.separator):x}}}"

    @property
    def quoted(self) -> str:
        def without(barred: str) -> str:
            mark = self.quote
            inner = rf"[^{mark}\\{barred}]|\\[^\n]" if self.backslash else f"[^{mark}{barred}]"
            return f"{mark}(?:{inner}|{mark}{mark})*{mark}"

        # Most TSV is unquoted: two stray quotes must not swallow the rows between them.
        return without(r"\t") + "|" + without(r"\n") if self.separator == "\t" else without("")

    @property
    def cell(self) -> str:
        padding = "" if self.separator == " " else " *"
        return rf"(?:{padding}(?:{self.quoted}){padding}|[^{self.between}\n]*)"


def delimited_rows(
    blocks: Iterator[Block], width: int, file: InputFile
) -> tuple[Iterator[pl.DataFrame], Dialect]:
    """Batches of `line` and `cells`. A separator that gives `width` cells or more is preferred."""
    text = next(blocks).text
    hint = re.match(r'"?sep=(.)"?[,;\t]*\n', text)
    if hint:
        text = "\n" + text[hint.end() :]
    start = re.match(r"(?:#[^\n]*\n|\n)*", text)
    # A long preamble of comments says nothing of the dialect.
    offset = start.end() if start and _SAMPLE // 8 < start.end() < len(text) else 0
    sample = text[offset : text.find("\n", offset + _SAMPLE) + 1 or None]
    given = file.options.separator or (hint and hint[1])
    dialects = [_quoting(sample, mark, file) for mark in given or _SEPARATORS]
    fits = {dialect: _fit(sample, dialect, width) for dialect in dialects}
    dialect = max(fits, key=fits.__getitem__)
    if not fits[dialect][0] and sample.count("\n") > 5:
        # One column, then: its values hold the separator that seemed to fit.
        dialect = min(reversed(fits), key=lambda own: (fits[own][-1], own.separator != ","))
    return _grids(chain([Block(1, text)], blocks), dialect, file), dialect


def _grids(blocks: Iterator[Block], dialect: Dialect, file: InputFile) -> Iterator[pl.DataFrame]:
    block: Block | None = next(blocks)
    while block:
        following = next(blocks, None)
        rows = _without_line_breaks(block, dialect)
        if rows is None:
            records = _records(block.text + f"{dialect.quote}\n" * bool(following), dialect)
            if following:
                # The quote that was added ends a cell that is still open, or else is a record.
                if len(rest := records["text"][-1][:-1]) > MAX_LINE:
                    records, rest = _records(block.text, dialect), ""
                else:
                    records = records[:-1]
                following = Block(following.line - rest.count("\n"), rest + following.text)
            rows = _cells(records.with_columns(pl.col("line") + block.line - 1), dialect)
            if not file.options.quote:
                _check_stray_quotes(rows, dialect, file)
        yield rows.select("line", "cells")
        block = following


def _quoting(sample: str, separator: str, file: InputFile) -> Dialect:
    dialect = Dialect(separator, _QUOTES[file.options.quote])
    if separator not in sample or not dialect.quote:
        return dialect
    if not file.options.quote and f"{separator}'" in sample:
        # Weka and some databases put single quotes around each cell that has a space.
        single = Dialect(separator, "'", backslash=True)
        cells = _raw_cells(_records(sample, single)["text"], single).explode()
        cells = cells.str.head(-1).str.strip_chars()
        is_quoted = cells.str.contains(f"^(?:{single.quoted})$")
        spaced = cells.str.contains(" ", literal=True)
        if is_quoted.sum() >= max(2, 4 * (spaced & ~is_quoted).sum(), len(cells) // 20):
            return single
    if f"\\{dialect.quote}" in sample:
        options = (dialect, replace(dialect, backslash=True))
        return max(options, key=lambda option: _wholly_quoted(sample, option))
    return dialect


def _wholly_quoted(sample: str, dialect: Dialect) -> int:
    cells = _raw_cells(_records(sample, dialect)["text"], dialect).explode().str.head(-1)
    return int(cells.str.contains(f"^ *(?:{dialect.quoted}) *$").sum())


def _fit(sample: str, dialect: Dialect, width: int) -> tuple[bool, float, bool, int]:
    """Rows of one width make a table. A header is among them, where values alone split evenly."""
    if dialect.separator not in sample:
        return False, 0, False, 0
    cells = _split(sample, dialect)["cells"]
    filled = cells.list.eval(pl.element().str.strip_chars() != "").list.sum()
    # A row may have one filled cell, as gold has for an entity without a partner.
    split = cells.filter((filled > 0) & (cells.list.len() > 1)).list.len()
    widths = cells.filter(filled > 1).list.len() if (filled > 1).any() else split
    if widths.is_empty():
        return False, 0, False, 0
    count, usual = max((count, size) for size, count in widths.value_counts().rows())
    rows = cells.filter((filled > 0) & ~cells.list.first().str.starts_with("#")).list.len()
    # Commas in `Smith, John` come with a space. Those between cells seldom do.
    is_prose = sample.count(f"{dialect.separator} ") > sample.count(dialect.separator) / 2
    splits_first = len(rows) > 0 and rows[0] == usual
    is_table = 2 * len(split) >= len(rows) and (splits_first or not is_prose or usual > 2)
    return is_table, count + splits_first / 2 - is_prose / 4, usual >= width, len(widths)


def _split(text: str, dialect: Dialect) -> pl.DataFrame:
    if dialect.quote and dialect.quote in text:
        return _cells(_records(text, dialect), dialect)
    return _unquoted(numbered_lines(Block(1, text)), dialect)


def _unquoted(lines: pl.DataFrame, dialect: Dialect) -> pl.DataFrame:
    return lines.with_columns(cells=pl.col("text").str.split(dialect.separator))


def _without_line_breaks(block: Block, dialect: Dialect) -> pl.DataFrame | None:
    """The rows of a block with no quotes, or with regular rows of one width. Else None."""
    lines, mark, separator = numbered_lines(block), dialect.quote, dialect.separator
    if not mark or mark not in block.text:
        return _unquoted(lines, dialect)
    width = len(_raw_cells(lines["text"][-1:], dialect)[0])
    if dialect.backslash or not (1 < width <= _WIDEST and separator in _SEPARATORS):
        return None
    cell = f"(?:{mark}(?:[^{mark}]|{mark}{mark})*{mark}|[^{mark}{dialect.between}]*)"
    row = pl.col("text").str.contains(f"^{cell}(?:{dialect.between}{cell}){{{width - 1}}}$")
    if not lines.select(row.all()).item():
        return None
    header = separator.join(map(str, range(width)))
    cells = pl.read_csv(
        f"{header}\n{block.text}".encode(),
        separator=separator,
        quote_char=mark,
        infer_schema=False,
        empty_string_is_null=False,
    )
    return cells.select(lines["line"], cells=pl.concat_arr(pl.all()).arr.to_list())


def _cells(records: pl.DataFrame, dialect: Dialect) -> pl.DataFrame:
    mark = dialect.quote
    has_quote = pl.col("text").str.contains(mark, literal=True)
    content = pl.element().str.head(-1).str.strip_chars()
    escapes = {2 * mark: mark} | ({f"\\{mark}": mark, "\\\\": "\\"} if dialect.backslash else {})
    unquoted = content.str.slice(1).str.head(-1).str.replace_many(escapes)
    is_quoted = content.str.contains(f"^(?:{dialect.quoted})$")
    cells = pl.when(is_quoted).then(unquoted).otherwise(content)
    quoted = records.filter(has_quote)
    parts = [
        _unquoted(records.filter(~has_quote), dialect),
        quoted.with_columns(cells=_raw_cells(quoted["text"], dialect).list.eval(cells)),
    ]
    return pl.concat(parts).sort("line")


def _raw_cells(records: pl.Series, dialect: Dialect) -> pl.Series:
    """Each with its quotes, and a separator at its end."""
    return (records + dialect.separator).str.extract_all(dialect.cell + dialect.between)


def _records(text: str, dialect: Dialect) -> pl.DataFrame:
    """Like lines, but a quoted cell may hold line breaks."""
    # Lazily, so that a quoted cell at the end is not first tried as plain cells.
    record = rf"{dialect.cell}(?:\n|(?:{dialect.between}{dialect.cell})+?\n)"
    records = pl.Series("text", [text]).str.extract_all(record).explode().to_frame()
    breaks = pl.col("text").str.count_matches("\n", literal=True)
    return records.select(line=breaks.cum_sum() - breaks + 1, text=pl.col("text").str.head(-1))


def _check_stray_quotes(rows: pl.DataFrame, dialect: Dialect, file: InputFile) -> None:
    """Two stray quotes make one cell of the rows between them, and each of those is whole."""
    long = rows.filter(pl.col("text").str.contains("\n", literal=True))
    if long.is_empty():
        return
    short = rows.head(1000).filter(~pl.col("text").str.contains("\n", literal=True))
    width = max((short if len(short) else long)["cells"].list.len().mode())
    text = pl.col("text")
    lines = long.select("line", text.str.split("\n")).explode("text").filter(text != "")
    is_whole = text.str.count_matches(dialect.separator, literal=True) == width - 1
    has_digit = text.str.contains(rf"^[^{dialect.between}]*[0-9]")
    verdicts = lines.group_by("line").agg(
        count=pl.len(), stray=(is_whole.mean() > 0.75) & (has_digit.n_unique() == 1)
    )
    strays = verdicts.filter("stray", pl.col("count") > 1).sort("line")
    if len(strays):
        line, count, _ = strays.row(0)
        raise file.fault(
            f"a quote opens here and closes on line {line + count - 1}, yet each of these lines "
            f"looks like a row. If the quotes are text, give {file.option('quote=none')}. "
            f"If this is one cell, give {file.option('quote=double')}.",
            line,
        )
