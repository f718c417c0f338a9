"""The different values of a column, as 64-bit hashes."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ea_dgl.common.sorted_keys import is_among
from ea_dgl.formats.streams.batches import Batches
from ea_dgl.formats.streams.buckets import Buckets, bucket_of

_PROBES = 2**20


class Distinct:
    """Nulls are no values, and each item of a list is one."""

    def __init__(self, parts: Iterable[pl.Series]) -> None:
        buckets = Buckets()
        for cells in parts:
            values = (cells.explode() if cells.dtype == pl.List else cells).drop_nulls()
            hashes = np.sort(values.hash().to_numpy())
            # Two of a value are enough to show that it repeats.
            hashes = np.append(hashes[:2], hashes[2:][hashes[2:] != hashes[:-2]])
            buckets.add(pl.DataFrame({"hash": hashes}), bucket_of(hashes))
        self._sorted = Batches.of(_counted(rows["hash"].to_numpy()) for rows in buckets)

    def __len__(self) -> int:
        return self._sorted.height

    def share_in(self, other: "Distinct") -> float:
        """Of these values. Past a million, the lowest hashes serve as a random sample."""
        probes = self._sorted.between(0, _PROBES)["hash"].to_numpy()
        found = 0
        for hashes in other._sorted.column("hash") if len(probes) else ():
            found += int(is_among(hashes.to_numpy(), probes).sum())
            if len(hashes) and hashes[-1] >= probes[-1]:
                break
        return found / max(1, len(probes))

    def holds(self, cells: pl.Expr) -> pl.Expr:
        return _lookup(cells, self._hashes)

    def repeats(self, cells: pl.Expr) -> pl.Expr:
        """Whether a value came more than once."""
        repeated = self._sorted.filter(pl.col("repeats")).select("hash").whole()
        return _lookup(cells, repeated["hash"].to_numpy())

    @cached_property
    def _hashes(self) -> NDArray[np.uint64]:
        return self._sorted.select("hash").whole()["hash"].to_numpy()


def _counted(hashes: NDArray[np.uint64]) -> pl.DataFrame:
    values, counts = np.unique(hashes, return_counts=True)
    return pl.DataFrame({"hash": values, "repeats": counts > 1})


def _lookup(cells: pl.Expr, hashes: NDArray[np.uint64]) -> pl.Expr:
    # `is_in` would build a table of all the hashes anew for every batch.
    def found(own: pl.Series) -> pl.Series:
        return pl.Series(is_among(hashes, own.hash().to_numpy()))

    return cells.map_batches(found, pl.Boolean)
