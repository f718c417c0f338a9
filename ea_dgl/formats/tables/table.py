"""A table, whatever it was saved as."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from shlex import quote
from typing import Self

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.formats.input_files import InputFile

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
    rows: pl.DataFrame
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

    @property
    def headings(self) -> list[str]:
        return [name for name in self.rows.columns if name != LINE]

    @property
    def plain_headings(self) -> list[str]:
        """Those of the columns with one value in a row."""
        return [name for name in self.headings if self.rows.schema[name] == pl.String]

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
        cells = self.rows[column]
        if cells.has_nulls():
            line = self.rows.filter(cells.is_null())[LINE][0]
            raise self.fault(f"the {what} is empty (column {column!r}). Each row needs one.", line)
        if not is_id or cells.dtype != pl.String:
            return
        odd = self.rows.filter(cells.str.contains_any(["\n", "E+"]))
        for damage, problem in _DAMAGED_IDS.items():
            if len(found := odd.filter(odd[column].str.contains(damage))):
                raise self.fault(problem.format(found[column][0]), found[LINE][0])

    def noting(self, *notices: str) -> Self:
        return replace(self, notices=self.notices + notices)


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
