"""An input as a reader gets it: a file on this machine, and what the user says about it."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field, field_validator

from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import Settings
from ea_dgl.formats.settings import Names

BY_ROW = "row"
"""As the id column: there is none, so the records are numbered."""
PACKED = (".gz", ".bz2", ".xz", ".zst", ".zip")
SEPARATOR_NAMES = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", " ": "space"}


class TableOptions(Settings):
    """How to read a table. What is left empty is worked out from the data."""

    id: Names | None = Field(
        None, description="The column of the records' ids, or several, or `row` to number them."
    )
    edges: Names | None = Field(
        None, description="An edge table's columns: head, relation, tail; or head, tail."
    )
    columns: Names | None = Field(
        None, description="A link table's columns: left, right; or left, right, answer."
    )
    ignore: Names = Field((), description="Columns to leave out.")
    references: Names | None = Field(
        None, description="Foreign keys, each as COLUMN:TABLE, where none are declared."
    )
    header: bool | None = Field(None, description="Whether the first row names the columns.")
    separator: str | None = Field(None, description="One character, or tab, comma, semicolon, bar.")
    quote: Literal["double", "single", "none"] | None = Field(
        None, description="The quotes that may stand around a cell."
    )
    encoding: str | None = Field(None, description="Such as utf-8 or windows-1252.")
    sheet: str | None = Field(None, description="A workbook's sheet, by name or number.")

    @field_validator("edges", "columns")
    def _two_or_three(cls, names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if names and not 2 <= len(set(names)) == len(names) <= 3:
            raise ValueError("name two or three different columns")
        return names or None

    @field_validator("references")
    def _column_and_table(cls, keys: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if not all(":" in key for key in keys or ()):
            raise ValueError("write each foreign key as COLUMN:TABLE")
        return keys

    @field_validator("separator")
    def _one_character(cls, given: str | None) -> str | None:
        named = {name: mark for mark, name in SEPARATOR_NAMES.items()} | {"\\t": "\t", "pipe": "|"}
        mark = given and named.get(given.lower(), given)
        if mark and (len(mark) > 1 or mark in "\n\r\"'"):
            raise ValueError(f"a separator is one character, or one of {', '.join(named)}")
        return mark or None

    @field_validator("encoding")
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            b" ".decode(name or "utf-8", "ignore")
        except LookupError:
            raise ValueError("no such encoding") from None
        return codecs.lookup(name).name if name else None


class ReadOptions(TableOptions):
    """How to read one input. What is left empty is worked out from the data."""

    only: Names = Field((), description="The tables or views of a database to read; else all.")
    tables: dict[str, TableOptions] = Field(
        {}, description="Options for single tables, by the name of the table or its file."
    )

    def for_table(self, name: str) -> "ReadOptions":
        own = {key.casefold(): options for key, options in self.tables.items()}.get(name.casefold())
        return self.model_copy(update=own.model_dump(exclude_defaults=True)) if own else self


@dataclass(frozen=True)
class Shown:
    """Text for people. It is no part of a cache key."""

    text: str

    def __repr__(self) -> str:
        return "Shown()"


class InputFile(BaseModel, frozen=True):
    path: Path
    options: ReadOptions = ReadOptions()
    role: str = ""
    """The job's option that named it, such as `left`."""
    table: str = ""
    """Its name among several files. A lone file has none, so that renaming it changes nothing."""
    partition: tuple[tuple[str, str], ...] = ()
    """The values of folders named `column=value` above it."""
    origin: Shown | None = None
    """Where it was copied from."""
    preview: bool = False
    """Only its start is read."""

    @property
    def name(self) -> str:
        return self.origin.text if self.origin else self.path.name

    def option(self, assignment: str) -> str:
        """How to give one of its options, for a message."""
        return "--read " + ".".join(filter(None, (self.role, self.table, assignment)))

    def fault(self, problem: str, line: int | None = None) -> InputError:
        return InputError(problem, self.origin.text if self.origin else self.path, line)

    @contextmanager
    def faults_named(self) -> Iterator[None]:
        """Errors name the origin, and not the copy that was read."""
        try:
            yield
        except InputError as error:
            raise InputError(
                str(error).replace(str(self.path), self.name) if self.origin else str(error)
            ) from None


def unpacked_name(path: Path) -> Path:
    """`graph.nt` for `graph.nt.gz`."""
    return Path(path.stem if path.suffix.lower() in PACKED else path.name)


def _as_files(given: object) -> object:
    """A lone path is a file with no options."""
    return (InputFile(path=given),) if isinstance(given, Path) else given or ()


InputFiles = Annotated[tuple[InputFile, ...], BeforeValidator(_as_files)]
