"""Brings the rows of one key together, a part of all keys at a time."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ea_dgl.common.memory import require_memory
from ea_dgl.formats.streams import scratch
from ea_dgl.formats.streams.batches import WORK
from ea_dgl.formats.streams.scratch import weight

COUNT = 256
_BUCKET = "\0bucket"


def bucket_of(hashes: NDArray[np.uint64]) -> NDArray[np.uint8]:
    """By the highest bits, so that the buckets are in the order of the hashes."""
    return (hashes >> np.uint64(56)).astype(np.uint8)


class Buckets:
    def __init__(self) -> None:
        self.weights = np.zeros(COUNT)
        self._empty = pl.DataFrame()
        self._waiting: list[pl.DataFrame] = []
        self._waiting_weight = 0
        self._pieces: list[list[tuple[Path, int, int]]] = [[] for _ in range(COUNT)]
        """For each bucket: a file, an offset and a length."""

    def add(self, rows: pl.DataFrame, buckets: NDArray[np.uint8]) -> None:
        self._empty = rows.schema.to_frame()
        if rows.is_empty():
            return
        # Most values have no language and no datatype, and an empty text also takes room.
        rows = pl.DataFrame([own for own in rows if own.null_count() < len(rows)])
        size = weight(rows)
        require_memory(WORK * size)
        self.weights += np.bincount(buckets, minlength=COUNT) * (size / len(rows))
        self._waiting.append(rows.hstack([pl.Series(_BUCKET, buckets)]))
        self._waiting_weight += size
        place = scratch.current.get()
        # Fewer and larger pieces for a large table.
        most = np.clip(self.weights.sum() / 16, scratch.working_size(), 4 * scratch.working_size())
        if place and self._waiting_weight > most:
            self._write(place.new_file())

    def _write(self, path: Path) -> None:
        require_memory(2 * self._waiting_weight)
        rows = pl.concat(self._waiting, how="diagonal", rechunk=True)
        self._waiting, self._waiting_weight = [], 0
        buckets = rows.drop_in_place(_BUCKET).to_numpy()
        rows, start = rows[buckets.argsort(kind="stable")], 0
        with path.open("wb") as file:
            for bucket, count in enumerate(np.bincount(buckets).tolist()):
                if count:
                    piece = BytesIO()
                    rows.slice(start, count).write_ipc_stream(piece, compression="lz4")
                    self._pieces[bucket].append((path, file.tell(), file.write(piece.getbuffer())))
                    start += count

    def rows(self, span: range) -> pl.DataFrame:
        """Those of these buckets, in no set order."""
        require_memory(WORK * int(self.weights[span.start : span.stop].sum()))
        parts = [_read(*piece) for bucket in span for piece in self._pieces[bucket]]
        for rows in self._waiting:
            if len(span) < COUNT:
                rows = rows.filter(rows[_BUCKET].is_between(span[0], span[-1]))
            parts.append(rows.drop(_BUCKET))
        return pl.concat([self._empty, *parts], how="diagonal")

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return map(self.rows, spans(self.weights))


def grouped(rows: Iterable[pl.DataFrame], key: str) -> Buckets:
    buckets = Buckets()
    for own in rows:
        buckets.add(own, bucket_of(own[key].hash().to_numpy()))
    return buckets


def spans(weights: NDArray[np.float64]) -> Iterator[range]:
    """All buckets in order, in runs that are small enough to work on."""
    start, size = 0, 0.0
    for bucket, own in enumerate(weights.tolist()):
        if size and size + own > scratch.working_size():
            yield range(start, bucket)
            start, size = bucket, 0.0
        size += own
    yield range(start, COUNT)


def _read(path: Path, offset: int, length: int) -> pl.DataFrame:
    with path.open("rb") as file:
        file.seek(offset)
        return pl.read_ipc_stream(file.read(length))
