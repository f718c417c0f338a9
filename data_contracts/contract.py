"""How a table is checked, stamped with its version and stored."""

import re
from functools import cache
from pathlib import Path
from typing import ClassVar

import dataframely as dy
import polars as pl

STAMP = "ea_dgl.contract"


class ContractError(RuntimeError):
    """A stored table is not what its reader expects."""


def follows_the_row_before(*columns: str) -> pl.Expr:
    """Sorted by these whole numbers, with no repeat: a primary key, at a fraction of its cost."""
    steps = (pl.col(name).diff() for name in columns)
    first_step = pl.coalesce(*(pl.when(step != 0).then(step) for step in steps), 0)
    return (first_step > 0) | (pl.int_range(pl.len()) == 0)


class Contract(dy.Schema):
    """A table's columns and rules. Raise `version` with any change, and migrate in `scan`."""

    version: ClassVar[int] = 1
    added_columns: ClassVar[tuple[str, ...]] = ()
    """All that the earlier versions lack. They are null in a table that does not have them."""

    @classmethod
    def table_name(cls) -> str:
        return re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()

    @classmethod
    def path(cls, folder: Path) -> Path:
        return folder / f"{cls.table_name()}.parquet"

    @classmethod
    def stamp(cls) -> str:
        return f"{cls.table_name()}/{cls.version}"

    @classmethod
    def checked(cls, frame: pl.DataFrame) -> pl.DataFrame:
        return cls.validate(cls._completed(frame.lazy()).collect(), cast=True)

    @classmethod
    def has_the_columns(cls, schema: pl.Schema) -> bool:
        return schema == _schema_of(cls)

    @classmethod
    def write(cls, frame: pl.DataFrame, folder: Path) -> None:
        """Check every rule, then store. Equal tables give equal bytes."""
        checked = cls.checked(frame).rechunk()
        stamp = {STAMP: cls.stamp()}
        # On text, the lowest level is much quicker than the default and no larger.
        checked.write_parquet(cls.path(folder), compression_level=1, metadata=stamp)

    @classmethod
    def as_first_rows(cls, rows: pl.DataFrame, start: int) -> pl.DataFrame:
        """The rows from `start` on, as the rules must see them when they are checked alone."""
        return rows

    @classmethod
    def read(cls, folder: Path) -> pl.DataFrame:
        return cls.scan(folder).collect()

    @classmethod
    def scan(cls, folder: Path) -> pl.LazyFrame:
        """Check the version and the columns. The rules were checked when it was written."""
        path = cls.path(folder)
        # A handle, so that brackets in a folder's name are not read as a glob.
        with path.open("rb") as file:
            found = pl.read_parquet_metadata(file).get(STAMP)
        earlier = [f"{cls.table_name()}/{version}" for version in range(1, cls.version)]
        if found not in (cls.stamp(), *earlier):
            raise ContractError(f"{path} holds {found}, but this release reads {cls.stamp()}.")
        frame = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        frame = cls._completed(frame) if found in earlier else frame
        if not cls.has_the_columns(frame.collect_schema()):
            raise ContractError(f"{path} does not have the columns of {cls.stamp()}.")
        return frame

    @classmethod
    def _completed(cls, frame: pl.LazyFrame) -> pl.LazyFrame:
        present = frame.collect_schema()
        lacking = (cls.columns()[name] for name in cls.added_columns if name not in present)
        return frame.with_columns(pl.lit(None, own.dtype).alias(own.name) for own in lacking)


@cache
def _schema_of(contract: type[Contract]) -> pl.Schema:
    """Making it takes longer than reading a small table."""
    return contract.create_empty().schema
