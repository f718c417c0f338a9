"""An edge table, or one of entity, attribute and value, to statements."""

import polars as pl

from ea_dgl.formats.layouts.decide import Edges, twin_columns
from ea_dgl.formats.layouts.kgtk import from_kgtk, is_kgtk
from ea_dgl.formats.layouts.profile import Profile
from ea_dgl.formats.layouts.record_ids import ID
from ea_dgl.formats.layouts.records import attributes_of
from ea_dgl.formats.layouts.values import is_tagged, value_relations, with_tags
from ea_dgl.formats.settings import IngestSettings
from ea_dgl.formats.statements import ATTRIBUTE, TRIPLE, BatchedStatements
from ea_dgl.formats.streams.batches import Batches
from ea_dgl.formats.tables.headings import TAGS, VALUES, among, names_an_id
from ea_dgl.formats.tables.table import counted, some
from ea_dgl.formats.terms import called

UNNAMED_RELATION = "related to"


def read_edges(
    profile: Profile, edges: Edges, settings: IngestSettings, of_attributes: bool, by_shape: bool
) -> tuple[BatchedStatements, str]:
    """The statements, and how they were read. `by_shape` lets looks alone mark tails as values."""
    table = profile.table
    tags = {
        tag: name
        for tag, choices in TAGS.items()
        for name in among(profile.headings, choices)[:1]
        if name not in edges.columns
    }
    parts = dict(zip(ATTRIBUTE if of_attributes else TRIPLE, vars(edges).values(), strict=False))
    may_lack_value = of_attributes or bool(among([edges.tail], VALUES))
    for part, name in parts.items():
        if name and not (name == edges.tail and may_lack_value):
            table.require(name, part, is_id=name != edges.tail)
    rows = table.batches.select(
        head=pl.col(edges.head),
        relation=pl.col(edges.relation) if edges.relation else pl.lit(UNNAMED_RELATION),
        tail=pl.col(edges.tail),
        **{tag: pl.col(name) for tag, name in tags.items()},
    )
    if pl.List in rows.schema.dtypes():
        rows = rows.map(_exploded)
    graph = BatchedStatements()
    if kgtk := is_kgtk(table, edges):
        rows, notices = from_kgtk(rows, table)
        graph = graph.noting(*notices)
    graph += _attributes(rows) if of_attributes else _triples(rows, settings, by_shape or kgtk)
    twins = {
        name: twin
        for name, twin in twin_columns(profile, edges).items()
        if not (names_an_id(name) or profile[name].is_counter)
    }
    for name, (end, attribute) in twins.items():
        pairs = table.batches.select(pl.col(end).alias(ID), name).map(pl.LazyFrame.unique)
        graph += BatchedStatements(attributes=attributes_of(pairs, {attribute: pl.col(name)}))
    read = {*edges.columns, *tags.values(), *twins}
    if unread := [name for name in table.headings if name not in read]:
        graph = graph.noting(f"Columns that were not read: {some(unread, 20)}.")
    roles = ", ".join(
        part if name.casefold() == part or not table.has_header else f"{part} {name!r}"
        for part, name in parts.items()
        if name
    )
    places = [table.headings.index(name) + 1 for name in edges.columns]
    how = f"{counted(profile.height, 'KGTK edge' if kgtk else 'row')} of {roles}"
    how += "" if table.has_header else f" in columns {some(places)}"
    return graph, how + (f", with {some(twins)} as values of the ends" if twins else "")


def _exploded(rows: pl.LazyFrame) -> pl.LazyFrame:
    for name, kind in rows.collect_schema().items():
        if kind == pl.List:
            rows = rows.explode(name, empty_as_null=name not in TRIPLE[:2])
    return rows


def _attributes(rows: Batches) -> BatchedStatements:
    names = dict(zip(TRIPLE, ATTRIBUTE, strict=False))
    return BatchedStatements(
        attributes=rows.map(lambda own: with_tags(own.rename(names)).select(ATTRIBUTE))
    )


def _triples(rows: Batches, settings: IngestSettings, by_shape: bool) -> BatchedStatements:
    """Rows such as `entity, label, Paris` become attributes."""
    tag_columns = [name for name in ATTRIBUTE[3:] if name in rows.schema]
    tail = pl.col("tail")
    is_value = pl.any_horizontal(tail.is_null(), is_tagged(tail), pl.col(tag_columns).is_not_null())
    notices: tuple[str, ...] = ()
    if settings.value_relations is not None:
        relations = called(rows.distinct("relation"), settings.value_relations).to_list()
    elif relations := value_relations(rows.filter(~is_value), settings.name_attributes, by_shape):
        shown = some(relations)
        notices = (f"Read as values, not as entities: {shown}. `value_relations` overrides this.",)
    is_value |= pl.col("relation").is_in(relations)
    triples = BatchedStatements(rows.filter(~is_value).select(*TRIPLE), notices=notices)
    return triples + _attributes(rows.filter(is_value))
