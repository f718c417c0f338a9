"""One graph's files to the tables of the data contracts."""

from contextlib import ExitStack
from pathlib import Path

import polars as pl

from ea_dgl.cache.artifact import READINGS, Summary, Workspace
from ea_dgl.common.memory import LackOfMemoryError
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts import AttributeNames, Attributes, Entities, Relations, Triples
from ea_dgl.data_contracts.graphs import WITHHELD
from ea_dgl.data_contracts.writer import TableWriter
from ea_dgl.formats.graph_files import GraphFiles
from ea_dgl.formats.graphs import read_graph
from ea_dgl.formats.settings import IngestSettings
from ea_dgl.formats.streams.scratch import scratch_in
from ea_dgl.formats.tables.table import some
from ea_dgl.formats.terms import called, local_name
from ea_dgl.stages.ingest.classes import select_members
from ea_dgl.stages.ingest.linkable import Linkable
from ea_dgl.stages.ingest.naming import Naming
from ea_dgl.stages.ingest.numbering import Collector, NumberedGraph
from ea_dgl.stages.ingest.other_names import own_labels


def ingest(work: Workspace, side: str, files: GraphFiles, settings: IngestSettings) -> Summary:
    """`side` is `left` or `right`, or the name of one of several sources."""
    whose = f"the {side} graph" if side in SIDES else f"the source {side!r}"
    try:
        with scratch_in(work.folder):
            return _ingest(work.folder, side, whose, files, settings)
    except LackOfMemoryError as error:
        raise LackOfMemoryError(f"to read {whose}, {error}") from None


def _ingest(
    folder: Path, side: str, whose: str, files: GraphFiles, settings: IngestSettings
) -> Summary:
    read = read_graph(files, settings)
    graph, collector = read.batched, Collector(side)
    selection = select_members(graph, files.types, whose)
    collector.add(graph)
    labels, label_nodes = own_labels(graph, collector.relations.ids, collector.attribute_names.ids)
    collector.add(labels)
    numbered = NumberedGraph(collector)

    Relations.write(numbered.relations, folder)
    AttributeNames.write(numbered.attribute_names, folder)
    with TableWriter(Triples, folder) as triples:
        for rows in numbered.triples():
            triples.write(rows)
    naming = Naming(numbered, graph.listed, settings, of_benchmark=bool(files.benchmark))
    linkable = Linkable(numbered, graph + labels, label_nodes, selection.members)
    counts = _write_entities(folder, numbered, naming, linkable, settings.names)

    notices = list(graph.notices)
    if files.types and selection.members is None:
        notices.append(f"T{whose[1:]} has no classes, so --type leaves all of it in.")
    if settings.names and naming.found:
        chosen = some(pl.select(local_name(pl.lit(pl.Series(naming.found)))).to_series())
        read.readings[files.triples[0].role] += f", named by {chosen}"
    elif settings.names and not counts["named_entities"]:
        notices.append(
            f"No entity of {whose} has a name. If an attribute holds the names, give "
            "--set name_attribute=ATTRIBUTE."
        )
    values = counts.pop("attribute_values")
    return counts | {
        "relations": len(numbered.relations),
        "triples": triples.height,
        "attributes": len(numbered.attribute_names),
        "attribute_values": values,
        "classes": selection.classes,
        "missing_types": selection.missing,
        "missing_name_attributes": [
            name
            for name in settings.name_attribute or ()
            if called(numbered.attribute_names["id"], [name]).is_empty()
        ],
        "notices": notices,
        READINGS: read.readings,
    }


def _write_entities(
    folder: Path, graph: NumberedGraph, naming: Naming, linkable: Linkable, with_names: bool
) -> Summary:
    """With their values."""
    linkable_count = named_count = 0
    with ExitStack() as files:
        entities = files.enter_context(TableWriter(Entities, folder))
        attributes = files.enter_context(TableWriter(Attributes, folder))
        withheld = None
        for part in graph.parts():
            values = graph.values(part)
            rows = graph.ids.between(part.start, part.end).with_row_index(offset=part.start)
            rows = rows.with_columns(name=naming.names(part, values))
            rows = rows.with_columns(linkable=linkable.of(part, rows))
            if not with_names:
                rows = rows.with_columns(name=None)
            if not with_names and naming.attributes:
                if withheld is None:
                    (folder / WITHHELD).mkdir()
                    withheld = files.enter_context(TableWriter(Attributes, folder / WITHHELD))
                is_name = values["attribute"].is_in(naming.attributes)
                withheld.write(values.filter(is_name))
                values = values.filter(~is_name)
            attributes.write(values)
            entities.write(rows)
            linkable_count += int(rows["linkable"].sum())
            named_count += rows["name"].count()
    return {
        "entities": entities.height,
        "linkable_entities": linkable_count,
        "named_entities": named_count,
        "attribute_values": attributes.height,
    }
