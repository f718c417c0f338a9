"""Finds out what kind of file an input is, and reads it as RDF or as tables."""

from dataclasses import dataclass, replace

from ea_dgl.formats.content import read_start
from ea_dgl.formats.databases.tables import is_database, read_database
from ea_dgl.formats.input_files import InputFile
from ea_dgl.formats.rdf import rdf_format, read_rdf
from ea_dgl.formats.statements import BatchedStatements
from ea_dgl.formats.tables.parquet import is_parquet, read_parquet
from ea_dgl.formats.tables.read import is_sparql_xml, read_tables
from ea_dgl.formats.tables.table import Table


@dataclass(frozen=True)
class Rdf:
    statements: BatchedStatements
    form: str


def open_input(file: InputFile, of_links: bool = False) -> Rdf | list[Table]:
    with file.faults_named():
        if is_database(file.path):
            tables = read_database(file)
        elif is_parquet(file.path):
            tables = [read_parquet(None, file)]
        else:
            start = read_start(file.path)
            if not is_sparql_xml(start) and (syntax := rdf_format(start, file.path)):
                return Rdf(read_rdf(start, syntax, file), syntax.name)
            tables = read_tables(start, file, of_links)
    return [_with_own_options(table) if table.name else table for table in tables]


def _with_own_options(table: Table) -> Table:
    options = table.file.options.for_table(table.name)
    file = table.file.model_copy(update={"options": options, "table": table.name})
    return replace(table, file=file)
