"""A Parquet file, which is also how a data frame arrives, with every column as text."""

import io
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from ea_dgl.common.errors import InputError
from ea_dgl.formats.content import MAX_BYTES, MIB, check_size

MAX_VALUES = MAX_BYTES // 8


def read_parquet(content: bytes, path: Path) -> pl.DataFrame:
    try:
        metadata = pq.read_metadata(pa.BufferReader(content))
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        check_size(sum(group.total_byte_size for group in groups), len(content), path)
        # Repeated values take no room in the file, even unpacked.
        if metadata.num_rows * metadata.num_columns > MAX_VALUES:
            raise InputError(f"holds more than the limit of {MAX_VALUES:,} values.", path)
        table = pl.read_parquet(io.BytesIO(content))
    except (pa.ArrowException, OSError, pl.exceptions.PolarsError) as error:
        raise InputError(f"not a Parquet file that can be read ({error}).", path) from None
    texts = (column for column in table if column.dtype == pl.String)
    if sum(column.str.len_bytes().cast(pl.Int64).sum() for column in texts) > MAX_BYTES:
        raise InputError(f"holds more text than the limit of {MAX_BYTES // MIB:,} MiB.", path)
    return table.drop("^__index_level_[0-9]+__$")


def as_text(table: pl.DataFrame, path: Path) -> pl.DataFrame:
    """A list becomes a row for each of its items, and a missing value an empty cell."""
    for name in table.columns:
        while isinstance(table.schema[name], pl.List | pl.Array):
            table = table.explode(name, empty_as_null=True)
    try:
        return table.with_columns(_text(column).fill_null("") for column in table.drop("line"))
    except pl.exceptions.PolarsError as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"a column cannot be read as text ({reason}).", path) from None


def _text(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        # pandas turns a column of whole numbers into floats once one is missing.
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype == pl.Datetime:
        return column.dt.to_string("iso:strict").str.replace(r"(T00:00:00)?\.0+$", "")
    if column.dtype == pl.Duration:
        return column.dt.to_string("iso")
    if column.dtype == pl.Struct:
        return column.struct.json_encode().set(column.is_null(), None)
    return column.cast(pl.String)
