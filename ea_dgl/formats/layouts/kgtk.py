"""KGTK edge files, in which a value's first character gives its type."""

import polars as pl

from ea_dgl.formats.layouts.decide import Edges
from ea_dgl.formats.streams.batches import Batches
from ea_dgl.formats.streams.distinct import Distinct
from ea_dgl.formats.tables.headings import among, plain
from ea_dgl.formats.tables.table import Table
from ea_dgl.formats.terms import XSD

_RESPELLED = {
    r"^'(.*)'(@[A-Za-z0-9\-]+)$": '"${1}"${2}',
    r"^\^\+?(-?[0-9]{4,})-[0-9\-]+T[^/]*/[0-9]$": f'"${{1}}"^^{XSD}gYear',
    r"^\^\+?(-?[0-9]{4,}-[0-9]{2})-[0-9]{2}T[^/]*/10$": f'"${{1}}"^^{XSD}gYearMonth',
    r"^\^\+?(-?[0-9][0-9\-]+)(?:T00:00:00Z?)?(?:/[0-9]+)?$": f'"${{1}}"^^{XSD}date',
    r"^\^\+?(-?[0-9][^/]+)(?:/[0-9]+)?$": f'"${{1}}"^^{XSD}dateTime',
    r"^@([+\-0-9.]+)/([+\-0-9.]+)$": f'"${{1}}, ${{2}}"^^{XSD}string',
    r"^(?:\+|(-))([0-9.eE+\-]+)(?:\[.*\])?(?:Q[0-9]+)?$": f'"${{1}}${{2}}"^^{XSD}decimal',
}


def is_kgtk(table: Table, edges: Edges) -> bool:
    return list(map(plain, edges.columns)) == ["node1", "label", "node2"] and table.has_header


def from_kgtk(rows: Batches, table: Table) -> tuple[Batches, tuple[str, ...]]:
    """The rows with their values spelled as in RDF, and a notice of those that are left out."""
    notices: tuple[str, ...] = ()
    for ids in among(table.plain_headings, "id")[:1]:
        qualifies = Distinct(table.batches.column(ids)).holds(pl.col("head"))
        if 0 < (count := rows.count(qualifies)) < rows.height:
            notices = (f"Left out edges that qualify other edges ({count:,}).",)
            rows = rows.filter(~qualifies)
    # Kept, as they are read several times.
    return Batches.of(rows.map(_as_rdf)), notices


def _as_rdf(rows: pl.LazyFrame) -> pl.LazyFrame:
    tail = pl.col("tail")
    # A bar between two texts separates the items of a list.
    items = tail.str.replace_all(r"('@[A-Za-z0-9\-]+)\|'", "${1}\0'").str.split("\0")
    rows = rows.with_columns(items).explode("tail")
    for spelling, as_rdf in _RESPELLED.items():
        rows = rows.with_columns(tail.str.replace(spelling, as_rdf))
    unescaped = tail.str.replace_many({"\\'": "'", '\\"': '"', "\\|": "|", "\\\\": "\\"})
    return rows.with_columns(unescaped)
