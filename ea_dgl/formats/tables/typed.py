"""A frame with typed and nested columns, to a table of text."""

import re
from collections.abc import Iterator

import polars as pl

from ea_dgl.formats.input_files import InputFile
from ea_dgl.formats.streams.batches import Batches
from ea_dgl.formats.tables.headings import VALUES, among
from ea_dgl.formats.tables.table import LINE, Table, distinct_headings, trimmed, unnamed

PREVIEW_ROWS = 2000
_AUTOMATIC = re.compile(r"(?:column_?|_c|f)?[0-9]+")
"""What libraries call the columns of a frame that was given no names."""


def typed_table(
    frame: pl.DataFrame, file: InputFile, form: str, name: str = "", named_columns: bool = False
) -> Table:
    """Rows are numbered from 1, unless the frame has `LINE`."""
    if LINE not in frame.columns:
        frame = frame.with_row_index(LINE, 1)
    try:
        parts = [part for own in frame if own.name != LINE for part in _flat(own, own.name)]
    except pl.exceptions.PolarsError as error:
        reason = str(error).partition("\n")[0]
        raise file.fault(f"a column cannot be read as text ({reason}).") from None
    headings = distinct_headings([heading for heading, _ in parts])
    has_header = named_columns or not all(map(_AUTOMATIC.fullmatch, headings))
    if not has_header:
        headings = [unnamed(place) for place, _ in enumerate(headings, 1)]
    columns = {heading: part for heading, (_, part) in zip(headings, parts, strict=True)}
    rows = pl.DataFrame(columns | {LINE: frame[LINE]})
    if parts:
        rows = rows.filter(pl.any_horizontal(pl.col(headings).is_not_null()))
    return Table(Batches.of(rows), file, form, has_header, name=name)


def _flat(column: pl.Series, heading: str) -> Iterator[tuple[str, pl.Series]]:
    """A struct gives a column for each field. Lists at any depth become one list in a row."""
    column = column.alias("value")
    if column.dtype == pl.Struct and among([heading], VALUES):
        yield heading, column.struct.json_encode().set(column.is_null(), None)
    elif column.dtype == pl.Struct:
        for part in column.struct.unnest():
            yield from _flat(part, f"{heading}.{part.name}")
    elif isinstance(column.dtype, pl.List | pl.Array):
        items = column.to_frame().with_row_index("row").explode("value", empty_as_null=True)
        for name, part in _flat(items["value"], heading):
            values = items.with_columns(value=part)
            if part.dtype == pl.List:
                values = values.explode("value", empty_as_null=True)
            lists = values.group_by("row", maintain_order=True).agg(pl.col("value").drop_nulls())
            yield name, lists["value"]
    else:
        yield heading, _text(column).to_frame().select(trimmed(pl.col("value"))).to_series()


def _text(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        # pandas turns a column of whole numbers into floats once one is missing.
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype == pl.Datetime:
        return column.dt.to_string("iso:strict").str.replace(r"(T00:00:00)?\.0+$", "")
    if column.dtype == pl.Duration:
        return column.dt.to_string("iso")
    if column.dtype == pl.Binary:
        try:
            return column.cast(pl.String)
        except pl.exceptions.PolarsError:
            return column.bin.encode("hex")
    return column.cast(pl.String)
