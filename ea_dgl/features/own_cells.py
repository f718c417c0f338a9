"""One graph's `cells`, for finding its duplicates. Equal records are read once."""

from pathlib import Path

import numpy as np
import polars as pl

from ea_dgl.common.arrays import Arrays, Ints
from ea_dgl.data_contracts import Attributes, Entities
from ea_dgl.features.cells import cells_of
from ea_dgl.features.statements import NAME


def build(graph: Path) -> Arrays:
    """Only linkable entities take part."""
    entities = Entities.read(graph)
    names = entities.select(entity="index", attribute=NAME, text="name")
    values = Attributes.read(graph).select("entity", "attribute", text="value")
    stated = pl.concat([values, names]).drop_nulls()
    linkable = pl.lit(entities["linkable"]).gather("entity")
    return own_cells_of(stated.filter(linkable), len(entities))


def own_cells_of(stated: pl.DataFrame, count: int) -> Arrays:
    """From rows of `entity`, `attribute` and `text`. Adds each entity's `record`, which equal
    entities share, or -1 for one that states nothing. Empty if there are no values."""
    record = _records(stated, count)
    first = np.unique(record, return_index=True)[1][int(record.min(initial=0) < 0) :]
    kept = np.full(count, -1, np.int32)
    kept[first] = record[first]
    distinct = stated.with_columns(entity=pl.lit(pl.Series(kept)).gather("entity"), side=0)
    arrays = len(first) and cells_of(distinct.filter(pl.col("entity") >= 0), [len(first)])
    return arrays | {"record": record} if arrays else {}


def _records(stated: pl.DataFrame, count: int) -> Ints:
    """Numbered in the order of their first entities, which is a random one."""
    sums = np.zeros(count, np.uint64)
    hashes = stated.select("attribute", "text").hash_rows().to_numpy()
    np.add.at(sums, stated["entity"].to_numpy(), hashes)
    table = pl.DataFrame({"sum": sums}).with_row_index()
    first = pl.when(pl.col("sum") != 0).then(pl.col("index").min().over("sum"))
    return table.select(first.rank("dense").cast(pl.Int32).fill_null(0) - 1).to_series().to_numpy()
