"""The evidence of a pair's values: its cells compared, and its two records compared whole."""

from typing import NamedTuple

import numpy as np

from ea_dgl.common.arrays import Arrays, Floats, Ints
from ea_dgl.common.settings import Side
from ea_dgl.common.sorted_keys import equal_keys
from ea_dgl.common.sparse import Rows, listed_pairs, row_dots
from ea_dgl.models.pairgraph.comparison import Cells, Compared, compare
from ea_dgl.models.pairgraph.fields import Fields, find_fields, lay_out
from ea_dgl.scoring.pairs import grouped

RECORD_COLUMNS = ("cosine", "crowding.high", "crowding.low", "lead", "ratio", "fields")
# What is usual among the records that are each other's nearest tells the scale of the data.
CELL_CONTEXT = ("trigrams.high", "trigrams.low", "words.high", "worst_word.high", "closeness")
RECORD_CONTEXT = (
    "cosine",
    "cosine.spread",
    "lead",
    "lead.spread",
    "best",
    "equal",
    "mutual",
    "size",
)
_MOST_SAMPLED = 2000
_FROM_THE_RIGHT = 4


class ValueEvidence(NamedTuple):
    cells: Compared
    slot: Ints
    """Per compared cell: its field, or else its side and attribute."""
    records: Floats
    """Shape (pairs, RECORD_COLUMNS)."""
    comparable: Floats
    """1 where both entities have values, else 0."""

    def record(self, name: str) -> Floats:
        return self.records[:, RECORD_COLUMNS.index(name)]


class ValueComparer:
    """With a `left_count` of 0, both ends of a pair are entities of one graph."""

    def __init__(self, arrays: Arrays, left_count: int, *, numbers: bool = True) -> None:
        self.cells, self.left_count = Cells.of(arrays), left_count
        if not numbers:
            self.cells = self.cells._replace(low=self.cells.low * np.nan)
        self._records, self._crowding = Rows.stored(arrays, "records"), arrays["crowding"]
        self.described = np.diff(self.cells.cell_starts) > 0
        self._width = int(self.cells.attribute.max()) + 1

    def pair_attributes(self, fields: Fields, log_count: float) -> None:
        """Call this before comparing."""
        self.fields, self.log_count = fields, log_count
        self.layout = lay_out(self.cells, self.left_count, fields, log_count)
        self.slot_count = len(fields.left) + 2 * self._width

    def cosines(self, left: Ints, right: Ints) -> Floats:
        ends = left.astype(np.int32), (right + self.left_count).astype(np.int32)
        return row_dots(self._records, self._records, *ends)

    def slot_attributes(self) -> Ints:
        """Shape (slots, 2): the left and the right attribute, or -1."""
        alone = np.stack([np.arange(self._width), np.full(self._width, -1)], axis=1)
        paired = np.stack([self.fields.left, self.fields.right], axis=1)
        return np.concatenate([paired, alone, alone[:, ::-1]])

    def of(self, left: Ints, right: Ints) -> ValueEvidence:
        cosine = self.cosines(left, right)
        left, right = left.astype(np.int32), (right + self.left_count).astype(np.int32)
        cells = compare(self.cells, self.layout, left, right)
        ends = self._crowding[left], self._crowding[right]
        usual = (ends[0] + ends[1]) / 2
        fields = np.bincount(cells.pair, cells.column("both"), len(left))
        columns = [
            cosine,
            np.maximum(*ends),
            np.minimum(*ends),
            cosine - usual,
            np.log((cosine + 0.05) / (usual + 0.05)) / 2,
            np.log1p(fields) / 2,
        ]
        comparable = (self.described[left] & self.described[right]).astype(np.float32)
        cell = np.maximum(cells.left_cell, cells.right_cell)
        alone = (
            len(self.fields.left) + self.cells.attribute[cell] + self._width * (cells.left_cell < 0)
        )
        slot = np.where(cells.column("both") > 0, self.layout.field[cell], alone)
        return ValueEvidence(cells, slot, np.stack(columns, axis=1, dtype=np.float32), comparable)


class Values(ValueComparer):
    """Of two graphs: finds their fields, their candidates and what is usual between them."""

    def __init__(
        self,
        arrays: Arrays,
        left_count: int,
        seeds: Ints,
        *,
        numbers: bool = True,
        fields: Fields | None = None,
    ) -> None:
        """The `fields` may be known from an earlier run."""
        super().__init__(arrays, left_count, numbers=numbers)
        self._nearest, self.name_attributes = arrays["nearest"], arrays["name_attributes"]
        counts = [part.sum() for part in np.split(self.described, [left_count])]
        rights = np.arange(len(self._nearest) - left_count)
        right, left = listed_pairs(rights, self._nearest[left_count:, :_FROM_THE_RIGHT])
        order = grouped(left)
        self._chosen_by = left[order], right[order]
        mutual = self._mutual_nearest()
        links = np.concatenate([seeds[: _MOST_SAMPLED // 4], mutual]) + np.array([0, left_count])
        fields = fields or find_fields(self.cells, left_count, links, arrays["same_attributes"])
        self.pair_attributes(fields, float(np.log(np.add(counts, 8)).mean()))
        self.mutual_count = len(mutual)
        self.take_as_usual(mutual, len(mutual) / np.exp(self.log_count))

    def _mutual_nearest(self) -> Ints:
        left = np.arange(self.left_count)
        right = self._nearest[left, 0]
        is_mutual = (right >= 0) & (self._nearest[right + self.left_count, 0] == left)
        return np.stack([left[is_mutual], right[is_mutual]], axis=1)

    def take_as_usual(self, links: Ints, share: float) -> None:
        """Measure the context on these pairs, as if this share of the entities had such a one."""
        usual = self.of(*links[:_MOST_SAMPLED].T)
        self.slot_counts = np.bincount(usual.slot, minlength=self.slot_count)
        cosine, lead = usual.record("cosine"), usual.record("lead")
        # Those that stand out most are the likeliest to be links.
        standing = lead.clip(0.01) ** 4
        weight = standing[usual.cells.pair]
        total = np.bincount(usual.slot, weight, self.slot_count) + 1e-12
        self.cell_context = np.stack(
            [
                np.bincount(usual.slot, weight * usual.cells.column(name), self.slot_count) / total
                for name in CELL_CONTEXT
            ],
            axis=1,
            dtype=np.float32,
        )
        moments = [
            float(scale * moment(column)) if len(column) else 0
            for column in (cosine, lead)
            for scale, moment in ((1, np.mean), (3, np.std))
        ]
        best = np.dot(standing, cosine) / (standing.sum() + 1e-12)
        equal = np.sqrt(np.count_nonzero(cosine > 0.97) / max(len(cosine), 1))
        size = min(self.log_count / 8, 1)
        self.record_context = np.array([*moments, best, equal, share, size], np.float32)

    def propose(self, rows: Ints) -> list[tuple[Ints, Ints]]:
        """These left entities' nearest records, and the records to which they are nearest."""
        left, right = self._chosen_by
        own = equal_keys(left, rows.astype(left.dtype))[1]
        return [listed_pairs(rows, self._nearest[rows]), (left[own], right[own])]

    def cosines_within(self, side: Side, one: Ints, other: Ints) -> Floats:
        first = self.left_count * (side == "right")
        ends = ((entities + first).astype(np.int32) for entities in (one, other))
        return row_dots(self._records, self._records, *ends)
