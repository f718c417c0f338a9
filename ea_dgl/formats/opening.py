"""Finds out what kind of file an input is, and reads it as RDF or as tables."""

from dataclasses import dataclass, replace

from ea_dgl.formats.content import PARQUET, first_bytes, read_bytes
from ea_dgl.formats.databases.tables import is_database, read_database
from ea_dgl.formats.input_files import InputFile
from ea_dgl.formats.rdf import rdf_format, read_rdf
from ea_dgl.formats.statements import Statements
from ea_dgl.formats.tables.parquet import read_parquet
from ea_dgl.formats.tables.read import is_sparql_xml, read_tables
from ea_dgl.formats.tables.table import Table
from ea_dgl.formats.tables.typed import typed_table


@dataclass(frozen=True)
class Rdf:
    statements: Statements
    form: str


def open_input(file: InputFile, of_links: bool = False) -> Rdf | list[Table]:
    with file.faults_named():
        if is_database(file.path):
            tables = read_database(file)
        elif file.preview and first_bytes(file.path).startswith(PARQUET):
            tables = [typed_table(read_parquet(None, file), file, "Parquet")]
        else:
            content = read_bytes(file.path, file.preview)
            if not is_sparql_xml(content) and (syntax := rdf_format(content, file.path)):
                return Rdf(read_rdf(content, syntax, file), syntax.name)
            tables = read_tables(content, file, of_links)
    return [_with_own_options(table) if table.name else table for table in tables]


def _with_own_options(table: Table) -> Table:
    options = table.file.options.for_table(table.name)
    file = table.file.model_copy(update={"options": options, "table": table.name})
    return replace(table, file=file)
