"""Where rows wait that do not fit in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from shutil import rmtree

import polars as pl

BLOCK = 2**23
"""The bytes of a file that are read at a time. The other sizes follow from it."""


def working_size() -> int:
    """The weight of the rows that are numbered or sorted at a time."""
    return 8 * BLOCK


def weight(rows: pl.DataFrame) -> int:
    """Bytes in memory. Polars' estimate leaves out the 16 that each text takes besides."""
    texts = sum(kind in (pl.String, pl.List) for kind in rows.dtypes)
    return int(rows.estimated_size()) + 16 * texts * len(rows)


@dataclass
class Scratch:
    folder: Path
    room: int
    """The weight that may still stay in memory."""
    files: int = 0

    def new_file(self) -> Path:
        self.files += 1
        return self.folder / str(self.files)


current: ContextVar[Scratch | None] = ContextVar("scratch", default=None)
"""With none, all rows stay in memory."""


@contextmanager
def scratch_in(folder: Path) -> Iterator[None]:
    # Not a private temporary folder: in a shared cache, others clear up after a killed run.
    place = Scratch(folder / "scratch", 2 * working_size())
    place.folder.mkdir()
    token = current.set(place)
    try:
        yield
    finally:
        current.reset(token)
        rmtree(place.folder)
