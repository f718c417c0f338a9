"""What a table's data says of its columns. Each fact is worked out when it is first asked for."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import polars as pl

from ea_dgl.formats.tables.shapes import NUMBERS, shape
from ea_dgl.formats.tables.table import Table

_SAMPLE = 2000
_WIDEST = 30
"""Beyond this many columns, a table holds records."""
FEW_ROWS = 10
"""Below this, it means nothing that a column's values all differ."""


@dataclass
class Column:
    cells: pl.Series

    @cached_property
    def values(self) -> pl.Series:
        """The distinct ones."""
        cells = self.cells.explode() if self.cells.dtype == pl.List else self.cells
        return cells.drop_nulls().unique()

    @cached_property
    def sample(self) -> pl.Series:
        cells = self.cells.drop_nulls()
        cells = cells.gather_every(len(cells) // _SAMPLE + 1)
        return cells.explode().drop_nulls() if cells.dtype == pl.List else cells

    @cached_property
    def shape(self) -> str:
        shapes = self.sample.to_frame("text").select(shape(pl.col("text"))).to_series()
        return min(shapes.mode(), default="words")

    @property
    def variety(self) -> float:
        """Distinct values for each row."""
        return len(self.values) / max(1, len(self.cells))

    @property
    def is_unique(self) -> bool:
        return len(self.values) == len(self.cells)

    @property
    def is_numeric(self) -> bool:
        return self.shape in NUMBERS

    @property
    def is_coded(self) -> bool:
        return self.shape in ("iri", "code")

    @property
    def could_be_ids(self) -> bool:
        return self.shape != "words" and not self.is_measure

    @cached_property
    def is_measure(self) -> bool:
        """Dates, times, years or fractions: nothing that could be an entity."""
        are_years = self.mostly(r"^(?:1[5-9]|20)[0-9]{2}$", 0.98) and not self.is_counter
        return self.shape == "quantity" or are_years

    @cached_property
    def is_counter(self) -> bool:
        """Numbers that some system handed out in turn, as in `17` or `rec-17`."""
        numbers = self.values.str.extract(r"^[^\d\s]*([0-9]{1,18})[^\d\s]*$").cast(pl.Int64)
        if numbers.has_nulls() or len(numbers) < 2:
            return False
        low, high = numbers.sort()[[0, -1]]
        are_years = 1500 <= low <= high < 2100 and self.shape == "whole number"
        return bool(high - low < 10 * len(numbers)) and not (are_years and not self.is_unique)

    @property
    def describes(self) -> bool:
        """Varied words, such as names."""
        is_prose = self.shape == "words" and self.variety > 0.2
        return is_prose and (len(self.values) >= FEW_ROWS or self.mostly(r"^\p{Lu}.* "))

    @property
    def could_be_relation(self) -> bool:
        repeats = self.variety <= 0.5 or len(self.cells) < FEW_ROWS
        are_names = self.describes and self.mostly(r"^\p{Lu}\p{Ll}")
        return repeats and not are_names and self.shape != "quantity"

    def mostly(self, pattern: str, share: float = 0.5) -> bool:
        return bool(self.sample.str.contains(pattern).sum() > share * len(self.sample))

    def share_in(self, values: pl.Series) -> float:
        return int(self.values.is_in(values.implode()).sum()) / max(1, len(self.values))


class Profile(dict[str, Column]):
    """By heading."""

    def __init__(self, table: Table) -> None:
        super().__init__({name: Column(table.rows[name]) for name in table.headings})
        self.table = table
        self.headings = table.plain_headings
        self.height = table.rows.height

    def overlap(self, one: str, other: str) -> float:
        """How many of the shorter column's distinct values stand in the other, as a share."""
        short, long = sorted((self[one], self[other]), key=lambda column: len(column.values))
        return short.share_in(long.values)

    @cached_property
    def alike_pairs(self) -> list[tuple[str, str]]:
        """The pairs of columns that refer to the same things, as an edge's two ends do."""
        least = 2 if self.height < FEW_ROWS else 4
        possible = [
            name
            for name in (self.headings if len(self) <= _WIDEST else [])
            if not self[name].cells.has_nulls()
            and len(self[name].values) >= least
            and not self[name].is_measure
        ]
        return [
            (one, other)
            for one, other in combinations(possible, 2)
            if self[one].is_numeric == self[other].is_numeric
            and self.overlap(one, other) >= (0.1 if self[one].is_coded else 0.4)
            and 2 * (self[one].cells == self[other].cells).sum() < self.height
        ]
