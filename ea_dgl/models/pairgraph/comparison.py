"""Compares the values of two entities, cell by cell.

Each cell is looked for in its counterpart, and also in all that the other entity says, so a value
in the wrong column or inside a longer text still counts. Rare words and trigrams weigh most.
"""

from typing import NamedTuple, Self

import numpy as np

from ea_dgl.common.arrays import Arrays, Bools, Floats, Ints
from ea_dgl.common.compiled import compiled, kernel

ONE_WAY = (
    "trigrams",  # The share of the cell's trigrams that the other entity has,
    "trigrams_in_field",  # and that the counterpart cell has.
    "words",  # The share of its words that the other entity has, letter for letter.
    "surprise",  # The summed rarity of the words found, near spellings included.
    "rarest_found",
    "rarest_lacking",
    "worst_word",  # How little of its least matched word is found.
    "code_found",  # A code is a word with a digit.
    "code_lacking",
    "length",
)
CELL_COLUMNS = (
    *(f"{name}.{end}" for end in ("high", "low") for name in ONE_WAY),
    "both",  # Whether both entities have this field.
    "numeric",
    "closeness",  # How few of the field's numbers lie between the two.
    "within_rounding",
    "selectivity",  # How seldom two entities agree on this field by chance.
)
IRI, NAME, FIRST_ATTRIBUTE = range(3)
"""How `Cells` numbers the attributes."""
_WAYS = len(ONE_WAY)
_NO_FIELD = np.uint64(63)


class Cells(NamedTuple):
    """The `cells` features, where the right graph's entities are numbered after the left's."""

    cell_starts: Ints
    attribute: Ints
    low: Floats
    high: Floats
    word_starts: Ints
    word: Ints
    is_spelt: Bools
    has_digit: Bools
    word_rarity: Floats
    trigram_starts: Ints
    trigram: Ints
    trigram_rarity: Floats

    @classmethod
    def of(cls, arrays: Arrays) -> Self:
        return cls(*(arrays[name] for name in cls._fields))


class Layout(NamedTuple):
    """Per cell, its place among the fields. A field is two attributes that mean the same."""

    field: Ints
    """Or -1."""
    first_rank: Floats
    """The share of the field's numbers that lie below this one, or NaN."""
    last_rank: Floats
    selectivity: Floats
    """Per field."""
    log_count: float
    """Of the entities."""


class Compared(NamedTuple):
    """One row for each field that both entities of a pair have, and for each other cell."""

    pair: Ints
    left_cell: Ints
    """Or -1."""
    right_cell: Ints
    columns: Floats
    """Shape (rows, CELL_COLUMNS)."""

    def column(self, name: str) -> Floats:
        return self.columns[:, CELL_COLUMNS.index(name)]


def compare(cells: Cells, layout: Layout, left: Ints, right: Ints) -> Compared:
    """Both ends are in the joint numbering. Quickest when equal left entities stand together."""
    counts = [cells.cell_starts[end + 1] - cells.cell_starts[end] for end in (left, right)]
    room = int(np.sum((counts[0] + counts[1]) * (counts[0] > 0) * (counts[1] > 0)))
    found = Compared(
        np.empty(room, np.int32),
        np.empty(room, np.int32),
        np.empty(room, np.int32),
        np.empty((room, len(CELL_COLUMNS)), np.float32),
    )
    marks = np.zeros((2, len(cells.word_rarity) + len(cells.trigram_rarity)), np.uint64)
    cell_of_field = np.full(len(layout.selectivity) + 1, -1, np.int32)
    ways = np.zeros((2, _WAYS), np.float32)
    count = _compare(cells, layout, left, right, marks, cell_of_field, ways, found)
    return Compared._make(array[:count] for array in found)


@compiled(inline="always")
def _bit(field: int) -> np.uint64:
    """Fields past the 63rd share bits, which only blurs in which field a token was found."""
    return np.uint64(1) << (np.uint64(field % 63) if field >= 0 else _NO_FIELD)


@kernel
def _mark(cells: Cells, layout: Layout, entity: int, marks: Ints, keep: bool) -> None:
    """Note in which fields the entity has each trigram and word, or clear those notes."""
    first_word = len(cells.trigram_rarity)
    for cell in range(cells.cell_starts[entity], cells.cell_starts[entity + 1]):
        bit, mask = _bit(layout.field[cell]), np.uint64(0) - np.uint64(keep)
        for at in range(cells.word_starts[cell], cells.word_starts[cell + 1]):
            word = np.uint32(cells.word[at])
            marks[first_word + word] = (marks[first_word + word] | bit) & mask
            if cells.is_spelt[at]:
                for place in range(cells.trigram_starts[word], cells.trigram_starts[word + 1]):
                    trigram = np.uint32(cells.trigram[np.uint32(place)])
                    marks[trigram] = (marks[trigram] | bit) & mask


@kernel
def _look_for(cells: Cells, cell: int, bit: np.uint64, marks: Ints, found: Floats) -> None:
    """Fill `found` in the order of `ONE_WAY`."""
    zero, one, tiny = np.float32(0), np.float32(1), np.float32(0.02)
    spelt = anywhere = in_field = worded = equal = surprise = zero
    rarest_found = rarest_lacking = worst = code_found = code_lacking = zero
    for at in range(cells.word_starts[cell], cells.word_starts[cell + 1]):
        word = np.uint32(cells.word[at])
        rarity = cells.word_rarity[word] + tiny
        is_equal = np.float32(marks[len(cells.trigram_rarity) + word] != 0)
        share = is_equal
        if cells.is_spelt[at]:
            whole = part = zero
            for place in range(cells.trigram_starts[word], cells.trigram_starts[word + 1]):
                trigram = np.uint32(cells.trigram[np.uint32(place)])
                weight = cells.trigram_rarity[trigram] + tiny
                whole += weight
                part += weight * np.float32(marks[trigram] != 0)
                in_field += weight * np.float32((marks[trigram] & bit) != 0)
            spelt += whole
            anywhere += part
            share = max(share, part / (whole + np.float32(1e-6)))
        worded += rarity
        equal += rarity * is_equal
        gain, lack = rarity * share * share, (one - share) * (one - share)
        surprise += gain
        rarest_found, rarest_lacking = max(rarest_found, gain), max(rarest_lacking, rarity * lack)
        worst = max(worst, one - share)
        if cells.has_digit[word]:
            code_found, code_lacking = max(code_found, gain), max(code_lacking, one - share)
    spelt += np.float32(1e-6)
    found[0], found[1], found[2] = (
        anywhere / spelt,
        in_field / spelt,
        equal / (worded + tiny * tiny),
    )
    found[3], found[4], found[5] = np.log(one + surprise), rarest_found, rarest_lacking
    found[6], found[7], found[8] = worst, code_found, code_lacking
    found[9] = np.log(np.float32(cells.word_starts[cell + 1] - cells.word_starts[cell] + 1)) / 3


@kernel
def _write(cells: Cells, layout: Layout, own: int, other: int, ways: Floats, row: Floats) -> None:
    for at in range(len(row)):
        row[at] = 0
    for at in range(_WAYS):
        row[at] = max(ways[0, at], ways[1, at]) if other >= 0 else ways[0, at]
        row[_WAYS + at] = min(ways[0, at], ways[1, at]) if other >= 0 else 0
    if other < 0:
        return
    row[2 * _WAYS], row[2 * _WAYS + 4] = 1, layout.selectivity[layout.field[own]]
    if layout.first_rank[own] >= 0 and layout.first_rank[other] >= 0:
        span = max(layout.last_rank[own], layout.last_rank[other])
        span -= min(layout.first_rank[own], layout.first_rank[other])
        row[2 * _WAYS + 1] = 1
        row[2 * _WAYS + 2] = -np.log(span) / layout.log_count
        overlap = min(cells.high[own], cells.high[other]) - max(cells.low[own], cells.low[other])
        narrower = min(cells.high[own] - cells.low[own], cells.high[other] - cells.low[other])
        row[2 * _WAYS + 3] = overlap >= narrower / 4


@kernel
def _compare(
    cells: Cells,
    layout: Layout,
    left: Ints,
    right: Ints,
    marks: Ints,
    cell_of_field: Ints,
    ways: Floats,
    found: Compared,
) -> int:
    starts, field, count, marked = cells.cell_starts, layout.field, 0, -1
    for pair in range(len(left)):
        a, b = left[pair], right[pair]
        if starts[a] == starts[a + 1] or starts[b] == starts[b + 1]:
            continue
        if a != marked:
            if marked >= 0:
                _mark(cells, layout, marked, marks[0], False)
            _mark(cells, layout, a, marks[0], True)
            marked = a
        _mark(cells, layout, b, marks[1], True)
        for cell in range(starts[b], starts[b + 1]):
            if field[cell] >= 0:
                cell_of_field[field[cell]] = cell
        for cell in range(starts[a], starts[a + 1]):
            other = cell_of_field[field[cell]]
            _look_for(cells, cell, _bit(field[cell]), marks[1], ways[0])
            if other >= 0:
                _look_for(cells, other, _bit(field[cell]), marks[0], ways[1])
                cell_of_field[field[cell]] = -1
            _write(cells, layout, cell, other, ways, found.columns[count])
            found.pair[count], found.left_cell[count], found.right_cell[count] = pair, cell, other
            count += 1
        for cell in range(starts[b], starts[b + 1]):
            if field[cell] < 0 or cell_of_field[field[cell]] >= 0:
                cell_of_field[field[cell]] = -1
                _look_for(cells, cell, _bit(field[cell]), marks[0], ways[0])
                _write(cells, layout, cell, -1, ways, found.columns[count])
                found.pair[count], found.left_cell[count], found.right_cell[count] = pair, -1, cell
                count += 1
        _mark(cells, layout, b, marks[1], False)
    return count
