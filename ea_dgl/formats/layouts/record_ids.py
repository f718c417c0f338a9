"""Each record's id, and what becomes of the rows that share one."""

import polars as pl

from ea_dgl.formats.layouts.keys import Key
from ea_dgl.formats.layouts.profile import Profile
from ea_dgl.formats.streams.batches import Batches, copied
from ea_dgl.formats.streams.buckets import grouped
from ea_dgl.formats.streams.distinct import Distinct
from ea_dgl.formats.tables.headings import words
from ea_dgl.formats.tables.table import LINE, some

ID = "\0id"
_ROW = "\0row"
_SHOWN = 5


def joined(key: Key) -> pl.Expr:
    """One text for a key of several columns."""
    return pl.col(key[0]) if len(key) == 1 else pl.concat_str(pl.col(key), separator="|")


def identified(profile: Profile, key: Key) -> tuple[Batches, tuple[str, ...]]:
    """The rows with their `ID`, and notices of the ids that several rows have."""
    table = profile.table
    if not key:
        return table.batches.with_row_index(ID, 1).with_columns(pl.col(ID).cast(pl.String)), ()
    for name in key:
        if name not in profile.headings:
            raise table.fault(f"the column {name!r} holds lists, so it cannot be the id.")
        table.require(name, "id")
    rows = table.batches.with_columns(joined(key).alias(ID))
    others = [name for name in profile.headings if name not in key]
    if key == table.primary_key or not others:
        return rows, ()
    ids = profile[key[0]].values if len(key) == 1 else Distinct(rows.column(ID))
    if len(ids) == profile.height:
        return rows, ()
    rows = rows.with_row_index(_ROW)
    cells = {str(at): name for at, name in enumerate(others)}
    repeated = rows.filter(ids.repeats(pl.col(ID))).select(id=ID, row=_ROW, line=LINE, **cells)
    # All rows of an id stand in one batch.
    differing = Batches.of(_versions(own, others) for own in grouped(repeated, "id"))
    # Where most ids repeat, that is how the table gives an entity several values.
    if 2 * _count_ids(differing) > len(ids) > 2 or profile[key[0]].shape == "iri":
        differing = differing.with_columns(apart=pl.lit(False))
    apart, fused = differing.filter(pl.col("apart")), differing.filter(~pl.col("apart"))
    new_id = pl.format("{}#{}", "id", "version")
    later = (
        apart.filter(pl.col("version") > 1).select("row", new_id.alias("id")).whole().sort("row")
    )
    notices = [
        f"{what} ({count:,}): {_lines_by_id(part)}. {advice}"
        for part, what, advice in (
            (
                apart,
                "Ids that different records share",
                f"They are kept apart, and the later ones get ids such as {some(later['id'][:1])}.",
            ),
            (
                fused,
                "Ids whose rows differ, and were read as one entity with several values",
                f"To keep the rows apart, give {table.file.option('id=row')}.",
            ),
        )
        if (count := _count_ids(part))
    ]
    if len(later):
        renamed = pl.col(_ROW).replace_strict(later["row"], later["id"], default=pl.col(ID))
        rows = rows.with_columns(renamed.alias(ID))
    return rows, tuple(notices)


def _versions(rows: pl.DataFrame, headings: list[str]) -> pl.DataFrame:
    """The rows of the ids whose rows differ. Equal rows have one `version`."""
    places = [str(at) for at, _ in enumerate(headings)]
    version = pl.col("row").min().over("id", *places).rank("dense").over("id")
    rows = rows.with_columns(version=version).filter(pl.col("version").max().over("id") > 1)
    return copied(rows.select("id", "row", "line", "version", apart=_are_different(headings)))


def _count_ids(rows: Batches) -> int:
    return sum(ids.n_unique() for ids in rows.column("id"))


def _are_different(headings: list[str]) -> pl.Expr:
    """Whether the rows of an id disagree on the name, if there is one, and on half of all else."""
    columns = [pl.col(str(at)) for at, _ in enumerate(headings)]
    differ = [column.drop_nulls().n_unique().over("id") > 1 for column in columns]
    compared = pl.sum_horizontal(column.count().over("id") > 1 for column in columns)
    names = [
        differs
        for differs, heading in zip(differ, headings, strict=True)
        if any(word.endswith(("name", "title", "label")) for word in words(heading))
    ]
    mostly = (2 * pl.sum_horizontal(differ) >= compared) & (pl.sum_horizontal(differ) > 1)
    return mostly & pl.any_horizontal(names) if names else mostly


def _lines_by_id(every: Batches) -> str:
    lines = pl.col("line").sort_by("row").head(_SHOWN + 1)
    firsts = (
        copied(rows.group_by("id").agg(lines, pl.col("row").min()).bottom_k(_SHOWN + 1, by="row"))
        for rows in every
    )
    groups = pl.concat(firsts).sort("row").drop("row")
    shown = [f"{id_} on lines {some(own, _SHOWN)}" for id_, own in groups.head(_SHOWN).rows()]
    return "; ".join(shown) + ("; and more" if len(groups) > _SHOWN else "")
