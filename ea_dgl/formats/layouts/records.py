"""A table with a row for each entity, to statements."""

from collections.abc import Mapping

import polars as pl

from ea_dgl.formats.layouts.keys import Key, is_also_a_value
from ea_dgl.formats.layouts.profile import Profile
from ea_dgl.formats.layouts.values import with_tags
from ea_dgl.formats.statements import ATTRIBUTE, Statements, no_rows
from ea_dgl.formats.tables.headings import words
from ea_dgl.formats.tables.table import LINE, Table, counted, some

_SHOWN = 5


def read_records(profile: Profile, key: Key, references: list[str]) -> tuple[Statements, str]:
    """The statements, and how they were read. `references` are columns of other records' ids."""
    table = profile.table
    ids, notices = record_ids(profile, key)
    values = value_columns(profile, key, references)
    graph = Statements(attributes=attributes_of(ids, values), notices=notices)
    if name := table.name or table.file.table:
        graph += Statements(classes=members(ids, name))
    for name in references:
        graph += Statements(triples_of(ids, name, table.rows[name]))
    how = describe_records(table, key) + (f", with {some(references)} as edges" * bool(references))
    return graph + listing(ids, values), how


def describe_records(table: Table, key: Key) -> str:
    ids = f"with the id {' and '.join(map(repr, key))}" if key else "numbered by row"
    return f"{counted(len(table.rows), 'record')} {ids}"


def value_columns(profile: Profile, key: Key, references: list[str]) -> dict[str, pl.Series]:
    return {
        name: column.cells
        for name, column in profile.items()
        if name not in references and (name not in key or is_also_a_value(profile, name))
    }


def members(ids: pl.Series, table: str) -> pl.DataFrame:
    return ids.to_frame("entity").with_columns(pl.lit(table).alias("class"))


def listing(ids: pl.Series, values: Mapping[str, pl.Series]) -> Statements:
    """A record with nothing but its id is an entity too."""
    plain = [cells.is_not_null() for cells in values.values() if cells.dtype == pl.String]
    bare = ids.filter(~pl.select(pl.any_horizontal(plain)).to_series()) if plain else ids
    listed = bare.unique().to_frame("id")
    return Statements(listed=pl.concat([no_rows("id", "iri", "name"), listed], how="diagonal"))


def _pairs(ids: pl.Series, cells: pl.Series) -> pl.DataFrame:
    """A row for each value. Lists are spread one column at a time, so that none multiply."""
    pairs = pl.DataFrame({"id": ids, "value": cells})
    return (pairs.explode("value") if cells.dtype == pl.List else pairs).drop_nulls()


def attributes_of(ids: pl.Series, columns: Mapping[str, pl.Series]) -> pl.DataFrame:
    parts = [
        _pairs(ids, cells).select(entity="id", attribute=pl.lit(name), value="value")
        for name, cells in columns.items()
    ]
    return with_tags(pl.concat([no_rows(*ATTRIBUTE[:3]), *parts])).select(ATTRIBUTE)


def triples_of(ids: pl.Series, relation: str, tails: pl.Series) -> pl.DataFrame:
    return _pairs(ids, tails).select(head="id", relation=pl.lit(relation), tail="value")


def joined(table: Table, key: Key) -> pl.Series:
    """One text for a key of several columns."""
    if len(key) == 1:
        return table.rows[key[0]]
    return table.rows.select(pl.concat_str(pl.col(key), separator="|")).to_series()


def record_ids(profile: Profile, key: Key) -> tuple[pl.Series, tuple[str, ...]]:
    """Each row's id, and notices of the ids that several rows have."""
    table = profile.table
    if not key:
        return pl.int_range(1, profile.height + 1, eager=True).cast(pl.String), ()
    for name in key:
        if name not in profile.headings:
            raise table.fault(f"the column {name!r} holds lists, so it cannot be the id.")
        table.require(name, "id")
    ids = joined(table, key).alias("id")
    others = [name for name in profile.headings if name not in key]
    if key == table.primary_key or not others or (len(key) == 1 and profile[key[0]].is_unique):
        return ids, ()
    places = [str(at) for at, _ in enumerate(others)]
    rows = table.rows.select(
        pl.col(name).alias(at) for at, name in zip(places, others, strict=True)
    )
    rows = rows.with_columns(ids, line=table.rows[LINE]).with_row_index("row")
    rows = rows.filter(ids.is_duplicated())
    version = pl.col("row").min().over("id", *places).rank("dense").over("id")
    rows = rows.with_columns(version=version).filter(pl.col("version").max().over("id") > 1)
    if rows.is_empty():
        return ids, ()
    # Where most ids repeat, that is how the table gives an entity several values.
    is_long = 2 * rows["id"].n_unique() > ids.n_unique() > 2 or profile[key[0]].shape == "iri"
    rows = rows.with_columns(apart=pl.lit(False) if is_long else _are_different(others))
    apart, fused = rows.filter("apart"), rows.filter(~pl.col("apart"))
    later = apart.filter(pl.col("version") > 1)
    renamed = later.select(pl.format("{}#{}", "id", "version")).to_series()
    notices = [
        f"{what} ({part['id'].n_unique():,}): {_lines_by_id(part)}. {advice}"
        for part, what, advice in (
            (
                apart,
                "Ids that different records share",
                f"They are kept apart, and the later ones get ids such as {some(renamed[:1])}.",
            ),
            (
                fused,
                "Ids whose rows differ, and were read as one entity with several values",
                f"To keep the rows apart, give {table.file.option('id=row')}.",
            ),
        )
        if len(part)
    ]
    return ids.clone().scatter(later["row"], renamed), tuple(notices)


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


def _lines_by_id(rows: pl.DataFrame) -> str:
    groups = rows.group_by("id", maintain_order=True).agg(pl.col("line").head(_SHOWN + 1))
    shown = [f"{id_} on lines {some(lines, _SHOWN)}" for id_, lines in groups.head(_SHOWN).rows()]
    return "; ".join(shown) + ("; and more" if len(groups) > _SHOWN else "")
