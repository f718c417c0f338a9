"""Picks the reader for a file's tables."""

from dataclasses import replace

import polars as pl

from ea_dgl.formats.content import PARQUET, WORKBOOKS, all_bytes
from ea_dgl.formats.input_files import InputFile
from ea_dgl.formats.tables.delimited import delimited_rows
from ea_dgl.formats.tables.grid import table_of
from ea_dgl.formats.tables.json_tables import is_json, read_json, sparql_table
from ea_dgl.formats.tables.parquet import read_parquet
from ea_dgl.formats.tables.table import Table
from ea_dgl.formats.text import Text

SPARQL_RESULTS = "http://www.w3.org/2005/sparql-results#"


def read_tables(content: bytes, file: InputFile, of_links: bool = False) -> list[Table]:
    """Only JSON can hold several. An empty file gives one with no columns.

    `content` is all of the file, or what `read_start` gives.
    """
    width = 2 if of_links else 3
    if content.startswith(PARQUET) and content.endswith(PARQUET):
        return [read_parquet(content, file)]
    if content.startswith(WORKBOOKS):
        from ea_dgl.formats.tables.workbook import workbook_rows

        grid, sheet, notices = workbook_rows(content, width, file)
        return [table_of([grid], file, f"sheet {sheet!r}", of_links).noting(*notices)]
    if is_sparql_xml(content):
        return [_sparql_xml(content, file)]
    text = Text(content, file)
    if is_json(content, file):
        tables = read_json(text, of_links)
    else:
        grids, dialect = delimited_rows(text.blocks(), width, file)
        tables = [table_of(grids, file, str(dialect), of_links)]
    if text.encoding == "UTF-8":
        return tables
    return [replace(table, form=f"{text.encoding}, {table.form}") for table in tables]


def is_sparql_xml(content: bytes) -> bool:
    start = content[:1024].removeprefix(b"\xef\xbb\xbf").lstrip()
    return start.startswith(b"<") and b"<sparql" in start and SPARQL_RESULTS.encode() in start


def _sparql_xml(content: bytes, file: InputFile) -> Table:
    from ea_dgl.formats.xml import XML_GROWTH, parse_xml

    root = parse_xml(all_bytes(content, file, XML_GROWTH), file.path, cut=file.preview)
    bindings = [
        {
            binding.get("name", ""): {
                "type": str(term.tag).rpartition("}")[2],
                "value": term.text or "",
                "xml:lang": term.get("{http://www.w3.org/XML/1998/namespace}lang"),
                "datatype": term.get("datatype"),
            }
            for binding in result
            for term in binding
        }
        for result in root.iter("{*}result")
    ]
    return sparql_table([name.get("name", "") for name in root.iter("{*}variable")], bindings, file)


def without_ignored(tables: list[Table]) -> list[Table]:
    """Each column that an input's options ignore must stand in one of its tables."""
    ignored = [(name, table) for table in tables for name in table.file.options.ignore]
    found = {(table.file.role, name) for name, table in ignored if table.has_column(name)}
    for name, table in ignored:
        if (table.file.role, name) not in found:
            table.column(name)
    return [_narrowed(table) for table in tables]


def _narrowed(table: Table) -> Table:
    options = table.file.options
    lacking = [
        own for own in table.file.partition if table.headings and own[0] not in table.headings
    ]
    rows = table.batches.with_columns(*(pl.lit(value).alias(name) for name, value in lacking))
    if not (dropped := [table.column(name) for name in options.ignore if table.has_column(name)]):
        return replace(table, batches=rows)
    # A column's number counts the ignored ones too.
    named = {
        key: tuple(table.column(name) if table.has_column(name) else name for name in names)
        for key in ("id", "edges", "columns")
        if (names := getattr(options, key))
    }
    file = table.file.model_copy(update={"options": options.model_copy(update=named)})
    form = f"{table.form}, ignoring {', '.join(dropped)}"
    key = () if {*table.primary_key} & {*dropped} else table.primary_key
    references = tuple(own for own in table.foreign_keys if not {*own.columns} & {*dropped})
    table = replace(table, primary_key=key, foreign_keys=references)
    return replace(table, batches=rows.map(lambda own: own.drop(dropped)), file=file, form=form)
