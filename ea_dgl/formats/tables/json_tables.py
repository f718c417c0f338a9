"""JSON and JSON Lines to tables: a row for each object, and a column for each path within it."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from ea_dgl.common.memory import require_memory
from ea_dgl.formats.content import MAX_VALUES, PREVIEW, file_ending
from ea_dgl.formats.input_files import InputFile
from ea_dgl.formats.tables.grid import table_of
from ea_dgl.formats.tables.table import LINE, Table, stacked
from ea_dgl.formats.tables.typed import typed_table
from ea_dgl.formats.text import Block, Text, line_at

MAX_KEYS = 10_000
_GROWTH = 12
"""As Python's objects, a document takes about this many times its size."""
_EMPTY_CELL = 48
_ENDINGS = (".json", ".jsonl", ".ndjson", ".jsonld", ".srj")
_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_SPACE = re.compile(r"[\s\x1e]*")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|["\[\]{}]')

Documents = list[tuple[int, Any]]
"""Each value at the top of a file, after the line on which it starts."""


def is_json(content: bytes, file: InputFile) -> bool:
    return file_ending(file.path) in _ENDINGS or _START.match(content[:4096]) is not None


def read_json(text: Text, of_links: bool) -> list[Table]:
    file = text.file
    if file.preview or len(text.start) <= PREVIEW or not _has_an_object_a_line(text.start):
        return _tables(whole_json(text), file, of_links)
    parts, keys = [], set()
    for block in text.blocks(any_length=True):
        parts += _tables(_documents(block, file), file, of_links, are_lines=True)
        keys.update(parts[-1].headings)
        _check_keys(len(keys), parts[-1].batches.height, file)
    return [replace(parts[0], batches=stacked([part.batches for part in parts]))]


def _has_an_object_a_line(start: bytes) -> bool:
    lines = start.strip().split(b"\n", 2)[:-1]
    try:
        return len(lines) == 2 and all(isinstance(json.loads(line), dict) for line in lines)
    except (ValueError, RecursionError):
        return False


def whole_json(text: Text, typed: bool = False) -> Documents:
    whole = text.whole(_GROWTH)
    return _documents(Block(1, _closed(whole) if text.is_cut else whole), text.file, typed)


def _documents(block: Block, file: InputFile, typed: bool = False) -> Documents:
    """Unless `typed`, numbers become text with all their digits."""
    spelled: dict[str, Any] = {} if typed else {"parse_int": str, "parse_float": _decimal}
    decoder = json.JSONDecoder(parse_constant=lambda _: None, strict=False, **spelled)
    line, text = block
    documents, start, end = [], 0, 0
    try:
        while (at := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            line += text.count("\n", start, at)
            value, end = decoder.raw_decode(text, at)
            documents.append((line, value))
            start = at
    except json.JSONDecodeError as error:
        raise file.fault(f"not valid JSON ({error.msg}).", block.line - 1 + error.lineno) from None
    except RecursionError:
        raise file.fault(
            "nested deeper than the limit.", block.line - 1 + line_at(text, end)
        ) from None
    return documents


def _decimal(number: str) -> str:
    return repr(float(number)).removesuffix(".0") if "e" in number.lower() else number


def _closed(text: str) -> str:
    """The start of a document up to its last whole object, with the open brackets closed."""
    open_now: list[str] = []
    cuts: dict[int, tuple[int, str]] = {}
    for token in _TOKEN.finditer(text):
        if token[0] == '"':
            break
        if token[0] in "[{":
            open_now.append("]" if token[0] == "[" else "}")
        elif token[0] in "]}" and open_now:
            open_now.pop()
            cuts[len(open_now)] = token.end(), "".join(reversed(open_now))
    late = [cut for _, cut in sorted(cuts.items()) if 2 * cut[0] > len(text)]
    return text[: late[0][0]] + late[0][1] if late else text


def _tables(
    documents: Documents, file: InputFile, of_links: bool, are_lines: bool = False
) -> list[Table]:
    try:
        if are_lines or len(documents) != 1:
            lines, items = zip(*documents, strict=True) if documents else ((), ())
            return [_table(items, file, "JSON Lines", of_links, lines)]
        return _from_document(documents[0][1], file, of_links)
    except RecursionError:
        raise file.fault("nested deeper than the limit.") from None
    except UnicodeEncodeError:
        raise file.fault("not valid JSON (it escapes half of a character).") from None


def _from_document(document: Any, file: InputFile, of_links: bool) -> list[Table]:
    if not isinstance(document, dict):
        return [_table(document if isinstance(document, list) else [], file, "JSON", of_links)]
    if isinstance(results := document.get("results"), dict) and "bindings" in results:
        head = document.get("head", {})
        return [sparql_table(head.get("vars", []), results["bindings"], file)]
    if {"columns", "data"} <= document.keys() and isinstance(document["data"], list):
        # pandas' "split" form.
        rows = [document["columns"], *document["data"]]
        if all(isinstance(row, list) for row in rows):
            return [_table(rows, file, "JSON", of_links)]
    values = list(document.values())
    if len(values) > 1 and all(isinstance(value, dict) for value in values):
        if all("0" in value and value.keys() == values[0].keys() for value in values):
            # pandas' default form: an object for each column, by row number.
            items = [{key: own[row] for key, own in document.items()} for row in values[0]]
            return [_table(items, file, "JSON", of_links)]
        if any(values[0].keys() & value.keys() for value in values[1:]):
            items = [{"id": key} | value for key, value in document.items()]
            return [_table(items, file, "JSON by id", of_links)]
    is_record = isinstance(document.get("id"), str) and not document.keys() & {"nodes", "data"}
    if not is_record and (lists := dict(_lists_of_rows(document))):
        tables = {key: _table(items, file, "JSON", of_links) for key, items in lists.items()}
        unread = [key for key in document if not any(path[0] == key for path in tables)]
        note = (f"Keys that were not read: {', '.join(unread[:10])}.",) if unread else ()
        return [replace(table, name=path[-1]).noting(*note) for path, table in tables.items()]
    if all(isinstance(value, list) for value in values) and len({*map(len, values)}) == 1:
        items = [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    elif of_links and not {"left", "right"} <= document.keys():
        items = [{"left": left, "right": right} for left, right in document.items()]
    else:
        items = [document]
    return [_table(items, file, "JSON", of_links)]


def _lists_of_rows(
    document: dict[str, Any], above: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], list[Any]]]:
    for key, value in document.items():
        if isinstance(value, dict):
            yield from _lists_of_rows(value, (*above, key))
        elif isinstance(value, list) and value and isinstance(value[0], dict | list):
            yield (*above, key), value


def sparql_table(variables: list[str], bindings: list[dict[str, Any]], file: InputFile) -> Table:
    """With each term spelled as in SPARQL's TSV results."""

    def term(found: dict[str, str]) -> str:
        value = found["value"]
        if language := found.get("xml:lang"):
            return f'"{value}"@{language}'
        if datatype := found.get("datatype"):
            return f'"{value}"^^<{datatype}>'
        return f"_:{value}" if found.get("type") == "bnode" else value

    try:
        columns = {
            name: [term(row[name]) if name in row else None for row in bindings]
            for name in variables
        }
        frame = pl.DataFrame(columns, schema=dict.fromkeys(variables, pl.String))
    except (KeyError, TypeError):
        raise file.fault("not valid SPARQL results: each binding needs a value.") from None
    return typed_table(frame, file, "SPARQL results")


def _table(
    items: Sequence[Any], file: InputFile, form: str, of_links: bool, lines: Sequence[int] = ()
) -> Table:
    numbers = pl.Series(LINE, lines or range(1, len(items) + 1), dtype=pl.UInt32)
    if items and all(isinstance(item, list) for item in items):
        cells = [["" if cell is None else _text(cell) for cell in item] or [""] for item in items]
        grid = pl.DataFrame({"line": numbers, "cells": cells})
        return table_of([grid], file, f"{form} arrays", of_links)
    columns: dict[str, dict[int, Any]] = {}
    several: set[str] = set()

    def add(row: int, path: str, value: Any) -> None:
        if type(value) is dict:
            for key, inner in value.items():
                add(row, f"{path}.{key}", inner)
        elif type(value) is list:
            for inner in value:
                add(row, path, inner)
        elif value is not None:
            column = columns.setdefault(path, {})
            if row not in column:
                column[row] = _text(value)
            elif type(column[row]) is list:
                column[row].append(_text(value))
            else:
                column[row] = [column[row], _text(value)]
                several.add(path)

    for row, item in enumerate(items):
        if not isinstance(item, dict | None):
            problem = f"item {row + 1:,} is not an object, so it cannot be a row."
            raise file.fault(problem, lines[row] if lines else None)
        for key, value in (item or {}).items():
            if type(value) is str and key in columns and row not in columns[key]:
                columns[key][row] = value
            else:
                add(row, key, value)
        _check_keys(len(columns), len(items), file)
    require_memory(_EMPTY_CELL * len(columns) * len(items))
    frame = {
        path: _column(cells, len(items), path in several) for path, cells in columns.items()
    } | {LINE: numbers}
    return typed_table(pl.DataFrame(frame), file, form)


def _check_keys(keys: int, rows: int, file: InputFile) -> None:
    if keys > MAX_KEYS or keys * rows > MAX_VALUES:
        raise file.fault(
            f"has more than the limit of {MAX_KEYS:,} different keys, "
            f"or of {MAX_VALUES:,} keys times rows."
        )


def _column(cells: dict[int, Any], count: int, as_lists: bool) -> pl.Series:
    values = [*cells.values()] if len(cells) == count else [*map(cells.get, range(count))]
    if as_lists:
        values = [[value] if type(value) is str else value for value in values]
    return pl.Series(values, dtype=pl.List(pl.String) if as_lists else pl.String)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
