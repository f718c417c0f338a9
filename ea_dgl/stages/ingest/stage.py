"""One graph's files to the tables of the data contracts."""

from pathlib import Path

import polars as pl

from ea_dgl.cache.artifact import READINGS, Summary, Workspace
from ea_dgl.common.order import numbered
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts import AttributeNames, Attributes, Entities, Relations, Triples
from ea_dgl.data_contracts.graphs import WITHHELD
from ea_dgl.formats.graph_files import GraphFiles
from ea_dgl.formats.graphs import read_graph
from ea_dgl.formats.settings import NAME_ATTRIBUTES, IngestSettings
from ea_dgl.formats.statements import Statements
from ea_dgl.formats.tables.table import some
from ea_dgl.formats.terms import BLANK, called, local_name
from ea_dgl.stages.ingest.classes import is_instance, select_members, stands_for_a_thing
from ea_dgl.stages.ingest.names import choose_names, labels, name_ranks
from ea_dgl.stages.ingest.other_names import other_name_attributes, with_own_labels


def ingest(work: Workspace, side: str, files: GraphFiles, settings: IngestSettings) -> Summary:
    """`side` is `left` or `right`, or the name of one of several sources."""
    whose = f"the {side} graph" if side in SIDES else f"the source {side!r}"
    read = read_graph(files, settings)
    graph, label_nodes = with_own_labels(read.statements)
    triples, attributes = graph.triples, graph.attributes
    entities, (heads, tails, owners, _) = numbered(
        side, triples["head"], triples["tail"], attributes["entity"], graph.listed["id"]
    )
    relations, (relation,) = numbered(side, triples["relation"])
    attribute_names, (attribute,) = numbered(side, attributes["attribute"])

    ranks = name_ranks(attribute_names["id"], settings.name_attributes)
    ranks = ranks or name_ranks(attribute_names["id"], NAME_ATTRIBUTES)
    numbered_values = attributes.with_columns(owners)
    names = _names(entities, graph, numbered_values, ranks)
    # A benchmark's names are part of its protocol, and a setting is the user's own choice.
    is_settled = files.benchmark or settings.name_attribute
    found = {} if is_settled else other_name_attributes(numbered_values, names, ranks)
    if found:
        others = _beside(entities, labels(numbered_values, found), "index")["label"]
        names = names.fill_null(others)
    entities = entities.with_columns(name=names)

    selection = select_members(graph, files.types, whose)
    linkable = is_instance(graph, relations["id"], attribute_names["id"])
    linkable &= ~pl.col("id").is_in(label_nodes.implode())
    notices = list(graph.notices)
    if selection.members is not None:
        linkable &= pl.col("id").is_in(selection.members.implode())
    else:
        linkable &= ~pl.col("id").str.starts_with(BLANK) | stands_for_a_thing(graph)
        if files.types:
            notices.append(f"T{whose[1:]} has no classes, so --type leaves all of it in.")
    entities = entities.with_columns(linkable=linkable)
    if not settings.names:
        entities = entities.with_columns(name=None)
    elif found:
        chosen = some(pl.select(local_name(pl.lit(pl.Series(list(found))))).to_series())
        read.readings[files.triples[0].role] += f", named by {chosen}"
    elif not names.count():
        notices.append(
            f"No entity of {whose} has a name. If an attribute holds the names, give "
            "--set name_attribute=ATTRIBUTE."
        )

    triples = _distinct_sorted(pl.DataFrame([heads, relation, tails]))
    is_withheld = attributes["attribute"].is_in([] if settings.names else [*ranks, *found])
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
        READINGS: read.readings,
    }


def _names(
    entities: pl.DataFrame, graph: Statements, values: pl.DataFrame, ranks: dict[str, int]
) -> pl.Series:
    entities = _beside(entities, graph.listed.unique("id", keep="first"), "id")
    entities = _beside(entities, labels(values, ranks), "index")
    return choose_names(entities.with_columns(iri=pl.coalesce("iri", "id")))


def _beside(entities: pl.DataFrame, table: pl.DataFrame, key: str) -> pl.DataFrame:
    return entities.cast({"index": pl.Int32}).join(table, on=key, how="left", maintain_order="left")


def _distinct_sorted(table: pl.DataFrame) -> pl.DataFrame:
    differs = pl.any_horizontal(pl.all().ne_missing(pl.all().shift()))
    return table.sort(table.columns).filter(differs)


def _write_attributes(attributes: pl.DataFrame, folder: Path) -> int:
    folder.mkdir(exist_ok=True)
    distinct = _distinct_sorted(attributes)
    Attributes.write(distinct, folder)
    return len(distinct)
