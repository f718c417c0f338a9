"""One graph's files to the tables of the data contracts."""

from pathlib import Path

import polars as pl

from ea_dgl.cache.artifact import Summary, Workspace
from ea_dgl.common.order import numbered
from ea_dgl.common.settings import Side
from ea_dgl.data_contracts import AttributeNames, Attributes, Entities, Relations, Triples
from ea_dgl.data_contracts.graphs import WITHHELD
from ea_dgl.formats.graph_files import GraphFiles
from ea_dgl.formats.graphs import read_graph
from ea_dgl.formats.settings import NAME_ATTRIBUTES, IngestSettings
from ea_dgl.formats.statements import Statements
from ea_dgl.formats.terms import called
from ea_dgl.stages.ingest.classes import is_instance, select_members
from ea_dgl.stages.ingest.names import choose_names, labels, name_ranks


def ingest(work: Workspace, side: Side, files: GraphFiles, settings: IngestSettings) -> Summary:
    graph = read_graph(files, settings)
    triples, attributes = graph.triples, graph.attributes
    entities, (heads, tails, owners, _) = numbered(
        side, triples["head"], triples["tail"], attributes["entity"], graph.listed["id"]
    )
    relations, (relation,) = numbered(side, triples["relation"])
    attribute_names, (attribute,) = numbered(side, attributes["attribute"])

    ranks = name_ranks(attribute_names["id"], settings.name_attributes)
    ranks = ranks or name_ranks(attribute_names["id"], NAME_ATTRIBUTES)
    linkable = is_instance(graph, relations["id"], attribute_names["id"])
    selection = select_members(graph, files.types, side)
    notices = list(graph.notices)
    if selection.members is not None:
        linkable &= pl.col("id").is_in(selection.members.implode())
    elif files.types:
        notices.append(f"The {side} graph has no classes, so --type leaves all of it in.")
    names = _names(entities, graph, owners, ranks) if settings.names else None
    entities = entities.with_columns(name=names, linkable=linkable)

    triples = _distinct_sorted(pl.DataFrame([heads, relation, tails]))
    is_withheld = attributes["attribute"].is_in([] if settings.names else list(ranks))
    attributes = attributes.with_columns(owners, attribute)
    if is_withheld.any():
        _write_attributes(attributes.filter(is_withheld), work.folder / WITHHELD)
    values = _write_attributes(attributes.filter(~is_withheld), work.folder)
    Entities.write(entities, work.folder)
    Relations.write(relations, work.folder)
    AttributeNames.write(attribute_names, work.folder)
    Triples.write(triples, work.folder)
    return {
        "entities": len(entities),
        "linkable_entities": entities["linkable"].sum(),
        "named_entities": entities["name"].count(),
        "relations": len(relations),
        "triples": len(triples),
        "attributes": len(attribute_names),
        "attribute_values": values,
        "classes": selection.classes,
        "missing_types": selection.missing,
        "missing_name_attributes": [
            name
            for name in settings.name_attribute or ()
            if called(attribute_names["id"], [name]).is_empty()
        ],
        "notices": notices,
    }


def _names(
    entities: pl.DataFrame, graph: Statements, owners: pl.Series, ranks: dict[str, int]
) -> pl.Series:
    labelled = labels(graph.attributes.with_columns(owners), ranks)
    entities = entities.cast({"index": pl.Int32})
    for table, key in ((graph.listed, "id"), (labelled, "index")):
        entities = entities.join(table, on=key, how="left", maintain_order="left")
    return choose_names(entities.with_columns(iri=pl.coalesce("iri", "id")))


def _distinct_sorted(table: pl.DataFrame) -> pl.DataFrame:
    differs = pl.any_horizontal(pl.all().ne_missing(pl.all().shift()))
    return table.sort(table.columns).filter(differs)


def _write_attributes(attributes: pl.DataFrame, folder: Path) -> int:
    folder.mkdir(exist_ok=True)
    distinct = _distinct_sorted(attributes)
    Attributes.write(distinct, folder)
    return len(distinct)
