"""Whether a table's first row names its columns.

Each cell gives odds: how much likelier it is as a heading than as one more value of its column.
The chance that a column shows something new is the share of things that it has shown only once
(Good-Turing). So `id` above numbers is a heading, and `knows` above more `knows` is not.
"""

from collections import Counter
from collections.abc import Sequence
from math import log, prod

import polars as pl

from ea_dgl.formats.tables.headings import is_usual, plain
from ea_dgl.formats.tables.shapes import NUMBERS, pattern, shape

SAMPLE = 500
SURE = log(10)
_RARE = 0.02
"""The chance that a heading happens to look just like the data."""
_Looks = tuple[str, str, str, str]


def header_evidence(first: Sequence[str | None], below: pl.DataFrame) -> float:
    """Log-odds. Zero says nothing, and `SURE` is enough."""
    # Joined files repeat their header.
    is_repeat = pl.all_horizontal(pl.nth(at).eq_missing(cell) for at, cell in enumerate(first))
    below = below.head(SAMPLE).remove(is_repeat)
    cells = pl.Series(first, dtype=pl.String)
    looks = iter(_looks(pl.concat([cells.drop_nulls(), *(part.drop_nulls() for part in below)])))
    own = {at: next(looks) for at, cell in enumerate(first) if cell}
    columns = [[next(looks) for _ in range(part.count())] for part in below]
    anywhere = {value for column in columns for value, *_ in column}
    usual = sum(is_usual(value) and len(plain(value)) > 1 for value, *_ in own.values())
    evidence = sum(log(_odds(cell, columns[at], anywhere, usual > 1)) for at, cell in own.items())
    return evidence + log(_odds_as_a_row([*own.values()]))


def _looks(cells: pl.Series) -> list[_Looks]:
    """The value, its pattern, its shape, and its use of capitals and spaces."""
    text = pl.col("text")
    style = pl.concat_str(
        shape(text),
        text.str.contains(r"^\p{Lu}"),
        text.str.contains(r"\p{Ll}"),
        text.str.contains(" ", literal=True),
    )
    table = cells.to_frame("text").select(text, a=pattern(text), b=shape(text), c=style)
    return table.rows()


def _odds(cell: _Looks, column: list[_Looks], anywhere: set[str], among_usual: bool) -> float:
    value, own_pattern, own_shape, _ = cell
    seen = [Counter(looks[level] for looks in column) for level in range(4)]
    familiar = 20 if is_usual(value) and (among_usual or len(plain(value)) > 1) else 1
    if value in seen[0]:
        # A few rows may be headed `name` and hold the value `name`, but not many.
        return _RARE * (familiar if among_usual and seen[0][value] == 1 else 1)
    if own_shape in NUMBERS:
        # Years can head columns, though.
        return 0.5 if own_shape == "whole number" and len(value) == 4 else _RARE
    if own_pattern != value and own_pattern in seen[1]:
        return _RARE
    if own_shape != "words" and own_shape in seen[2]:
        return familiar * 0.2
    if value in anywhere and not (among_usual and familiar > 1):
        return 0.1
    novelties = [
        (sum(count == 1 for count in counts.values()) + 0.5) / (len(column) + 1)
        for level, counts in enumerate(seen)
        if cell[level] not in counts
    ]
    if len(column) > 1:
        return familiar / max(min(novelties), 0.002)
    return familiar * (4 if own_shape == "words" and column and own_shape not in seen[2] else 1)


def _odds_as_a_row(cells: list[_Looks]) -> float:
    """Headings are written in one style, and do not repeat."""
    worded = [value for value, _, own_shape, _ in cells if own_shape == "words"]
    styles = {value[0].isupper() for value in worded if not is_usual(value)}
    return prod(
        [
            0.1 if len(styles) > 1 else 1,
            0.2 if len({value for value, *_ in cells}) < len(cells) else 1,
            # Triples and links often come without a header. Wider tables seldom do.
            20 if len(cells) > 3 and len(worded) == len(cells) else 1,
        ]
    )
