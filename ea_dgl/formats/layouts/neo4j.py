"""Neo4j's exports: the files of its import tool, and APOC's CSV and JSON."""

import re
from dataclasses import replace

import polars as pl

from ea_dgl.formats.layouts.edges import UNNAMED_RELATION
from ea_dgl.formats.layouts.profile import Profile
from ea_dgl.formats.layouts.record_ids import ID
from ea_dgl.formats.layouts.records import attributes_of, read_records
from ea_dgl.formats.statements import BatchedStatements
from ea_dgl.formats.streams.batches import Batches
from ea_dgl.formats.tables.table import LINE, Table, counted, some

_FIELD = re.compile(r"(?P<name>.*?):(?P<kind>\w+)(?P<list>\[\])?(?:\((?P<space>.*)\))?(?:\{.*\})?")
_APOC_CSV = {
    "_id": ":ID",
    "_labels": ":LABEL",
    "_start": ":START_ID",
    "_end": ":END_ID",
    "_type": ":TYPE",
}
_APOC_JSON = {
    "id": ":ID",
    "labels": ":LABEL",
    "start.id": ":START_ID",
    "end.id": ":END_ID",
    "label": ":TYPE",
}
_TYPES = re.compile(
    r"(?i)(?:start_|end_)?id|label|type|ignore|string|char|boolean|byte|short|int|long|float|double"
    r"|point|duration|(?:local)?(?:date|time|datetime)"
)


def as_import_file(table: Table) -> Table | None:
    """With the headings that the import tool uses, if this is any of Neo4j's exports."""
    headings, rows = {*table.headings}, table.batches
    if table.file.options.id or table.file.options.edges:
        return None
    apoc = {name: _APOC_CSV[name.lower()] for name in headings if name.lower() in _APOC_CSV}
    if {":ID", ":LABEL"} <= {*apoc.values()} or {":START_ID", ":END_ID"} <= {*apoc.values()}:
        return table.changed(lambda own: own.rename(apoc))
    if {"type", "id"} <= {*table.plain_headings} and headings & {"labels", "start.id"}:
        if rows.any(~pl.col("type").is_in(["node", "relationship"])):
            return None
        names = {name: name.removeprefix("properties.") for name in headings} | _APOC_JSON
        kept = [name for name in table.headings if name != names[name]]
        return replace(table, batches=rows.select(LINE, *(pl.col(n).alias(names[n]) for n in kept)))
    kinds = {found["kind"].upper() for found in _fields(table).values()}
    is_marked = any(name.endswith(":ID") or ":ID(" in name or name == ":id" for name in headings)
    return table if is_marked or {"START_ID", "END_ID"} <= kinds else None


def _fields(table: Table) -> dict[str, re.Match[str]]:
    matches = {name: _FIELD.fullmatch(name) for name in table.headings}
    return {name: own for name, own in matches.items() if own and _TYPES.fullmatch(own["kind"])}


def id_spaces(table: Table) -> set[str]:
    return {found["space"] for found in _fields(table).values() if found["space"]}


def read_neo4j(table: Table, spaces: set[str]) -> tuple[BatchedStatements, str]:
    """Where the input has several id `spaces`, each id starts with its own."""
    fields, special, properties = _fields(table), {}, {}
    for heading in table.headings:
        cells, found = pl.col(heading), fields.get(heading)
        kind = found["kind"].upper() if found else ""
        if found and kind in ("ID", "START_ID", "END_ID", "TYPE", "LABEL"):
            special[kind] = (
                f"{found['space']}:" + cells if found["space"] and len(spaces) > 1 else cells
            )
        elif kind != "IGNORE":
            name = found["name"] if found and found["name"] else heading
            properties[name] = cells.str.split(";") if found and found["list"] else cells
    marked = {f":{kind}": cells for kind, cells in special.items()}
    rows = table.batches.select(LINE, **marked, **properties)
    is_edge = pl.col(":START_ID").is_not_null() if "START_ID" in special else pl.lit(False)
    graph, parts = BatchedStatements(), []
    if "ID" in special:
        nodes = rows.filter(~is_edge)
        graph += _nodes(replace(table, batches=nodes.select(LINE, ":ID", *properties)), nodes)
        parts.append(counted(nodes.height, "node"))
    if "START_ID" in special:
        edges = replace(table, batches=rows.filter(is_edge) if "ID" in special else rows)
        graph += _relationships(edges, [*properties])
        parts.append(counted(edges.batches.height, "relationship"))
    return graph, f"a Neo4j export of {' and '.join(parts)}"


def _nodes(table: Table, rows: Batches) -> BatchedStatements:
    graph, _ = read_records(Profile(table), (":ID",), [])
    if ":LABEL" not in rows.schema:
        return graph
    labels = pl.col(":LABEL")
    labels = labels.str.extract_all("[^:;]+") if rows.schema[":LABEL"] == pl.String else labels
    nodes = rows.select(pl.col(":ID").alias(ID), labels)
    return graph + BatchedStatements(attributes=attributes_of(nodes, {"type": pl.col(":LABEL")}))


def _relationships(table: Table, properties: list[str]) -> BatchedStatements:
    if ":END_ID" not in table.headings:
        raise table.fault("it has a column :START_ID, but no :END_ID.")
    table.require(":START_ID", "head")
    table.require(":END_ID", "tail")
    unnamed = pl.lit(table.file.table or UNNAMED_RELATION)
    relation = pl.coalesce(":TYPE", unnamed) if ":TYPE" in table.headings else unnamed
    triples = table.batches.select(head=":START_ID", relation=relation, tail=":END_ID")
    unread = [name for name in properties if table.batches.any(pl.col(name).is_not_null())]
    notices = [f"Properties of relationships were not read: {some(unread)}."] if unread else []
    return BatchedStatements(triples, notices=tuple(notices))
