"""A table with a row for each entity, to statements. The functions take rows with their `ID`."""

from collections.abc import Mapping

import polars as pl

from ea_dgl.formats.layouts.keys import Key, is_also_a_value
from ea_dgl.formats.layouts.profile import Profile
from ea_dgl.formats.layouts.record_ids import ID, identified
from ea_dgl.formats.layouts.values import with_tags
from ea_dgl.formats.statements import ATTRIBUTE, BatchedStatements
from ea_dgl.formats.streams.batches import Batches
from ea_dgl.formats.tables.table import counted, some

_HEADING, _CELL = "\0heading", "\0cell"


def read_records(
    profile: Profile, key: Key, references: list[str]
) -> tuple[BatchedStatements, str]:
    """The statements, and how they were read. `references` are columns of other records' ids."""
    table = profile.table
    rows, notices = identified(profile, key)
    values = value_columns(profile, key, references)
    graph = described(rows, profile, values, table.name or table.file.table).noting(*notices)
    for name in references:
        graph += BatchedStatements(triples_of(rows, name, pl.col(name)))
    how = describe_records(profile, key) + (
        f", with {some(references)} as edges" * bool(references)
    )
    return graph, how


def describe_records(profile: Profile, key: Key) -> str:
    ids = f"with the id {' and '.join(map(repr, key))}" if key else "numbered by row"
    return f"{counted(profile.height, 'record')} {ids}"


def value_columns(profile: Profile, key: Key, references: list[str]) -> dict[str, pl.Expr]:
    return {
        name: pl.col(name)
        for name in profile
        if name not in references and (name not in key or is_also_a_value(profile, name))
    }


def described(
    rows: Batches, profile: Profile, values: Mapping[str, pl.Expr], table: str
) -> BatchedStatements:
    """The entities with their values, and with `table` as their class if it has a name."""
    graph = BatchedStatements(attributes=attributes_of(rows, values))
    if table:
        graph += BatchedStatements(classes=rows.select(entity=ID, **{"class": pl.lit(table)}))
    plain = [name for name in values if not profile[name].holds_lists]
    if not all(profile[name].has_nulls for name in plain):
        return graph
    # A record with nothing but its id is an entity too.
    bare = rows.filter(pl.all_horizontal(pl.col(plain).is_null())) if plain else rows
    none = pl.lit(None, pl.String)
    return graph + BatchedStatements(listed=bare.select(id=ID, iri=none, name=none))


def attributes_of(rows: Batches, columns: Mapping[str, pl.Expr]) -> Batches:
    """Lists are spread one column at a time, so that none multiply."""
    cells = rows.select(ID, *(own.alias(name) for name, own in columns.items()))
    lists = [name for name in columns if cells.schema[name] == pl.List]
    plain = [name for name in columns if name not in lists]

    def spread(own: pl.LazyFrame) -> pl.LazyFrame:
        parts = [_pairs(own, name, pl.col(name)) for name in lists]
        if plain:
            parts.insert(0, own.unpivot(plain, index=ID, variable_name=_HEADING, value_name=_CELL))
        values = pl.concat(parts).drop_nulls().select(entity=ID, attribute=_HEADING, value=_CELL)
        return with_tags(values).select(ATTRIBUTE)

    return cells.map(spread) if columns else BatchedStatements().attributes


def triples_of(rows: Batches, relation: str, tails: pl.Expr) -> Batches:
    pairs = rows.map(lambda own: _pairs(own, relation, tails).drop_nulls())
    return pairs.select(head=ID, relation=_HEADING, tail=_CELL)


def _pairs(rows: pl.LazyFrame, heading: str, cells: pl.Expr) -> pl.LazyFrame:
    """A row for each value."""
    pairs = rows.select(ID, pl.lit(heading).alias(_HEADING), cells.alias(_CELL))
    return pairs.explode(_CELL) if pairs.collect_schema()[_CELL] == pl.List else pairs
