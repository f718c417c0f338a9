"""What two cells of one source differ in, once the words that they share are struck out.

Within a source, look-alikes are written the same way too, and so differ little. What tells is the
kind of difference: a copy has a slip or an omission, and a look-alike has another real word.
"""

from typing import NamedTuple, Self

import numpy as np

from ea_dgl.common.arrays import Arrays, Floats, Ints
from ea_dgl.common.compiled import kernel
from ea_dgl.models.pairgraph.comparison import Cells, Compared

DIFFERENCE_COLUMNS = (
    "words.most",  # How many words one cell has that the other lacks.
    "words.fewest",
    "usual.high",  # How often the rarest of those words is used. A slip is used once.
    "usual.low",
    "one_edit",  # Whether at most one slip turns the one rest into the other.
    "edits",  # 1 for no slip, and towards 0 for many.
    "letters_kept",
    "digits",  # Whether the digits of the two rests differ.
    "shortened",  # Whether the one rest is the start of the other.
)
_MOST_LETTERS = 40
_NEWLINE, _ZERO, _NINE = b"\n09"


class Spellings(NamedTuple):
    """Per word."""

    starts: Ints
    letters: Ints
    usual: Floats

    @classmethod
    def of(cls, arrays: Arrays) -> Self:
        letters = arrays["word_texts"].copy()
        starts = np.concatenate([[0], np.flatnonzero(letters == _NEWLINE) + 1, [len(letters) + 1]])
        uses = np.bincount(arrays["word"], minlength=len(starts) - 1).clip(1)
        return cls(starts, letters, (1 - uses**-0.5).astype(np.float32))


def differences(cells: Cells, spellings: Spellings, compared: Compared) -> Floats:
    """Shape (rows of `compared`, DIFFERENCE_COLUMNS). All 0 where the words are the same."""
    found = np.zeros((len(compared.pair), len(DIFFERENCE_COLUMNS)), np.float32)
    rests = np.zeros((2, _MOST_LETTERS), np.uint8)
    distances = np.zeros((3, _MOST_LETTERS + 1), np.int32)
    _differ(cells, spellings, compared.left_cell, compared.right_cell, rests, distances, found)
    return found


@kernel
def _rest(
    cells: Cells, spellings: Spellings, own: int, other: int, rest: Ints
) -> tuple[int, int, float, int]:
    """Write the letters of the words that only `own` has. Gives the number of those letters and
    words, how usual the rarest is, and a hash of their digits."""
    length, words, usual, digits = 0, 0, 1.0, 0
    for at in range(cells.word_starts[own], cells.word_starts[own + 1]):
        word, is_shared = cells.word[at], False
        for place in range(cells.word_starts[other], cells.word_starts[other + 1]):
            is_shared |= cells.word[place] == word
        if is_shared:
            continue
        words, usual = words + 1, min(usual, spellings.usual[word])
        for place in range(spellings.starts[word], spellings.starts[word + 1] - 1):
            letter = spellings.letters[place]
            if _ZERO <= letter <= _NINE:
                digits = 31 * digits + letter
            if length < len(rest):
                rest[length] = letter
                length += 1
    return length, words, usual * (words > 0), digits


@kernel
def _edits(one: Ints, other: Ints, rows: Ints) -> int:
    """Levenshtein's distance, where swapping two letters is one edit."""
    for column in range(len(other) + 1):
        rows[0, column] = column
    for row in range(1, len(one) + 1):
        now, before, earlier = rows[row % 3], rows[(row - 1) % 3], rows[(row + 1) % 3]
        now[0] = row
        for column in range(1, len(other) + 1):
            replaced = before[column - 1] + (one[row - 1] != other[column - 1])
            best = min(replaced, before[column] + 1, now[column - 1] + 1)
            may_swap = row > 1 and column > 1 and one[row - 1] == other[column - 2]
            if may_swap and one[row - 2] == other[column - 1]:
                best = min(best, earlier[column - 2] + 1)
            now[column] = best
    return int(rows[len(one) % 3, len(other)])


@kernel
def _differ(
    cells: Cells,
    spellings: Spellings,
    left: Ints,
    right: Ints,
    rests: Ints,
    distances: Ints,
    found: Floats,
) -> None:
    for at in range(len(left)):
        if left[at] < 0 or right[at] < 0:
            continue
        one = _rest(cells, spellings, left[at], right[at], rests[0])
        other = _rest(cells, spellings, right[at], left[at], rests[1])
        row, shorter, longer = found[at], min(one[0], other[0]), max(one[0], other[0])
        row[0] = np.log1p(max(one[1], other[1])) / 2
        row[1] = np.log1p(min(one[1], other[1])) / 2
        row[2], row[3], row[7] = max(one[2], other[2]), min(one[2], other[2]), one[3] != other[3]
        if shorter:
            edits = _edits(rests[0, : one[0]], rests[1, : other[0]], distances)
            row[4], row[5], row[6] = edits <= 1, 2 / (2 + edits), 1 - edits / longer
            row[8] = 1
            for place in range(shorter):
                row[8] *= rests[0, place] == rests[1, place]
