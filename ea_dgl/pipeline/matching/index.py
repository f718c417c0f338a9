"""All that matching by values needs of a result, stored so that it opens at once.

It follows from the result's own tables. So it is built when first asked for, and again by a
release whose code differs.
"""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Self

import numpy as np
import polars as pl

from ea_dgl.common.arrays import Arrays
from ea_dgl.pipeline.matching.habits import Habits

_CONTENTS, _WORDS, _TARGETS = "contents.txt", "words.arrow", "targets.arrow"


@dataclass(frozen=True)
class MatchIndex:
    habits: Habits
    targets: pl.DataFrame
    """What new entities may be linked to: a row for each entity that `arrays` holds."""
    words: pl.Series
    arrays: Arrays
    """Empty where one side has no values."""

    @classmethod
    def open(cls, folder: Path) -> Self | None:
        """None if it is absent or damaged."""
        with suppress(OSError, ValueError, EOFError, pl.exceptions.PolarsError):
            names, habits = (folder / _CONTENTS).read_text("utf-8").split("\n", 1)
            # Copy on write, since Numba would compile its loops again for read-only arrays.
            arrays = {
                name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="c"))
                for name in names.split()
            }
            targets, words = (pl.read_ipc(folder / name) for name in (_TARGETS, _WORDS))
            return cls(Habits.model_validate_json(habits), targets, words.to_series(), arrays)
        return None

    def save(self, folder: Path, like: Path) -> None:
        """Whole or not at all, and open to those who can read the folder `like`."""
        partial = Path(mkdtemp(dir=folder.parent, suffix=".partial"))
        try:
            for name, array in self.arrays.items():
                np.save(partial / f"{name}.npy", array)
            for name, table in ((_TARGETS, self.targets), (_WORDS, self.words.to_frame("word"))):
                table.write_ipc(partial / name, record_batch_size=max(len(table), 1))
            text = f"{' '.join(self.arrays)}\n{self.habits.model_dump_json()}"
            (partial / _CONTENTS).write_text(text, "utf-8")
            shutil.copymode(like, partial)
            shutil.rmtree(folder, ignore_errors=True)
            partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
