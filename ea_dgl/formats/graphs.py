"""Picks the reader for each of a graph's files, and joins what they say."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.formats.benchmark_folder import read_benchmark_graph, under_listed_ids
from ea_dgl.formats.blank_nodes import with_stable_labels
from ea_dgl.formats.graph_files import GraphFiles
from ea_dgl.formats.input_files import InputFile
from ea_dgl.formats.layouts.read import Context, read_together
from ea_dgl.formats.opening import Rdf, open_input
from ea_dgl.formats.settings import IngestSettings
from ea_dgl.formats.statements import BatchedStatements, Statements
from ea_dgl.formats.tables.read import without_ignored
from ea_dgl.formats.tables.table import Table, counted
from ea_dgl.formats.terms import BLANK

_SHOWN_TABLES = 20


@dataclass
class ReadGraph:
    batched: BatchedStatements = field(default_factory=BatchedStatements)
    readings: dict[str, str] = field(default_factory=dict)
    """How each input was read, by its option's name."""
    has_rdf: bool = False

    @cached_property
    def statements(self) -> Statements:
        """All of them, in memory."""
        return self.batched.whole()


def read_graph(files: GraphFiles, settings: IngestSettings) -> ReadGraph:
    graph = ReadGraph()
    first = files.triples[0]
    context = Context(settings, files.types, has_attribute_files=bool(files.attributes))
    if files.benchmark:
        own = graph.batched = read_benchmark_graph(first.path, files.benchmark)
        graph.readings[first.role] = f"a benchmark folder's graph, {_sizes(own)}"
    else:
        _add(graph, files.triples, context)
    if files.attributes:
        _add(graph, files.attributes, replace(context, of_attributes=True))
    own = graph.batched
    if own.triples.is_empty() and own.attributes.is_empty():
        raise first.fault("the file is empty: it holds no triples or records.")
    own = with_stable_labels(own) if graph.has_rdf else own
    graph.batched = under_listed_ids(own) if files.benchmark else own
    return graph


def _add(graph: ReadGraph, files: tuple[InputFile, ...], context: Context) -> None:
    tables: list[Table] = []
    documents: list[Rdf] = []
    for file in files:
        if isinstance(opened := open_input(file), Rdf):
            documents.append(opened)
        else:
            tables += opened
    _check_table_names(tables, files)
    lines = []
    if documents:
        parts = (_apart(own.statements, number) for number, own in enumerate(documents))
        rdf = _placed(BatchedStatements.chain(parts), files[0].role)
        forms = " and ".join(dict.fromkeys(own.form for own in documents))
        several = f"{counted(len(documents), 'file')}, " if len(files) > 1 else ""
        lines.append(f"{_sizes(rdf)} ({several}{forms})")
        graph.batched, graph.has_rdf = graph.batched + rdf, True
    readings = read_together(without_ignored(tables), replace(context, others=graph.batched))
    for table, statements, how in readings:
        name = table.name or table.file.table if len(readings) + len(documents) > 1 else ""
        lines.append(f"{name}: " * bool(name) + f"{how} ({table.form})")
        graph.batched += _placed(
            BatchedStatements(notices=table.notices) + statements, table.file.role, name
        )
    if not lines:
        raise files[0].fault("the file is empty.")
    more = f"; and {len(lines) - _SHOWN_TABLES:,} more tables" * (len(lines) > _SHOWN_TABLES)
    graph.readings[files[0].role] = "; ".join(lines[:_SHOWN_TABLES]) + more


def _placed(graph: BatchedStatements, *names: str) -> BatchedStatements:
    """With notices that say which input and table they are about."""
    place = ".".join(filter(None, names))
    return replace(graph, notices=tuple(f"{place}: " * bool(place) + own for own in graph.notices))


def _check_table_names(tables: list[Table], files: tuple[InputFile, ...]) -> None:
    names = {own.name or own.file.table for own in tables} - {""}
    for wanted in files[0].options.tables:
        if not any(name.casefold().startswith(wanted.casefold()) for name in names):
            have = f"only {', '.join(sorted(names)[:30])}" if names else "as it is one table"
            raise InputError(f"--read names the table '{wanted}', but this input has none, {have}.")


def _sizes(graph: BatchedStatements) -> str:
    return (
        f"{counted(graph.triples.height, 'edge')} and {counted(graph.attributes.height, 'value')}"
    )


def _apart(graph: BatchedStatements, number: int) -> BatchedStatements:
    """A blank node's label means nothing outside its file."""
    if not number:
        return graph

    def own(*names: str) -> pl.Expr:
        return pl.col(names).str.replace(f"^{BLANK}", f"{BLANK}{number}.")

    triples, attributes = graph.triples, graph.attributes
    return replace(
        graph,
        triples=triples.with_columns(own("head", "tail")),
        attributes=attributes.with_columns(own("entity")),
    )
