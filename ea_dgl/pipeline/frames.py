"""Data frames as a job's inputs: each is saved as a Parquet file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import quote

import polars as pl

from ea_dgl.common.errors import InputError


class DataFrame(Protocol):
    """A Polars, pandas or Arrow table."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


type PathLike = str | os.PathLike[str]
type Table = PathLike | DataFrame
type Input = Table | list[Table] | Mapping[str, Table]


def as_input(given: Input | None, stem: Path) -> PathLike | list[PathLike] | None:
    """A dictionary of columns and a list of rows are frames, and no list of tables."""
    named = given if isinstance(given, Mapping) else {}
    if isinstance(given, list | tuple):
        named = {f"{stem.name}{number}": table for number, table in enumerate(given, 1)}
    if not named or not all(map(_is_table, named.values())):
        return None if given is None else _as_path(given, stem)
    stem.mkdir()
    return [_as_path(table, stem / quote(name, safe=" ")) for name, table in named.items()]


def _is_table(given: object) -> bool:
    is_frame = hasattr(given, "__arrow_c_stream__") and hasattr(given, "columns")
    return is_frame or isinstance(given, str | os.PathLike | pl.LazyFrame)


def _as_path(table: Any, stem: Path) -> PathLike:
    if isinstance(table, str | os.PathLike):
        return table
    try:
        frame = table.collect() if isinstance(table, pl.LazyFrame) else pl.DataFrame(table)
    except (TypeError, ValueError) as error:
        raise InputError(f"`{stem.name}` is neither a path nor a data frame: {error}") from None
    path = Path(f"{stem}.parquet")
    frame.rechunk().write_parquet(path)
    return path
