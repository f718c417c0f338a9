"""A database's tables at one moment, and the file that keeps them."""

import io
import json
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.common.memory import require_memory
from ea_dgl.formats.content import GIB, MAX_VALUES, MAX_WHOLE, UNPACKING_FAULTS, check_size
from ea_dgl.formats.streams.batches import WORK
from ea_dgl.formats.tables.table import ForeignKey, some

ENDING = ".ea-dgl-tables"
FORMAT_VERSION = 1
MAX_TABLES = 1000
_CELL = 32
"""The bytes that a value takes at least, as it is fetched and then as text."""
_INDEX = "index.json"


@dataclass(frozen=True)
class DumpedTable:
    rows: pl.DataFrame
    primary_key: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()
    binary_columns: tuple[str, ...] = ()
    """They are not read."""


@dataclass(frozen=True)
class Dump:
    system: str
    tables: dict[str, DumpedTable]

    def write(self, path: Path) -> None:
        """The same data gives the same bytes, in whatever order the database sent its rows."""
        index = {"format_version": FORMAT_VERSION, "system": self.system, "tables": {}}
        keys = {}
        with zipfile.ZipFile(path, "w") as archive:
            for number, (name, table) in enumerate(self.tables.items()):
                content = io.BytesIO()
                table.rows.rechunk().write_parquet(content, compression="lz4", statistics=False)
                archive.writestr(zipfile.ZipInfo(f"{number}.parquet"), content.getvalue())
                keys[name] = {
                    "primary_key": table.primary_key,
                    "foreign_keys": list(map(asdict, table.foreign_keys)),
                    "binary_columns": table.binary_columns,
                }
            archive.writestr(zipfile.ZipInfo(_INDEX), json.dumps(index | {"tables": keys}))

    @classmethod
    def read(cls, path: Path) -> "Dump":
        try:
            with zipfile.ZipFile(path) as archive:
                check_size(
                    sum(own.file_size for own in archive.filelist), path.stat().st_size, path
                )
                index = json.loads(archive.read(_INDEX))
                if index["format_version"] > FORMAT_VERSION:
                    raise InputError("written by a newer release. Upgrade ea-dgl.", path)
                tables = {
                    name: DumpedTable(
                        pl.read_parquet(archive.read(f"{number}.parquet")),
                        tuple(keys["primary_key"]),
                        tuple(
                            ForeignKey(tuple(own["columns"]), own["table"], tuple(own["targets"]))
                            for own in keys["foreign_keys"]
                        ),
                        tuple(keys["binary_columns"]),
                    )
                    for number, (name, keys) in enumerate(index["tables"].items())
                }
        except (*UNPACKING_FAULTS, KeyError) as error:
            raise InputError(f"not a copy of a database ({error}).", path) from None
        return cls(index["system"], tables)


@dataclass
class Budget:
    """Refuses a database past the limits, by its counts where it can."""

    place: Path | str
    values: int = 0
    size: int = 0

    def chosen(self, tables: Iterable[str], views: Iterable[str], only: Sequence[str]) -> list[str]:
        """Views repeat what the tables hold, so they are read only when named."""
        names = sorted(tables)
        known = {name.casefold(): name for name in (*sorted(views), *names)}
        if missing := [name for name in only if name.casefold() not in known]:
            have = some(sorted(known.values()), 30) or "none"
            raise InputError(f"it has no table {missing[0]!r}. Its tables: {have}.", self.place)
        names = sorted({known[name.casefold()] for name in only}) or names
        if not names:
            raise InputError("the database has no tables.", self.place)
        self._check(len(names) > MAX_TABLES, f"{MAX_TABLES:,} tables")
        return names

    def count(self, values: int) -> None:
        self.values += values
        self._check(self.values > MAX_VALUES, f"{MAX_VALUES:,} values")
        require_memory(_CELL * self.values)

    def spend(self, rows: pl.DataFrame) -> pl.DataFrame:
        self.size += int(rows.estimated_size())
        self._check(self.size > MAX_WHOLE, f"{MAX_WHOLE // GIB} GiB of data")
        require_memory(WORK * self.size)
        return rows

    def _check(self, is_past: bool, limit: str) -> None:
        if is_past:
            advice = "Name the tables or views to read with the option `only`."
            raise InputError(f"holds more than the limit of {limit}. {advice}", self.place)


def in_fixed_order(rows: pl.DataFrame, key: Sequence[str]) -> pl.DataFrame:
    """A database sends rows in any order, and those of a table without a key are numbered."""
    plain = [at for at, kind in enumerate(rows.dtypes) if not kind.is_nested()]
    places = [rows.columns.index(name) for name in key if name in rows.columns] or plain
    return rows.sort([pl.nth(at) for at in places]) if places else rows
