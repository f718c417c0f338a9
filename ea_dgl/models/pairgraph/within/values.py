"""One source's values, compared among themselves."""

import numpy as np

from ea_dgl.common.arrays import Arrays, Floats, Ints
from ea_dgl.common.sparse import Index, Rows, listed_pairs
from ea_dgl.models.pairgraph.fields import Fields
from ea_dgl.models.pairgraph.values import ValueComparer
from ea_dgl.models.pairgraph.within.differences import Spellings


class OwnValues(ValueComparer):
    """Equal records stand here once. A pair of a record with itself stands for its equal copies."""

    def __init__(self, arrays: Arrays) -> None:
        super().__init__(arrays, 0)
        self.nearest, self.spellings = arrays["nearest"], Spellings.of(arrays)
        best = self.nearest[:, 0]
        self.best_cosine = self.cosines(np.arange(len(best)), best.clip(0)) * (best >= 0)
        stated = self._summed(self.cells.word_rarity)
        self.fullness = np.log((stated + 0.5) / (np.median(stated) + 0.5)).clip(-2, 1)
        """How much a record says, against the usual one."""
        copies = np.bincount(arrays["record"] + 1)[1:]
        self.copied = np.flatnonzero((copies > 1) & self.described)
        # Records that hold only common values, such as a sex and a country, are equal by chance.
        others = (np.bincount(self.cells.word) - 0.99).clip(0.01) / len(copies)
        by_chance = np.log(copies.sum()) + self._summed(np.log(others))
        self.most_log_odds = (np.log((copies - 1).clip(1)) - by_chance - 1).astype(np.float32)
        """That a record is the same as another which says no more."""
        attributes = np.flatnonzero(np.bincount(self.cells.attribute))
        unmeasured = np.ones(len(attributes), np.float32)
        fields = Fields(attributes, attributes, unmeasured, unmeasured)
        self.pair_attributes(fields, float(np.log(self.described.sum() + 8)))

    def _summed(self, by_word: Floats) -> Floats:
        sums = np.append(0, np.cumsum(by_word[self.cells.word], dtype=float))
        return np.diff(sums[self.cells.word_starts[self.cells.cell_starts]])

    def neighbours(self, rows: Ints, count: int | None = None) -> tuple[Ints, Ints]:
        return listed_pairs(rows, self.nearest[rows, :count])

    def nearest_among(self, rows: Ints, count: int) -> tuple[Ints, Ints]:
        """A new search, among these records only."""
        records = Rows.of(self._records.matrix()[rows])
        one, found = listed_pairs(rows, Index(records).nearest(records, count + 1))
        return one[rows[found] != one], rows[found][rows[found] != one]
