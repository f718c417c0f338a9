"""Reads a graph's tables together, since one may refer to another."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import polars as pl

from ea_dgl.formats.layouts.decide import edge_columns, named_edges
from ea_dgl.formats.layouts.edges import read_edges
from ea_dgl.formats.layouts.foreign_keys import Keyed, foreign_keys
from ea_dgl.formats.layouts.joining import joined_parts
from ea_dgl.formats.layouts.keys import Key, found_key, stated_key
from ea_dgl.formats.layouts.neo4j import as_import_file, id_spaces, read_neo4j
from ea_dgl.formats.layouts.profile import Profile
from ea_dgl.formats.layouts.records import read_records
from ea_dgl.formats.layouts.relational import read_relational
from ea_dgl.formats.settings import IngestSettings
from ea_dgl.formats.statements import BatchedStatements
from ea_dgl.formats.streams.distinct import Distinct
from ea_dgl.formats.tables.headings import IDS, among, names_an_id
from ea_dgl.formats.tables.table import Table
from ea_dgl.formats.terms import unbracketed

Reading = tuple[Table, BatchedStatements, str]
"""A table, what it says, and how it was read."""


@dataclass(frozen=True)
class Context:
    settings: IngestSettings
    types: tuple[str, ...] = ()
    of_attributes: bool = False
    """The tables were given as attributes."""
    has_attribute_files: bool = False
    others: BatchedStatements | None = None
    """What the graph's other files say."""


def read_together(tables: list[Table], context: Context) -> list[Reading]:
    tables = joined_parts([_without_sparql_marks(table) for table in tables if table.headings])
    tables = [_with_whole_keys(table) for table in tables]
    exports = [as_import_file(table) for table in tables]
    spaces = {space for table in exports if table for space in id_spaces(table)}
    readings = [(table, *read_neo4j(table, spaces)) for table in exports if table]
    profiles = [Profile(own) for own, export in zip(tables, exports, strict=True) if not export]
    if len(profiles) > 1 and not context.of_attributes and not readings:
        readings = _as_relational(profiles, context.types)
        profiles = [] if readings else profiles
    return [*readings, *_one_by_one(profiles, context)]


def _without_sparql_marks(table: Table) -> Table:
    """SPARQL's TSV results have headings such as `?item`, and IRIs in angle brackets."""
    if not all(heading.startswith("?") for heading in table.headings):
        return table
    bare = [unbracketed(pl.col(name)).alias(name) for name in table.plain_headings]
    names = {name: name[1:] or name for name in table.headings}
    return table.changed(lambda rows: rows.with_columns(bare).rename(names))


def _with_whole_keys(table: Table) -> Table:
    """pandas writes the key 17 as 17.0 once its column has an empty cell."""
    keys = [name for name in table.plain_headings if names_an_id(name) or name.startswith("_")]
    rows = table.batches
    floats = [name for name in keys if not rows.any(~pl.col(name).str.contains(r"^[0-9]+\.0$"))]
    whole = (pl.col(name).str.strip_suffix(".0") for name in floats)
    return replace(table, batches=rows.with_columns(*whole))


def _one_by_one(profiles: list[Profile], context: Context) -> Iterator[Reading]:
    """All ids are the graph's own, whichever table they stand in."""
    graph, records = context.others or BatchedStatements(), []
    for profile in profiles:
        if not profile.height:
            yield profile.table, BatchedStatements(), "no rows"
        elif edges := edge_columns(profile, context.of_attributes):
            by_shape = not context.has_attribute_files
            part, how = read_edges(
                profile, edges, context.settings, context.of_attributes, by_shape
            )
            graph += part
            yield profile.table, part, how
        else:
            records.append(profile)
    if not records:
        return
    known = Distinct(graph.mentions().column("id"))
    for profile in records:
        key = _key(profile, known)
        if not key and stated_key(profile) is None and (len(known) or len(records) > 1):
            raise profile.table.fault(
                "no column holds the ids that the graph's other files use. "
                f"Name it: {profile.table.file.option('id=COLUMN')}"
            )
        name = _name(profile.table)
        own = [] if context.of_attributes else foreign_keys(name, {name: Keyed(profile, key)})
        references = [own.columns[0] for own in own if own.table == name and len(own.columns) == 1]
        yield profile.table, *read_records(profile, key, references)


def _key(profile: Profile, known: Distinct | None = None) -> Key:
    stated = stated_key(profile)
    return found_key(profile, known) if stated is None else stated


def _name(table: Table) -> str:
    return table.name or table.file.table


def _as_relational(profiles: list[Profile], types: tuple[str, ...]) -> list[Reading]:
    """Nothing, unless the tables have foreign keys, or ids that mean another thing in each."""
    tables: dict[str, Keyed] = {}
    of_edges = set()
    for number, profile in enumerate(profiles, 1):
        table = profile.table
        name = _name(table) if _name(table) not in tables else f"{_name(table)}_{number}"
        has_edges = table.file.options.edges or not table.has_header or named_edges(profile)
        key = _key(profile)
        is_guess = stated_key(profile) is None and not among([*key], IDS)
        tables[name] = Keyed(
            profile, () if key and is_guess and not profile[key[0]].is_unique else key
        )
        if has_edges and not (table.foreign_keys or table.file.options.references):
            of_edges.add(name)
    records = {name: keyed for name, keyed in tables.items() if name not in of_edges}
    refer = any(key.table != name for name in records for key in foreign_keys(name, records))
    is_database = bool(records) and not of_edges and all(own.table.name for own in profiles)
    if not (
        refer or is_database or any(_ids_clash(*pair) for pair in combinations(records.values(), 2))
    ):
        return []
    references = {name: foreign_keys(name, tables) for name in tables}
    for name in sorted(of_edges):
        if len(references[name]) < 2 and not any(own.table.foreign_keys for own in profiles):
            table = tables[name].profile.table
            option = table.file.model_copy(update={"table": name}).option("references=COLUMN:TABLE")
            raise table.fault(f"it is not clear which tables these edges join. Give {option},...")
    read = read_relational(tables, references, types)
    return [(tables[name].profile.table, *read[name]) for name in tables]


def _ids_clash(one: Keyed, other: Keyed) -> bool:
    """Two tables of `customer_id` describe the same customers. Two of `id` need not."""
    if len(one.key) != 1 or len(other.key) != 1:
        return True
    ids, others = one.profile[one.key[0]], other.profile[other.key[0]]
    if ids.shape == "iri" or (one.key == other.key and not among([*one.key], IDS)):
        return False
    return ids.is_numeric and ids.share_in(others.values) > 0
