"""Puts the parts of one table together: files with the same columns."""

import re
from dataclasses import replace
from functools import cache, partial
from os.path import commonprefix

import polars as pl

from ea_dgl.formats.input_files import Shown
from ea_dgl.formats.streams.batches import copied
from ea_dgl.formats.tables.table import LINE, Table, counted, stacked


def joined_parts(tables: list[Table]) -> list[Table]:
    groups: dict[object, list[Table]] = {}
    ids_clash = cache(partial(_ids_clash, tables))
    for table in (_with_header(table, tables) for table in tables):
        options = table.file.options
        # `authors.csv` and `venues.csv` may both have an id and a name. Parts are named alike.
        family = table.name or re.sub(r"[0-9a-f]{8}[0-9a-f\-]+|[0-9]+", "", table.file.table)
        kind = frozenset(table.headings), options.id, options.edges, options.references
        is_apart = table.name or (table.plain_headings and ids_clash(tuple(table.headings)))
        groups.setdefault((kind, family if is_apart else ""), []).append(table)
    return [_joined(parts) if len(parts) > 1 else parts[0] for parts in groups.values()]


def _ids_clash(tables: list[Table], headings: tuple[str, ...]) -> bool:
    """Whether files with these columns and unlike names number their rows anew."""
    peers = [other for other in tables[:50] if (*other.headings,) == headings]
    if len(peers) < 2:
        return False
    firsts = [copied(next(iter(other.batches.select(headings[0])))).to_series() for other in peers]
    if any(cells.dtype != pl.String or cells.is_duplicated().any() for cells in firsts):
        return False
    every = pl.concat(firsts)
    return 2 * every.is_duplicated().sum() > min(map(len, firsts))


def _with_header(table: Table, tables: list[Table]) -> Table:
    """A file that was cut into parts has its header in one of them."""
    if table.has_header or table.file.options.header is False:
        return table
    headed = [
        other
        for other in tables
        if other.has_header
        and len(other.headings) == len(table.headings)
        and (_shared_start(table, other) or other.batches.is_empty())
    ]
    if not headed:
        return table
    nearest = max(headed, key=lambda other: _shared_start(table, other))
    if nearest.batches.height and _shared_start(table, nearest) < len(table.file.table) // 2:
        return table
    names = dict(zip(table.headings, nearest.headings, strict=True))
    return replace(table.changed(lambda rows: rows.rename(names)), has_header=True)


def _shared_start(one: Table, other: Table) -> int:
    return len(commonprefix([one.file.table, other.file.table]))  # noqa: RUF071


def _joined(parts: list[Table]) -> Table:
    rows = stacked(
        [
            part.batches.with_columns(
                pl.format("{} of {}", pl.col(LINE), pl.lit(part.file.table)).alias(LINE)
            )
            for part in parts
        ]
    )
    first = parts[0]
    name = commonprefix([part.file.table for part in parts]).rstrip("0123456789-_. /")  # noqa: RUF071
    name = re.sub(r"[/_\-.](?:part|data)$", "", name) or first.file.table
    origin = first.file.origin and Shown(first.file.origin.text.rpartition("/")[0])
    place = {"table": name, "path": first.file.path.parent, "origin": origin}
    file = first.file.model_copy(update=place)
    forms = " or ".join(dict.fromkeys(part.form for part in parts))
    return replace(
        first,
        batches=rows,
        file=file,
        form=f"{counted(len(parts), 'file')}, {forms}",
        notices=tuple(f"{part.file.table}: {notice}" for part in parts for notice in part.notices),
    )
