"""A database, as a file or behind a URL, to tables."""

from dataclasses import replace
from pathlib import Path

from ea_dgl.formats.content import database_kind, first_bytes
from ea_dgl.formats.databases.dump import ENDING, Dump
from ea_dgl.formats.input_files import InputFile
from ea_dgl.formats.locations import Location
from ea_dgl.formats.tables.table import ForeignKey, Table, distinct_headings, some
from ea_dgl.formats.tables.typed import PREVIEW_ROWS, typed_table


def is_database(path: Path) -> bool:
    return path.suffix == ENDING or database_kind(first_bytes(path)) is not None


def dump(place: Location, only: tuple[str, ...], preview: bool = False) -> Dump:
    limit = PREVIEW_ROWS if preview else None
    if isinstance(place, Path) and place.suffix == ENDING:
        return Dump.read(place)
    if isinstance(place, Path) and database_kind(first_bytes(place)) == "DuckDB":
        from ea_dgl.formats.databases.duck import dump_duckdb

        return dump_duckdb(place, only, limit)
    from ea_dgl.formats.databases.sql import dump_sqlite, dump_url

    if isinstance(place, Path):
        return dump_sqlite(place, only, limit)
    return dump_url(place, only, limit)


def read_database(file: InputFile) -> list[Table]:
    found = dump(file.path, file.options.only, file.preview)
    headings = {
        name: {own.casefold(): distinct_headings([own])[0] for own in table.rows.columns}
        for name, table in found.tables.items()
    }

    def spelled(table: str, columns: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(headings.get(table, {}).get(own.casefold(), own) for own in columns)

    tables = []
    for name, own in found.tables.items():
        table = typed_table(own.rows, file, found.system, name, named_columns=True)
        if own.binary_columns:
            table = table.noting(f"Binary columns were not read: {some(own.binary_columns)}.")
        references = tuple(
            ForeignKey(spelled(name, key.columns), key.table, spelled(key.table, key.targets))
            for key in own.foreign_keys
        )
        key = spelled(name, own.primary_key)
        tables.append(replace(table, primary_key=key, foreign_keys=references))
    return tables
