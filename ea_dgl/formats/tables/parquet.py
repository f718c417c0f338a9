"""A Parquet file, which is also how a data frame arrives."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from ea_dgl.common.memory import require_memory
from ea_dgl.formats.content import MAX_EXPANSION, MIB, PARQUET, check_size, first_bytes
from ea_dgl.formats.input_files import InputFile
from ea_dgl.formats.streams import scratch
from ea_dgl.formats.streams.batches import WORK
from ea_dgl.formats.tables.table import LINE, Table, stacked
from ea_dgl.formats.tables.typed import PREVIEW_ROWS, typed_table

_FEW_VALUES = 2**28
_LITTLE_TEXT = 2048 * MIB
"""A repeated value takes no room in the file. Up to these sizes, any file may repeat them."""


def is_parquet(path: Path) -> bool:
    if not first_bytes(path).startswith(PARQUET):
        return False
    with path.open("rb") as file:
        file.seek(-len(PARQUET), os.SEEK_END)
        return file.read() == PARQUET


def read_parquet(content: bytes | None, file: InputFile) -> Table:
    """`content` is that of a packed file."""
    parts = [
        typed_table(frame.drop("^__index_level_[0-9]+__$"), file, "Parquet")
        for frame in _readable(_frames(content, file), file)
    ]
    return replace(parts[0], batches=stacked([part.batches for part in parts]))


def _readable(frames: Iterator[pl.DataFrame], file: InputFile) -> Iterator[pl.DataFrame]:
    try:
        yield from frames
    except (pa.ArrowException, OSError, pl.exceptions.PolarsError) as error:
        raise file.fault(f"not a Parquet file that can be read ({error}).") from None


def _frames(content: bytes | None, file: InputFile) -> Iterator[pl.DataFrame]:
    source = pa.BufferReader(content) if content else file.path
    opened = pq.ParquetFile(source, buffer_size=MIB, pre_buffer=False)
    if file.preview:
        first = next(opened.iter_batches(PREVIEW_ROWS), None)
        yield pl.DataFrame(opened.schema_arrow.empty_table() if first is None else first)
        return
    packed, height, text = file.path.stat().st_size, opened.metadata.num_rows, 0
    size = _checked_size(opened.metadata, packed, file)
    step = max(1, height * scratch.working_size() // (2 * size + 1))
    rows = pl.scan_parquet(content or file.path, glob=False, hive_partitioning=False)
    for start in range(0, max(1, height), step):
        require_memory(WORK * min(size, scratch.working_size()))
        frame = rows.slice(start, step).collect()
        texts = (column for column in frame if column.dtype == pl.String)
        text += sum(int(column.str.len_bytes().cast(pl.Int64).sum()) for column in texts)
        if text > _LITTLE_TEXT:
            check_size(text, packed, file.path)
        yield frame.with_row_index(LINE, start + 1)


def _checked_size(metadata: pq.FileMetaData, packed: int, file: InputFile) -> int:
    """About the bytes that its values take in memory."""
    groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
    size: int = sum(group.total_byte_size for group in groups)
    check_size(size, packed, file.path)
    values: int = sum(own.column(at).num_values for own in groups for at in range(own.num_columns))
    if values > (most := max(_FEW_VALUES, MAX_EXPANSION * packed // 8)):
        raise file.fault(f"holds more than the limit of {most:,} values for a file of its size.")
    return size + 16 * values
