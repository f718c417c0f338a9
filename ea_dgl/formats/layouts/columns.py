"""What a column's data says of it. Each fact is worked out when it is first asked for."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from ea_dgl.formats.streams.batches import Batches
from ea_dgl.formats.streams.distinct import Distinct
from ea_dgl.formats.tables.shapes import NUMBERS, shape

_SAMPLE = 2000
_NUMBERED = r"^[^\d\s]*([0-9]{1,18})[^\d\s]*$"
FEW_ROWS = 10
"""Below this, it means nothing that a column's values all differ."""


class Survey:
    """One pass over a table, for what is asked of nearly every column."""

    def __init__(self, batches: Batches) -> None:
        self.batches = batches
        self.filled = dict.fromkeys(batches.schema, 0)
        self.samples: dict[str, list[str]] = {name: [] for name in batches.schema}
        share = max(1, _SAMPLE // len(batches.parts))
        for column in (column for rows in batches for column in rows):
            cells = column.drop_nulls()
            self.filled[column.name] += len(cells)
            cells = cells.gather_every(len(cells) // share + 1)
            cells = cells.explode().drop_nulls() if cells.dtype == pl.List else cells
            self.samples[column.name] += cells.to_list()


@dataclass
class Column:
    survey: Survey
    name: str

    @staticmethod
    def of(cells: pl.Series) -> "Column":
        return Column(Survey(Batches((cells.to_frame("cells"),))), "cells")

    @property
    def height(self) -> int:
        return self.survey.batches.height

    @property
    def holds_lists(self) -> bool:
        return self.survey.batches.schema[self.name] == pl.List

    @property
    def has_nulls(self) -> bool:
        return self.survey.filled[self.name] < self.height

    @cached_property
    def values(self) -> Distinct:
        return Distinct(self.survey.batches.column(self.name))

    @cached_property
    def sample(self) -> pl.Series:
        return pl.Series(self.survey.samples[self.name], dtype=pl.String)

    @cached_property
    def shape(self) -> str:
        shapes = self.sample.to_frame("text").select(shape(pl.col("text"))).to_series()
        return min(shapes.mode(), default="words")

    @property
    def variety(self) -> float:
        """Distinct values for each row."""
        return len(self.values) / max(1, self.height)

    @property
    def is_unique(self) -> bool:
        return len(self.values) == self.height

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
        number = pl.col(self.name).explode() if self.holds_lists else pl.col(self.name)
        number = number.drop_nulls().str.extract(_NUMBERED).cast(pl.Int64)
        if not self.sample.str.contains(_NUMBERED).all() or len(self.values) < 2:
            return False
        ends = []
        for numbers in self.survey.batches.column(number):
            if numbers.has_nulls():
                return False
            ends += [numbers.min(), numbers.max()] if len(numbers) else []
        low, high = pl.Series(ends).sort()[[0, -1]]
        are_years = 1500 <= low <= high < 2100 and self.shape == "whole number"
        return bool(high - low < 10 * len(self.values)) and not (are_years and not self.is_unique)

    @property
    def describes(self) -> bool:
        """Varied words, such as names."""
        is_prose = self.shape == "words" and self.variety > 0.2
        return is_prose and (len(self.values) >= FEW_ROWS or self.mostly(r"^\p{Lu}.* "))

    @property
    def could_be_relation(self) -> bool:
        repeats = self.variety <= 0.5 or self.height < FEW_ROWS
        are_names = self.describes and self.mostly(r"^\p{Lu}\p{Ll}")
        return repeats and not are_names and self.shape != "quantity"

    def mostly(self, pattern: str, share: float = 0.5) -> bool:
        return bool(self.sample.str.contains(pattern).sum() > share * len(self.sample))

    def share_in(self, values: Distinct) -> float:
        return self.values.share_in(values)
