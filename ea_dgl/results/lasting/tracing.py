"""Which entity of the earlier result each entity is.

Mostly that is the one with the same source and id. But rows get numbered anew, sources are renamed
and ids are used again for other things, so the values have a say too.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ea_dgl.cache.artifact import Artifact
from ea_dgl.data_contracts import Attributes, Entities

ENTITY = ["source", "id"]
_COMMON = 0.1
"""A value that a larger share of a source has does not show that two records are one."""


@dataclass(frozen=True)
class _Rows:
    entities: pl.DataFrame
    """`row`, `source`, `id`, and the `content` of all its values, if it has any."""
    values: pl.DataFrame
    """`row`, `source` and the hash of a `value`. They are never stored, so any hash will do."""

    @classmethod
    def of(cls, entities: pl.DataFrame, sources: Mapping[str, Artifact]) -> "_Rows":
        values = pl.concat(
            [
                pl.LazyFrame(schema={"row": pl.UInt32, "source": pl.String, "value": pl.UInt64}),
                *(
                    _values(entities.filter(source=name), own.folder)
                    for name, own in sources.items()
                ),
            ]
        ).collect()
        content = values.group_by("row").agg(content=pl.col("value").sum())
        return cls(entities.join(content, on="row", how="left", maintain_order="left"), values)

    def with_counts(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The values of these rows, each with how many entities of its source have it."""
        own = self.values.join(rows, on="row", how="semi")
        counts = self.values.join(own, on="value", how="semi").group_by("source", "value").len()
        sizes = self.entities.group_by("source").len("size")
        return (
            own.join(counts, on=["source", "value"])
            .join(sizes, on="source")
            .unique(["row", "value"])
        )


def earlier_rows(
    before: pl.DataFrame,
    before_sources: Mapping[str, Artifact],
    now: pl.DataFrame,
    now_sources: Mapping[str, Artifact],
) -> pl.Series:
    """For each row of `now`, its row in `before`, or null. No row is given twice."""
    old, new = (table.select(ENTITY).with_row_index("row") for table in (before, now))
    # Without the tables of both, as with equal ones, the ids are all there is to go by.
    changed = {
        name
        for name, own in before_sources.items()
        if name not in now_sources or now_sources[name].digest != own.digest
    }
    changed |= now_sources.keys() - {*old["source"].unique()}
    is_changed = pl.col("source").is_in(list(changed))
    found = _joined(old.remove(is_changed), new.remove(is_changed), ENTITY)
    if changed & before_sources.keys():
        sides = (
            _Rows.of(rows.filter(is_changed), {name: own[name] for name in changed & own.keys()})
            for rows, own in ((old, before_sources), (new, now_sources))
        )
        found = pl.concat([found, _by_values(*sides)])
    rows = new.select(new="row").join(found, on="new", how="left", maintain_order="left")
    return rows["old"]


def _by_values(old: _Rows, new: _Rows) -> pl.DataFrame:
    found = _joined(old.entities, new.entities, [*ENTITY, "content"], nulls_equal=True)

    def left_over() -> tuple[pl.DataFrame, pl.DataFrame]:
        return (
            old.entities.join(found, left_on="row", right_on="old", how="anti").sort("row"),
            new.entities.join(found, left_on="row", right_on="new", how="anti").sort("row"),
        )

    copy = pl.int_range(pl.len()).over("content")
    gone, come = (rows.drop_nulls("content").with_columns(copy=copy) for rows in left_over())
    found = pl.concat([found, _joined(gone, come, ["content", "copy"])])
    gone, come = left_over()
    if gone.is_empty() or come.is_empty():
        return found
    old_values, new_values = old.with_counts(gone), new.with_counts(come)
    found = pl.concat([found, _by_unique_values(old_values, new_values)])
    edited = _joined(*left_over(), ENTITY)
    stable = _stable_sources(old, new, found, edited, _resembling(edited, old_values, new_values))
    rows = new.entities.filter(pl.col("source").is_in(stable.implode()))
    return pl.concat([found, edited.join(rows, left_on="new", right_on="row", how="semi")])


def _by_unique_values(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """Records that share most of the values which nothing else in their sources has."""
    sides = [
        values.filter(len=1).select(
            "value", pl.col("row").alias(name), pl.len().over("row").alias(f"{name}_count")
        )
        for name, values in (("old", old), ("new", new))
    ]
    shared = (
        sides[0].join(sides[1], on="value").group_by("old", "new", "old_count", "new_count").len()
    )
    pairs = shared.filter(2 * pl.col("len") > pl.max_horizontal("old_count", "new_count"))
    return pairs.select("old", "new").filter(pl.all_horizontal(pl.all().is_unique()))


def _resembling(pairs: pl.DataFrame, old: pl.DataFrame, new: pl.DataFrame) -> pl.Series:
    """The new rows of the pairs that share a telling value, or have none to share."""
    is_telling = pl.col("len") <= pl.max_horizontal(2, _COMMON * pl.col("size"))
    before = pairs.join(old.filter(is_telling), left_on="old", right_on="row")
    now = new.filter(is_telling).select("value", new="row")
    comparable = before.join(now, on="new", how="semi")
    unlike = comparable.join(before.join(now, on=["new", "value"], how="semi"), "new", "anti")
    return pairs.join(unlike, on="new", how="anti")["new"]


def _stable_sources(
    old: _Rows, new: _Rows, found: pl.DataFrame, edited: pl.DataFrame, resembling: pl.Series
) -> pl.Series:
    """Those in which an id still stands for the same thing, so that the `edited` pairs are right.

    Ids that both results have speak for that if their records are alike, and against it if the
    records are unlike or have moved. Rows that were numbered anew mostly move, and few change.
    """
    common = _joined(old.entities, new.entities, ENTITY)
    common = common.join(new.entities.select("source", new="row"), on="new")
    common = common.join(found.with_columns(kept=True), on=["old", "new"], how="left")
    is_edited = pl.col("new").is_in(edited["new"].implode())
    counts = common.group_by("source").agg(
        pl.len(),
        alike=(pl.col("kept").is_not_null() | pl.col("new").is_in(resembling.implode())).sum(),
        moved=(pl.col("kept").is_null() & ~is_edited).sum(),
        edited=is_edited.sum(),
    )
    is_stable = (2 * pl.col("alike") >= pl.col("len")) & (pl.col("moved") <= pl.col("edited"))
    return counts.filter(is_stable)["source"]


def _joined(
    old: pl.DataFrame, new: pl.DataFrame, on: list[str], nulls_equal: bool = False
) -> pl.DataFrame:
    pairs = old.select(*on, old="row").join(new.select(*on, new="row"), on, nulls_equal=nulls_equal)
    return pairs.select("old", "new")


def _values(entities: pl.DataFrame, folder: Path) -> pl.LazyFrame:
    indexes = Entities.scan(folder).select("id", entity="index").join(entities.lazy(), on="id")
    value = pl.col("value").str.to_lowercase().hash()
    values = Attributes.scan(folder).drop_nulls("value").select("entity", value)
    return values.join(indexes, on="entity").select("row", "source", "value")
