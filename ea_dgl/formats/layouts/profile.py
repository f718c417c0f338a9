"""What a table's data says of its columns, alone and in pairs."""

from functools import cached_property
from itertools import combinations

import polars as pl

from ea_dgl.formats.layouts.columns import FEW_ROWS, Column, Survey
from ea_dgl.formats.streams.distinct import Distinct
from ea_dgl.formats.tables.table import LINE, Table

_WIDEST = 30
"""Beyond this many columns, a table holds records."""


class Profile(dict[str, Column]):
    """By heading."""

    def __init__(self, table: Table) -> None:
        survey = Survey(table.batches.map(lambda rows: rows.drop(LINE)))
        super().__init__({name: Column(survey, name) for name in table.headings})
        self.table = table
        self.headings = table.plain_headings
        self.height = table.batches.height

    def distinct_pairs(self, one: str, other: str) -> int:
        return len(Distinct(self.table.batches.column(pl.struct(one, other).hash())))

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
            if not self[name].has_nulls
            and len(self[name].values) >= least
            and not self[name].is_measure
        ]
        return [
            (one, other)
            for one, other in combinations(possible, 2)
            if self[one].is_numeric == self[other].is_numeric
            and self.overlap(one, other) >= (0.1 if self[one].is_coded else 0.4)
            and 2 * self.table.batches.count(pl.col(one) == pl.col(other)) < self.height
        ]
