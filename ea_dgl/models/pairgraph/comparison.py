"""Compares the values of two entities, cell by cell.

Each cell is looked for in its counterpart, and also in all that the other entity says, so a value
in the wrong column or inside a longer text still counts. Rare words and trigrams weigh most.
"""

from typing import NamedTuple, Self

import numpy as np

from ea_dgl.common.arrays import Arrays, Bools, Floats, Ints
from ea_dgl.common.compiled import compiled, kernel
from ea_dgl.common.prefetch import prefetch, prefetch_span
from ea_dgl.common.sparse import span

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


class _Scratch(NamedTuple):
    place: Ints
    """For each trigram and then each word, its place among the left entity's tokens, or 0."""
    left_fields: Ints
    """By that place: in which fields the left entity has the token, as bits."""
    right_fields: Ints
    cell_of_field: Ints
    """The right entity's."""
    ways: Floats
    """`ONE_WAY` for each of the right entity's cells, and last for the left cell at hand."""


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
    fields = np.zeros((2, _most_tokens(cells, left) + 1), np.uint64)
    scratch = _Scratch(
        np.zeros(len(cells.trigram_rarity) + len(cells.word_rarity), np.int32),
        fields[0],
        fields[1],
        np.full(len(layout.selectivity) + 1, -1, np.int32),
        np.zeros((counts[1].max(initial=0) + 1, _WAYS), np.float32),
    )
    count = _compare(cells, layout, left, right, scratch, found)
    return Compared._make(array[:count] for array in found)


@compiled(inline="always")
def _bit(field: int) -> np.uint64:
    """Fields past the 63rd share bits, which only blurs in which field a token was found."""
    return np.uint64(1) << (np.uint64(field % 63) if field >= 0 else _NO_FIELD)


@kernel
def _most_tokens(cells: Cells, entities: Ints) -> int:
    most = 0
    for at in range(len(entities)):
        if at and entities[at] == entities[at - 1]:
            continue
        count = 0
        for cell in span(cells.cell_starts, entities[at]):
            for place in span(cells.word_starts, cell):
                count += 1 + len(span(cells.trigram_starts, cells.word[place]))
        most = max(most, count)
    return most


@compiled(inline="always")
def _note(scratch: _Scratch, token: int, bit: np.uint64, count: int, keep: bool) -> int:
    if not keep:
        scratch.place[token] = 0
        return count
    if not scratch.place[token]:
        count += 1
        scratch.place[token], scratch.left_fields[count] = count, 0
    scratch.left_fields[scratch.place[token]] |= bit
    return count


@kernel
def _note_tokens(cells: Cells, layout: Layout, entity: int, scratch: _Scratch, keep: bool) -> int:
    """Note the left entity's tokens, or forget them. Gives their number."""
    count = 0
    for cell in span(cells.cell_starts, entity):
        bit = _bit(layout.field[cell])
        for at in span(cells.word_starts, cell):
            count = _note(scratch, len(cells.trigram_rarity) + cells.word[at], bit, count, keep)
            if cells.is_spelt[at]:
                for letters in span(cells.trigram_starts, cells.word[at]):
                    count = _note(scratch, cells.trigram[letters], bit, count, keep)
    return count


@compiled(inline="always")
def _fields_with(
    scratch: _Scratch, token: int | np.uint32, bit: np.uint64, is_right: bool
) -> np.uint64:
    """In which fields the other entity has the token. The right entity is read first, and notes
    its own fields on the way."""
    place = np.uint32(scratch.place[np.uint32(token)])
    if not is_right:
        return scratch.right_fields[place]  # type: ignore[no-any-return]
    scratch.right_fields[place] |= bit
    return scratch.left_fields[place]  # type: ignore[no-any-return]


@compiled(inline="always")
def _look_for(
    cells: Cells, cell: int, bit: np.uint64, is_right: bool, scratch: _Scratch, found: Floats
) -> None:
    """Fill `found` in the order of `ONE_WAY`."""
    zero, one, tiny = np.float32(0), np.float32(1), np.float32(0.02)
    spelt = anywhere = in_field = worded = equal = surprise = zero
    rarest_found = rarest_lacking = worst = code_found = code_lacking = zero
    for at in span(cells.word_starts, cell):
        word = np.uint32(cells.word[at])
        rarity = cells.word_rarity[word] + tiny
        token = len(cells.trigram_rarity) + word
        is_equal = np.float32(_fields_with(scratch, token, bit, is_right) != 0)
        share = is_equal
        if cells.is_spelt[at]:
            whole = part = zero
            for place in span(cells.trigram_starts, word):
                trigram = np.uint32(cells.trigram[place])
                fields = _fields_with(scratch, trigram, bit, is_right)
                weight = cells.trigram_rarity[trigram] + tiny
                whole += weight
                part += weight * np.float32(fields != 0)
                in_field += weight * np.float32((fields & bit) != 0)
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


@compiled(inline="always")
def _write(
    cells: Cells, layout: Layout, own: int, other: int, there: Floats, back: Floats, row: Floats
) -> None:
    for at in range(2 * _WAYS, len(CELL_COLUMNS)):
        row[at] = 0
    for at in range(_WAYS):
        row[at] = max(there[at], back[at]) if other >= 0 else there[at]
        row[_WAYS + at] = min(there[at], back[at]) if other >= 0 else 0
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


@compiled(inline="always")
def _prefetch_ahead(cells: Cells, layout: Layout, ends: Ints, pair: int, place: Ints) -> None:
    """An entity leads to its cells, those to words and those to trigrams: a step for each pair."""
    last, starts = len(ends) - 1, cells.cell_starts
    prefetch(starts, ends[min(pair + 5, last)])
    first, end = starts[ends[min(pair + 4, last)]], starts[ends[min(pair + 4, last)] + 1]
    prefetch_span(cells.word_starts, first, end + 1)
    prefetch_span(layout.field, first, end)
    prefetch_span(layout.first_rank, first, end)
    entity = ends[min(pair + 3, last)]
    first, end = cells.word_starts[starts[entity]], cells.word_starts[starts[entity + 1]]
    prefetch_span(cells.word, first, end)
    prefetch(cells.is_spelt, first)
    entity = ends[min(pair + 2, last)]
    for at in range(cells.word_starts[starts[entity]], cells.word_starts[starts[entity + 1]]):
        prefetch(cells.trigram_starts, cells.word[at])
        prefetch(cells.word_rarity, cells.word[at])
        prefetch(place, len(cells.trigram_rarity) + cells.word[at])
    entity = ends[min(pair + 1, last)]
    for at in range(cells.word_starts[starts[entity]], cells.word_starts[starts[entity + 1]]):
        prefetch(cells.trigram, cells.trigram_starts[cells.word[at]])


@kernel
def _compare(
    cells: Cells, layout: Layout, left: Ints, right: Ints, scratch: _Scratch, found: Compared
) -> int:
    starts, field, ways = cells.cell_starts, layout.field, scratch.ways
    cell_of_field, count, noted, tokens = scratch.cell_of_field, 0, -1, 0
    for pair in range(len(left)):
        _prefetch_ahead(cells, layout, right, pair, scratch.place)
        a, b = left[pair], right[pair]
        if starts[a] == starts[a + 1] or starts[b] == starts[b + 1]:
            continue
        if a != noted:
            if noted >= 0:
                _note_tokens(cells, layout, noted, scratch, False)
            noted, tokens = a, _note_tokens(cells, layout, a, scratch, True)
        for place in range(tokens + 1):
            scratch.right_fields[place] = 0
        for cell in range(starts[b], starts[b + 1]):
            _look_for(cells, cell, _bit(field[cell]), True, scratch, ways[cell - starts[b]])
            if field[cell] >= 0:
                cell_of_field[field[cell]] = cell
        for cell in range(starts[a], starts[a + 1]):
            other = cell_of_field[field[cell]]
            cell_of_field[field[cell]] = -1
            _look_for(cells, cell, _bit(field[cell]), False, scratch, ways[-1])
            back = ways[max(other - starts[b], 0)]
            _write(cells, layout, cell, other, ways[-1], back, found.columns[count])
            found.pair[count], found.left_cell[count], found.right_cell[count] = pair, cell, other
            count += 1
        for cell in range(starts[b], starts[b + 1]):
            if field[cell] < 0 or cell_of_field[field[cell]] >= 0:
                cell_of_field[field[cell]] = -1
                own = ways[cell - starts[b]]
                _write(cells, layout, cell, -1, own, own, found.columns[count])
                found.pair[count], found.left_cell[count], found.right_cell[count] = pair, -1, cell
                count += 1
    return count
