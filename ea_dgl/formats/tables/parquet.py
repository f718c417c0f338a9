"""A Parquet file, which is also how a data frame arrives."""

import io

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from ea_dgl.formats.content import MAX_BYTES, MAX_VALUES, MIB, check_size
from ea_dgl.formats.input_files import InputFile
from ea_dgl.formats.tables.typed import PREVIEW_ROWS


def read_parquet(content: bytes | None, file: InputFile) -> pl.DataFrame:
    """Without `content`, only the first rows are read, from the file itself."""
    try:
        if content is None:
            batches = pq.ParquetFile(file.path, buffer_size=MIB, pre_buffer=False)
            first = next(batches.iter_batches(PREVIEW_ROWS), None)
            table = pl.DataFrame(batches.schema_arrow.empty_table() if first is None else first)
        else:
            _check_limits(content, file)
            table = pl.read_parquet(io.BytesIO(content))
    except (pa.ArrowException, OSError, pl.exceptions.PolarsError) as error:
        raise file.fault(f"not a Parquet file that can be read ({error}).") from None
    texts = (column for column in table if column.dtype == pl.String)
    if sum(column.str.len_bytes().cast(pl.Int64).sum() for column in texts) > MAX_BYTES:
        raise file.fault(f"holds more text than the limit of {MAX_BYTES // MIB:,} MiB.")
    return table.drop("^__index_level_[0-9]+__$")


def _check_limits(content: bytes, file: InputFile) -> None:
    metadata = pq.read_metadata(pa.BufferReader(content))
    groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
    check_size(sum(group.total_byte_size for group in groups), len(content), file.path)
    values = (group.column(at).num_values for group in groups for at in range(group.num_columns))
    if sum(values) > MAX_VALUES:
        raise file.fault(f"holds more than the limit of {MAX_VALUES:,} values.")
