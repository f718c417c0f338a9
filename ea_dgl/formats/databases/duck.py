"""A DuckDB file."""

from pathlib import Path
from typing import Any

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.formats.databases.dump import Budget, Dump, DumpedTable, in_fixed_order
from ea_dgl.formats.locations import missing_driver
from ea_dgl.formats.tables.table import ForeignKey

_CONFINED: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
"""A view could otherwise read other files or the network."""


def dump_duckdb(path: Path, only: tuple[str, ...], limit: int | None) -> Dump:
    try:
        import duckdb
    except ImportError:
        raise missing_driver(str(path), "duckdb", "duckdb") from None
    try:
        with duckdb.connect(path, read_only=True, config=_CONFINED) as connection:
            return _dump(connection, only, limit, Budget(path))
    except duckdb.Error as error:
        reason = str(error).partition("\n")[0][:200]
        raise InputError(f"not a DuckDB database that can be read ({reason}).", path) from None


def _named(schema: str, table: str) -> str:
    return table if schema == "main" else f"{schema}.{table}"


def _quoted(*names: str) -> str:
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


def _dump(connection: Any, only: tuple[str, ...], limit: int | None, budget: Budget) -> Dump:
    listed = connection.sql(
        "SELECT table_catalog, table_schema, table_name, table_type FROM information_schema.tables"
    ).fetchall()
    places = {_named(schema, table): (own, schema, table) for own, schema, table, _ in listed}
    views = [_named(schema, table) for _, schema, table, kind in listed if kind == "VIEW"]
    sources = {
        name: connection.sql(f"FROM {_quoted(*places[name])}")
        for name in budget.chosen(places.keys() - views, views, only)
    }
    for source in sources.values() if limit is None else ():
        budget.count(source.count("*").fetchall()[0][0] * len(source.columns))
    constraints = connection.sql(
        "SELECT schema_name, table_name, constraint_type, constraint_column_names, "
        "referenced_table, referenced_column_names FROM duckdb_constraints() "
        "ORDER BY constraint_index"
    ).fetchall()
    spelled = {name.casefold(): name for name in places}
    dumped = {}
    for name, source in sources.items():
        own = [row[2:] for row in constraints if _named(*row[:2]) == name]
        key = next((tuple(columns) for kind, columns, *_ in own if kind == "PRIMARY KEY"), ())
        references = tuple(
            ForeignKey((*columns,), spelled[_named(places[name][1], table).casefold()], (*targets,))
            for kind, columns, table, targets in own
            if kind == "FOREIGN KEY"
        )
        needed = {*key, *(column for reference in references for column in reference.columns)}
        types = dict(zip(source.columns, map(str, source.types), strict=True))
        binary = tuple(n for n, kind in types.items() if kind == "BLOB" and n not in needed)
        # Polars has no type for these.
        as_text = ("INTERVAL", "UUID", "HUGEINT", "UHUGEINT", "BIT", "UNION", "TIME WITH", "BIGNUM")
        cells = [
            f"{_quoted(column)}{'::VARCHAR' * kind.startswith(as_text)} AS {_quoted(column)}"
            for column, kind in types.items()
            if column not in binary
        ]
        source = source if limit is None else source.limit(limit)
        rows = budget.spend(source.project(", ".join(cells)).pl()) if cells else pl.DataFrame()
        dumped[name] = DumpedTable(in_fixed_order(rows, key), key, references, binary)
    return Dump("DuckDB", dumped)
