"""The parts of which a model's log-odds are the sum, for `explain` to show."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from ea_dgl.common.arrays import Bools, Floats, Ints, load_arrays, save_arrays
from ea_dgl.common.sorted_keys import equal_keys, is_among

_FILE = "match_weights.safetensors"
TERMS = (
    "prior",
    "shared",
    "missing",
    "two_hop",
    "types",
    "records",
    "bound",
    "names",
    "duplicate",
    "pattern",
    "scarcity",
)


@dataclass(frozen=True)
class MatchWeights:
    """A pair's log-odds are the sum of its `terms` and of its cells' weights."""

    ABSENT: ClassVar[int] = -3

    keys: Ints
    terms: Floats
    """Shape (pairs, TERMS)."""
    cell_pair: Ints
    cell_attributes: Ints
    """Shape (cells, 2): the left and the right attribute. -1 is the name, and -2 the IRI."""
    cell_similarity: Floats
    """1 for equal values."""
    cell_weight: Floats

    def only(self, pairs: Bools) -> Self:
        cells = pairs[self.cell_pair]
        renumbered = (np.cumsum(pairs, dtype=np.int32) - 1)[self.cell_pair[cells]]
        return type(self)(
            self.keys[pairs],
            self.terms[pairs],
            renumbered,
            self.cell_attributes[cells],
            self.cell_similarity[cells],
            self.cell_weight[cells],
        )

    def picked(self, keys: Ints) -> tuple[Ints, Self]:
        """The places of those `keys` that are here, and their weights in that order."""
        order = np.argsort(self.keys, kind="stable")
        found = np.flatnonzero(is_among(self.keys[order], keys))
        pair = order[np.searchsorted(self.keys[order], keys[found])]
        owner, cell = equal_keys(self.cell_pair, pair)
        cells = self.cell_attributes[cell], self.cell_similarity[cell], self.cell_weight[cell]
        return found, type(self)(self.keys[pair], self.terms[pair], owner.astype(np.int32), *cells)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        arrays = {
            field.name: np.concatenate([getattr(part, field.name) for part in parts])
            for field in fields(cls)
        }
        firsts = np.cumsum([0, *(len(part.keys) for part in parts[:-1])], dtype=np.int32)
        arrays["cell_pair"] += np.repeat(firsts, [len(part.cell_pair) for part in parts])
        return cls(**arrays)

    def add(self, term: str, sorted_keys: Ints, weights: Floats) -> None:
        keys, weights = sorted_keys[weights != 0], weights[weights != 0]
        rows = np.flatnonzero(np.isin(self.keys, keys))
        self.terms[rows, TERMS.index(term)] += weights[np.searchsorted(keys, self.keys[rows])]

    def save(self, folder: Path) -> None:
        save_arrays(
            {field.name: getattr(self, field.name) for field in fields(self)}, folder / _FILE
        )

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        """None for a model that keeps no weights."""
        return cls(**load_arrays(folder / _FILE)) if (folder / _FILE).is_file() else None
