"""Which entity of the earlier result each entity is.

Mostly that is the one with the same source and id. But rows get numbered anew, sources are renamed
and ids are used again for other things, so the values have a say too. Texts are compared by their
64-bit hashes, which are never stored.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.arrays import Bools, Ints, membership
from ea_dgl.data_contracts import Attributes, Entities

ENTITY = ["source", "id"]
_NONE = -1
_COMMON = 0.1
"""A value that a larger share of a source has does not show that two records are one."""


def earlier_rows(
    before: pl.DataFrame,
    before_sources: Mapping[str, Artifact],
    now: pl.DataFrame,
    now_sources: Mapping[str, Artifact],
) -> pl.Series:
    """For each row of `now`, its row in `before`, or null. No row is given twice."""
    keys = [table.select(key=_key(pl.col("source"))).to_series() for table in (before, now)]
    rows = _places(keys[1], keys[0])
    # Without the earlier tables, as with equal ones, the ids are all there is to go by.
    changed = {
        name
        for name, own in before_sources.items()
        if name not in now_sources or now_sources[name].digest != own.digest
    }
    if changed:
        changed |= now_sources.keys() - {*before["source"].unique()}
        old, new = (
            _Result.of(table, key, {name: own[name].folder for name in changed & own.keys()})
            for table, key, own in ((before, keys[0], before_sources), (now, keys[1], now_sources))
        )
        rows = _traced(old, new, rows)
    return pl.Series(rows).replace(_NONE, None)


@dataclass(frozen=True)
class _Result:
    sources: pl.Series
    content: pl.Series
    """For each row, the sum of its values' hashes, or 0."""
    values: list[tuple[pl.DataFrame, int]]
    """For each changed source, the `row` and hash of each `value`, and its number of entities."""

    @classmethod
    def of(cls, table: pl.DataFrame, keys: pl.Series, folders: Mapping[str, Path]) -> Self:
        content, values = np.zeros(len(table), np.uint64), []
        for name, folder in folders.items():
            own_keys = Entities.scan(folder).select(_key(pl.lit(name))).collect().to_series()
            row = pl.lit(pl.Series(_places(own_keys, keys))).gather("entity")
            stated = Attributes.scan(folder).select("entity", "value").drop_nulls().collect()
            own = stated.select(row=row, value=pl.col("value").str.to_lowercase().hash())
            own = own.remove(row=_NONE)
            np.add.at(content, own["row"].to_numpy(), own["value"].to_numpy())
            values.append((own, len(own_keys)))
        return cls(table["source"], pl.Series("content", content), values)

    def copies(self, is_wanted: Bools) -> pl.DataFrame:
        rows = self.content.to_frame().with_row_index("row").filter(is_wanted)
        return rows.filter(pl.col("content") != 0)

    def telling_values(self, is_wanted: Bools) -> pl.DataFrame:
        """Those of these rows, each with whether it is `unique` in its source."""
        found = [pl.DataFrame(schema={"row": pl.Int64, "value": pl.UInt64, "unique": pl.Boolean})]
        for values, size in self.values:
            own = values.filter(is_wanted[values["row"].to_numpy()])
            alike = values if len(own) == len(values) else values.join(own, "value", how="semi")
            counts = alike.group_by("value").len()
            telling = counts.filter(pl.col("len") <= max(2, _COMMON * size))
            found.append(
                own.join(telling, "value").select("row", "value", unique=pl.col("len") == 1)
            )
        return pl.concat(found)


def _traced(old: _Result, new: _Result, same_id: Ints) -> Ints:
    """Each step takes the rows that those before it left over."""
    contents = old.content.to_numpy(), new.content.to_numpy()
    rows = np.where(np.append(contents[0], np.uint64(0))[same_id] == contents[1], same_id, _NONE)

    def left_over() -> tuple[Bools, Bools]:
        return ~membership(rows[rows != _NONE], len(old.content)), rows == _NONE

    def take(pairs: pl.DataFrame) -> None:
        rows[pairs["row_right"].to_numpy()] = pairs["row"].to_numpy()

    gone, come = left_over()
    take(_equal_records(old.copies(gone), new.copies(come)))
    gone, come = left_over()
    if not (gone.any() and come.any()):
        return rows
    values = old.telling_values(gone), new.telling_values(come)
    take(_by_unique_values(*values))

    gone, come = left_over()
    is_edited = come & np.append(gone, False)[same_id]
    is_kept = rows == same_id
    ids = pl.DataFrame(
        {
            "source": new.sources,
            "alike": is_kept | (is_edited & ~_are_unlike(*values, same_id, is_edited)),
            "moved": ~is_kept & ~is_edited,
            "edited": is_edited,
        }
    )
    is_stable = new.sources.is_in(_stable_sources(ids.filter(same_id != _NONE))).to_numpy()
    return np.where(is_edited & is_stable, same_id, rows)


def _equal_records(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """Several copies of a record are paired in order."""
    sides = [
        own.join(other, "content", how="semi").sort("content", "row")
        for own, other in ((old, new), (new, old))
    ]
    place = pl.int_range(pl.len())
    first = pl.when(pl.col("content").ne_missing(pl.col("content").shift())).then(place)
    old, new = (own.with_columns(copy=place - first.forward_fill()) for own in sides)
    return old.join(new, ["content", "copy"])


def _by_unique_values(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """Records that share most of the values which nothing else in their sources has."""
    old, new = (own.filter("unique").select("row", "value") for own in (old, new))
    shared = old.join(new, "value").group_by("row", "row_right").len()
    totals = (
        np.bincount(own["row"].to_numpy())[shared[name].to_numpy()]
        for name, own in (("row", old), ("row_right", new))
    )
    pairs = shared.filter(2 * shared["len"].to_numpy() > np.maximum(*totals)).drop("len")
    return pairs.filter(pl.all_horizontal(pl.all().is_unique()))


def _are_unlike(old: pl.DataFrame, new: pl.DataFrame, same_id: Ints, is_asked: Bools) -> Bools:
    """For each new row, whether it and its id's old row have telling values, but share none."""
    new = new.filter(is_asked[new["row"].to_numpy()])
    new = new.select("value", new="row", row=same_id[new["row"].to_numpy()])
    comparable, sharing = (
        membership(new.join(old, on, how="semi")["new"].to_numpy(), len(same_id))
        for on in (["row"], ["row", "value"])
    )
    return comparable & ~sharing


def _stable_sources(ids: pl.DataFrame) -> list[str]:
    """Those in which an id still stands for the same thing, judged by the ids of both results.

    There most records are alike. Where rows were numbered anew, more have moved than were edited.
    """
    shares = ids.group_by("source").mean()
    is_stable = (pl.col("alike") >= 0.5) & (pl.col("moved") <= pl.col("edited"))
    return shares.filter(is_stable)["source"].to_list()


def _key(source: pl.Expr) -> pl.Expr:
    return (pl.col("id").hash() ^ source.hash(1)).alias("key")


def _places(keys: pl.Series, among: pl.Series) -> Ints:
    rows = among.to_frame().with_row_index()
    found = keys.to_frame().join(rows, on="key", how="left", maintain_order="left")
    return found["index"].cast(pl.Int64).fill_null(_NONE).to_numpy(writable=True)
