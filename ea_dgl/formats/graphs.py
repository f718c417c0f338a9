"""Picks the reader for each of a graph's files, and joins what they say."""

from pathlib import Path

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.formats.benchmark_folder import read_benchmark_graph, under_listed_ids
from ea_dgl.formats.blank_nodes import with_stable_labels
from ea_dgl.formats.content import read_bytes
from ea_dgl.formats.graph_files import GraphFiles
from ea_dgl.formats.layouts import ATTRIBUTES, STATEMENTS, Layout
from ea_dgl.formats.rdf import rdf_format, read_rdf
from ea_dgl.formats.settings import IngestSettings
from ea_dgl.formats.statements import ATTRIBUTE, TRIPLE, Statements
from ea_dgl.formats.tables import Table, read_table
from ea_dgl.formats.terms import called
from ea_dgl.formats.values import is_tagged, value_relations, with_tags


def read_graph(files: GraphFiles, settings: IngestSettings) -> Statements:
    graph, has_rdf = Statements(), False
    if files.benchmark:
        graph += read_benchmark_graph(files.triples, files.benchmark)
    own = [(None if files.benchmark else files.triples, STATEMENTS), (files.attributes, ATTRIBUTES)]
    for path, layout in own:
        if path is None:
            continue
        content = read_bytes(path)
        if syntax := rdf_format(content, path):
            graph += read_rdf(content, syntax, path)
            has_rdf = True
            continue
        table = read_table(content, layout, path)
        _check_ids(table, layout, path)
        graph += Statements(notices=_notices(table))
        if layout is ATTRIBUTES or table.was_wide:
            graph += _attributes(table.rows)
        else:
            graph += _triples(table.rows, settings, only_file=files.attributes is None)
    if graph.triples.is_empty() and graph.attributes.is_empty():
        raise InputError("the file is empty: it holds no triples.", files.triples)
    return under_listed_ids(with_stable_labels(graph) if has_rdf else graph)


def _check_ids(table: Table, layout: Layout, path: Path) -> None:
    ids = pl.col(list(layout.required)[:2])
    broken = table.rows.filter(pl.any_horizontal(ids.str.contains("\n", literal=True)))
    if len(broken):
        raise InputError(
            "an id runs over several lines. Is a quote astray?", path, broken["line"][0]
        )


def _notices(table: Table) -> tuple[str, ...]:
    unread = [f"Columns that were not read: {', '.join(table.unread)}."] if table.unread else []
    return (*table.notices, *unread)


def _attributes(rows: pl.DataFrame) -> Statements:
    renamed = rows.rename(dict(zip(TRIPLE, ATTRIBUTE, strict=False)), strict=False)
    return Statements(attributes=with_tags(renamed).select(ATTRIBUTE))


def _triples(rows: pl.DataFrame, settings: IngestSettings, only_file: bool) -> Statements:
    """Rows such as `entity, label, Paris` become attributes."""
    tag_columns = [name for name in ATTRIBUTE[3:] if name in rows.columns]
    is_value = pl.any_horizontal(is_tagged(pl.col("tail")), pl.col(tag_columns).is_not_null())
    notices: tuple[str, ...] = ()
    if settings.value_relations is not None:
        relations = called(rows["relation"].unique(), settings.value_relations).to_list()
    elif relations := value_relations(rows.filter(~is_value), settings.name_attributes, only_file):
        shown = ", ".join(relations[:10]) + (" and more" if len(relations) > 10 else "")
        notices = (f"Read as values, not as entities: {shown}. `value_relations` overrides this.",)
    are_values = rows.select(is_value | pl.col("relation").is_in(relations)).to_series()
    triples = Statements(rows.filter(~are_values).select(TRIPLE), notices=notices)
    return triples + _attributes(rows.filter(are_values))
