"""A table as a series of frames, each in memory or on disk."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import polars as pl

from ea_dgl.common.memory import require_memory
from ea_dgl.formats.streams import scratch
from ea_dgl.formats.streams.scratch import weight

type Change = Callable[[pl.LazyFrame], pl.LazyFrame]
WORK = 5
"""Working on some rows takes up to this many times their weight."""


@dataclass(frozen=True, eq=False)
class Batches:
    """There is at least one, and all have the same columns."""

    parts: tuple[pl.DataFrame | pl.LazyFrame, ...]

    @staticmethod
    def of(frames: pl.DataFrame | Iterable[pl.DataFrame]) -> "Batches":
        return Batches(tuple(map(_kept, [frames] if isinstance(frames, pl.DataFrame) else frames)))

    @staticmethod
    def chain(several: Iterable["Batches"]) -> "Batches":
        parts = [part for own in several for part in own.parts]
        filled = [part for part in parts if isinstance(part, pl.LazyFrame) or len(part)]
        return Batches(tuple(filled or parts[:1]))

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return map(_loaded, self.parts)

    @cached_property
    def schema(self) -> pl.Schema:
        return self.parts[0].collect_schema()

    @cached_property
    def heights(self) -> list[int]:
        return [
            len(part) if isinstance(part, pl.DataFrame) else part.select(pl.len()).collect().item()
            for part in self.parts
        ]

    @property
    def height(self) -> int:
        return sum(self.heights)

    def map(self, change: Change) -> "Batches":
        """`change` must treat each row by itself. It is applied whenever a batch is read."""
        if len(self.parts) == 1 and isinstance(self.parts[0], pl.DataFrame):
            return Batches((change(self.parts[0].lazy()).collect(),))
        return Batches(tuple(change(part.lazy()) for part in self.parts))

    def select(self, *columns: str | pl.Expr, **named: str | pl.Expr) -> "Batches":
        return self.map(lambda rows: rows.select(*columns, **named))

    def with_columns(self, *columns: pl.Expr, **named: pl.Expr) -> "Batches":
        if not (columns or named):
            return self
        return self.map(lambda rows: rows.with_columns(*columns, **named))

    def filter(self, condition: pl.Expr) -> "Batches":
        return self.map(lambda rows: rows.filter(condition))

    def with_row_index(self, name: str, first: int = 0) -> "Batches":
        starts = accumulate(self.heights, initial=first)
        pairs = zip(self.parts, starts, strict=False)
        return Batches(tuple(part.with_row_index(name, start) for part, start in pairs))

    def column(self, what: str | pl.Expr) -> Iterator[pl.Series]:
        for part in self.parts:
            if isinstance(part, pl.DataFrame) and isinstance(what, str):
                yield part[what]
            else:
                yield _loaded(part.select(what)).to_series()

    def count(self, condition: pl.Expr) -> int:
        return sum(int(own.item()) for own in self.column(condition.sum()))

    def any(self, condition: pl.Expr) -> bool:
        return any(own.item() for own in self.column(condition.any()))

    def is_empty(self) -> bool:
        return all(_loaded(part.head(1)).is_empty() for part in self.parts)

    def distinct(self, column: str) -> pl.Series:
        """For a column with few different values."""
        return self.map(lambda rows: rows.select(column).unique()).whole().to_series().unique()

    def between(self, start: int, end: int) -> pl.DataFrame:
        firsts = accumulate(self.heights, initial=0)
        pieces = [
            _loaded(part).slice(max(0, start - first), end - max(start, first))
            for part, first, height in zip(self.parts, firsts, self.heights, strict=False)
            if first < end and start < first + height
        ]
        return pl.concat(pieces) if pieces else self.schema.to_frame()

    def merged(self) -> Iterator[pl.DataFrame]:
        """With small batches joined."""
        waiting, size = [], 0
        for rows in self:
            waiting.append(rows)
            if 2 * (size := size + weight(rows)) > scratch.working_size():
                yield pl.concat(waiting)
                waiting, size = [], 0
        if waiting:
            yield pl.concat(waiting)

    def whole(self) -> pl.DataFrame:
        if len(self.parts) == 1:
            return _loaded(self.parts[0])
        frames, size = [], 0
        for part in self.parts:
            frames.append(part if isinstance(part, pl.DataFrame) else copied(part.collect()))
            require_memory(WORK * (size := size + weight(frames[-1])))
        return pl.concat(frames)


def copied(rows: pl.DataFrame) -> pl.DataFrame:
    """A few texts that were picked from a batch would keep all its text in memory."""
    if rows.is_empty():
        return rows.schema.to_frame()
    # Our own columns have a NUL in their names, which Arrow cannot carry.
    return pl.DataFrame({own.name: own.alias("").to_arrow() for own in rows})


def _loaded(part: pl.DataFrame | pl.LazyFrame) -> pl.DataFrame:
    return part if isinstance(part, pl.DataFrame) else part.collect()


def _kept(rows: pl.DataFrame) -> pl.DataFrame | pl.LazyFrame:
    size, place = weight(rows), scratch.current.get()
    require_memory(WORK * min(size, scratch.working_size()))
    if rows.is_empty():
        return copied(rows)
    if place is None:
        return rows
    if size <= place.room:
        place.room -= size
        return rows
    path = place.new_file()
    rows.write_ipc(path, compression="lz4")
    return pl.scan_ipc(path, glob=False, hive_partitioning=False)
