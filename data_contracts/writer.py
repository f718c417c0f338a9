"""Stores a table that comes in batches, and may be larger than memory."""

from pathlib import Path
from typing import Self

import polars as pl
import pyarrow.parquet as pq

from ea_dgl.data_contracts.contract import STAMP, Contract

_ROW_GROUP = 2**17


class TableWriter:
    """Equal tables give equal bytes, however they are cut into batches.

    Each batch is checked with the row before it, so a key is checked within that much.
    """

    def __init__(self, contract: type[Contract], folder: Path) -> None:
        self.height = 0
        self._contract = contract
        self._last: pl.DataFrame = contract.create_empty()
        self._waiting: pl.DataFrame = self._last
        self._file = pq.ParquetWriter(
            contract.path(folder),
            self._last.to_arrow().schema,
            compression="zstd",
            use_dictionary=False,
            store_schema=False,
        )
        self._file.add_key_value_metadata({STAMP: contract.stamp()})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with self._file:
            if kind is None and len(self._waiting):
                self._store(self._waiting)

    def write(self, rows: pl.DataFrame) -> None:
        rows = self._contract.cast(rows)
        start = self.height - len(self._last)
        self._contract.validate(self._contract.as_first_rows(pl.concat([self._last, rows]), start))
        self.height += len(rows)
        self._last = rows[-1:] if len(rows) else self._last
        self._waiting = pl.concat([self._waiting, rows])
        while len(self._waiting) >= _ROW_GROUP:
            self._store(self._waiting[:_ROW_GROUP])
            self._waiting = self._waiting[_ROW_GROUP:]

    def _store(self, group: pl.DataFrame) -> None:
        self._file.write_table(group.rechunk().to_arrow())
