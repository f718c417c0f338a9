"""SQLite, PostgreSQL and whatever else SQLAlchemy has a driver for. It only ever reads."""

import sqlite3
import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import polars as pl
import sqlalchemy as sa

from ea_dgl.common.errors import InputError
from ea_dgl.formats.databases.dump import Budget, Dump, DumpedTable, in_fixed_order
from ea_dgl.formats.locations import connection_fault, missing_driver, with_secrets
from ea_dgl.formats.tables.table import ForeignKey

_BATCH = 5000
_PATIENCE = 20
"""Seconds to wait for a connection."""
_SYSTEMS = {"sqlite": "SQLite", "postgresql": "PostgreSQL", "mysql": "MySQL"}


def dump_sqlite(path: Path, only: tuple[str, ...], limit: int | None) -> Dump:
    # Even to read, SQLite would put files beside a database that has a write-ahead log.
    with path.open("rb") as file:
        is_at_rest = file.read(19)[18:] == b"\2" and not Path(f"{path}-wal").exists()
    address = f"{path.absolute().as_uri()}?{'immutable=1' if is_at_rest else 'mode=ro'}"
    engine = sa.create_engine(
        "sqlite://", creator=lambda: sqlite3.connect(address, uri=True), poolclass=sa.NullPool
    )
    try:
        with engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            return _dump(connection, only, limit, Budget(path))
    except (sa.exc.SQLAlchemyError, sqlite3.Error) as error:
        reason = str(getattr(error, "orig", error))[:200]
        raise InputError(f"not a SQLite database that can be read ({reason}).", path) from None


def dump_url(url: str, only: tuple[str, ...], limit: int | None) -> Dump:
    address = with_secrets(url)
    try:
        with _engine(address, url).connect() as connection:
            if connection.dialect.name == "postgresql":
                # All tables as of one moment, with dates that do not depend on the server.
                connection.execution_options(
                    isolation_level="REPEATABLE READ", postgresql_readonly=True
                )
                connection.exec_driver_sql("SET LOCAL DateStyle = ISO; SET LOCAL TimeZone = UTC")
            return _dump(connection, only, limit, Budget(url))
    except InputError:
        raise
    except Exception as error:
        # Each driver has errors of its own, and a traceback could show the password.
        raise connection_fault(url, getattr(error, "orig", None) or error) from None


def _engine(address: str, url: str) -> sa.Engine:
    parts = sa.make_url(address)
    is_postgres = parts.drivername in ("postgres", "postgresql", "postgresql+psycopg")
    if is_postgres:
        query = {"connect_timeout": str(_PATIENCE), "client_encoding": "utf8"} | {**parts.query}
        parts = parts.set(drivername="postgresql+psycopg", query=query)
    try:
        return sa.create_engine(parts, poolclass=sa.NullPool)
    except ImportError as error:
        if is_postgres:
            raise missing_driver(url, "psycopg", "postgres") from None
        raise missing_driver(url, error.name or parts.drivername) from None
    except sa.exc.NoSuchModuleError:
        problem = "neither s3://, https:// nor a database that SQLAlchemy has a dialect for."
        raise InputError(problem, url) from None


def _dump(
    connection: sa.Connection, only: tuple[str, ...], limit: int | None, budget: Budget
) -> Dump:
    inspector = sa.inspect(connection)
    default = inspector.default_schema_name

    def named(schema: str | None, table: str) -> str:
        return table if schema in (None, default) else f"{schema}.{table}"

    system = connection.dialect.name
    schemas: list[Any] = inspector.get_schema_names() if system == "postgresql" else [None]
    schemas = [schema for schema in schemas if schema != "information_schema"]
    tables = {named(s, t): (s, t) for s in schemas for t in inspector.get_table_names(s)}
    views = {named(s, t): (s, t) for s in schemas for t in inspector.get_view_names(s)}
    if system == "postgresql":
        views |= {
            named(s, t): (s, t) for s in schemas for t in inspector.get_materialized_view_names(s)
        }
        # A partition's rows are read through the table that it is part of.
        for schema, table in connection.exec_driver_sql(
            "SELECT n.nspname, c.relname FROM pg_class c JOIN pg_namespace n "
            "ON n.oid = c.relnamespace WHERE c.relispartition AND c.relkind IN ('r', 'p')"
        ):
            views[named(schema, table)] = tables.pop(named(schema, table))
    places = {name: (tables | views)[name] for name in budget.chosen(tables, views, only)}
    with warnings.catch_warnings(action="ignore", category=sa.exc.SAWarning):
        columns = {name: inspector.get_columns(t, s) for name, (s, t) in places.items()}
    sources = {name: sa.table(t, schema=s) for name, (s, t) in places.items()}
    for name, source in sources.items() if limit is None else ():
        rows = connection.scalar(sa.select(sa.func.count()).select_from(source))
        budget.count((rows or 0) * len(columns[name]))
    spelled = {name.casefold(): name for name in places} | {name: name for name in places}
    dumped = {}
    for name, (schema, table) in places.items():
        key = tuple(inspector.get_pk_constraint(table, schema)["constrained_columns"])
        references = []
        for own in inspector.get_foreign_keys(table, schema):
            # SQLite keeps a reference in the letter case in which it was typed.
            target = named(own["referred_schema"], own["referred_table"])
            target = spelled.get(target) or spelled.get(target.casefold(), target)
            ends = tuple(own["constrained_columns"]), tuple(own["referred_columns"])
            if target in places or target not in views:
                references.append(ForeignKey(ends[0], target, ends[1]))
        needed = {*key, *(column for own in references for column in own.columns)}
        types = {own["name"]: own["type"] for own in columns[name]}
        binary = [n for n, kind in types.items() if _is_binary(kind) and n not in needed]
        kept = {column: kind for column, kind in types.items() if column not in binary}
        frame = _rows(connection, sources[name], kept, limit, budget) if kept else pl.DataFrame()
        references.sort(key=lambda own: [*types].index(own.columns[0]))
        dumped[name] = DumpedTable(in_fixed_order(frame, key), key, (*references,), (*binary,))
    return Dump(_SYSTEMS.get(system, system), dumped)


def _is_binary(kind: object) -> bool:
    return isinstance(kind, sa.LargeBinary | sa.BINARY | sa.VARBINARY)


def _rows(
    connection: sa.Connection,
    source: sa.TableClause,
    types: dict[str, Any],
    limit: int | None,
    budget: Budget,
) -> pl.DataFrame:
    """The database spells each value as text, which is quicker than a Python object for each."""

    lists = [name for name, kind in types.items() if isinstance(kind, sa.ARRAY)]

    def text(name: str, kind: object) -> Any:
        if _is_binary(kind) and connection.dialect.name != "postgresql":
            return sa.func.hex(sa.column(name))
        return sa.cast(sa.column(name), sa.ARRAY(sa.Text) if name in lists else sa.Text)

    texts = (text(name, kind).label(f"c{at}") for at, (name, kind) in enumerate(types.items()))
    query = sa.select(*texts).select_from(source).limit(limit)
    schema = pl.Schema(
        {name: pl.List(pl.String) if name in lists else pl.String() for name in types}
    )
    parts = [schema.to_frame(), *map(budget.spend, _batches(connection, query, schema))]
    # As in other typed tables: 1.0 is 1, and a time follows its date after a T.
    respelled = {sa.Float: (r"\.0$", ""), sa.DateTime: (r"^(\S+) (\S+)$", "${1}T${2}")}
    frame = pl.concat(parts, rechunk=True)
    for at, kind in enumerate(types.values()):
        for family, (old, new) in respelled.items():
            if isinstance(kind, family):
                cells = frame.to_series(at).str.replace(old, new).str.strip_suffix("T00:00:00")
                frame.replace_column(at, cells)
    return frame


def _batches(connection: sa.Connection, query: Any, schema: pl.Schema) -> Iterator[pl.DataFrame]:
    """From the driver's own cursor, as SQLAlchemy's rows would double the time."""
    driver: Any = connection.connection.driver_connection
    # PostgreSQL sends a named cursor's rows in parts, so that the limit can stop them.
    name = ["ea_dgl"] if connection.dialect.driver.startswith("psycopg") else []
    text = query.compile(connection, compile_kwargs={"literal_binds": True})
    with closing(driver.cursor(*name)) as cursor:
        cursor.execute(str(text), ())
        while batch := cursor.fetchmany(_BATCH):
            columns = ([row[at] for row in batch] for at in range(len(schema)))
            yield pl.DataFrame(dict(zip(schema, columns, strict=True)), schema)
