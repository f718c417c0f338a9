"""A table, whatever it was saved as."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from shlex import quote
from typing import Self

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.formats.input_files import InputFile
from ea_dgl.formats.streams.batches import Batches, Change

LINE = "\0line"
"""The column of line numbers, under a name that no heading can have."""
_DAMAGED_IDS = {
    r"\n": "an id runs over several lines. Is a quote astray?",
    r"^[0-9][.,][0-9]+E\+[0-9]{2}$": "a spreadsheet has rounded the id {}. Save the ids as text.",
}


@dataclass(frozen=True)
class ForeignKey:
    columns: tuple[str, ...]
    table: str
    targets: tuple[str, ...] = ()
    """The columns of that table. Empty means its id."""


@dataclass(frozen=True)
class Table:
    batches: Batches
    """`LINE`, and a column of text or of lists of text under each heading. Empty cells are null."""
    file: InputFile
    form: str
    """How it was saved, in words."""
    has_header: bool = True
    notices: tuple[str, ...] = ()
    name: str = ""
    """Its name within a database or a JSON document."""
    primary_key: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()

    @cached_property
    def rows(self) -> pl.DataFrame:
        """All of them, in memory."""
        return self.batches.whole()

    def changed(self, change: Change) -> Self:
        return replace(self, batches=self.batches.map(change))

    @property
    def headings(self) -> list[str]:
        return [name for name in self.batches.schema if name != LINE]

    @property
    def plain_headings(self) -> list[str]:
        """Those of the columns with one value in a row."""
        return [name for name in self.headings if self.batches.schema[name] == pl.String]

    def column(self, name: str) -> str:
        """The column that an option names, by its heading in any case or by its number."""
        headings = self.headings
        spellings = {str(number): heading for number, heading in enumerate(headings, 1)}
        spellings |= {heading.casefold(): heading for heading in headings}
        if found := name if name in headings else spellings.get(name.casefold()):
            return found
        raise self.fault(f"it has no column {name!r}, only {some(headings, 30)}.")

    def has_column(self, name: str) -> bool:
        try:
            return bool(self.column(name))
        except InputError:
            return False

    def option(self, key: str, columns: Iterable[str]) -> str:
        """How to name these columns in an option, for a message."""
        typed = (own if self.has_header else own.rpartition(" ")[2] for own in columns)
        return self.file.option(f"{key}={quote(','.join(typed))}")

    def fault(self, problem: str, line: int | None = None) -> InputError:
        return self.file.fault(f"in {self.name}, {problem}" if self.name else problem, line)

    def require(self, column: str, what: str, is_id: bool = True) -> None:
        """Refuses an empty cell, and an id that was damaged."""
        cells, is_id = pl.col(column), is_id and self.batches.schema[column] == pl.String
        is_odd = cells.is_null() | (cells.str.contains_any(["\n", "E+"]) if is_id else False)
        for odd in self.batches.map(lambda rows: rows.filter(is_odd).select(column, LINE)):
            if odd[column].has_nulls():
                problem = f"the {what} is empty (column {column!r}). Each row needs one."
                raise self.fault(problem, odd.filter(cells.is_null())[LINE][0])
            for damage, problem in _DAMAGED_IDS.items() if len(odd) else ():
                if len(found := odd.filter(cells.str.contains(damage))):
                    raise self.fault(problem.format(found[column][0]), found[LINE][0])

    def noting(self, *notices: str) -> Self:
        return replace(self, notices=self.notices + notices)


def stacked(parts: Sequence[Batches]) -> Batches:
    """With the columns of any part. One that holds lists in some part does so in all."""
    kinds: dict[str, pl.DataType] = {}
    for part in parts:
        kinds |= {name: own for name, own in part.schema.items() if kinds.get(name) != pl.List}

    def cells(name: str, part: Batches) -> pl.Expr:
        if name not in part.schema:
            return pl.lit(None, kinds[name]).alias(name)
        is_same = part.schema[name] == kinds[name]
        return pl.col(name) if is_same else pl.concat_list(name).list.drop_nulls()

    return Batches.chain(
        part
        if [*part.schema.items()] == [*kinds.items()]
        else part.select(*(cells(name, part) for name in kinds))
        for part in parts
    )


def distinct_headings(cells: Sequence[str | None]) -> list[str]:
    """A repeated heading is numbered, and a missing one is called by its place."""
    headings: dict[str, None] = {}
    for place, cell in enumerate(cells, 1):
        heading = " ".join((cell or "").split()) or unnamed(place)
        if heading == "*" or (heading.startswith("^") and heading.endswith("$")):
            # Polars would take it for a pattern.
            heading = f"({heading})"
        headings[f"{heading} ({place})" if heading in headings else heading] = None
    return list(headings)


def unnamed(place: int) -> str:
    return f"column {place}"


def trimmed(text: pl.Expr) -> pl.Expr:
    """Null where nothing is left."""
    return text.str.strip_chars().replace("", None)


def some(items: Iterable[object], most: int = 10) -> str:
    texts = list(map(str, items))
    return ", ".join(texts[:most]) + (" and more" if len(texts) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('ch') else 's'}"
