"""A graph as its files spell it, before anything is numbered."""

from dataclasses import dataclass, field

import polars as pl

TRIPLE = ("head", "relation", "tail")
ATTRIBUTE = ("entity", "attribute", "value", "language", "datatype")


def no_rows(*columns: str) -> pl.DataFrame:
    return pl.DataFrame(schema=dict.fromkeys(columns, pl.String))


@dataclass(frozen=True)
class Statements:
    """Every column holds text. Rows may repeat, and come in any order."""

    triples: pl.DataFrame = field(default_factory=lambda: no_rows(*TRIPLE))
    attributes: pl.DataFrame = field(default_factory=lambda: no_rows(*ATTRIBUTE))
    listed: pl.DataFrame = field(default_factory=lambda: no_rows("id", "iri", "name"))
    """Entities that need stand in no statement, with what a benchmark's lists say of them."""
    notices: tuple[str, ...] = ()
    classes: pl.DataFrame = field(default_factory=lambda: no_rows("entity", "class"))
    """The table that each entity is a row of. Unlike a stated type, it is no evidence."""

    def __add__(self, other: "Statements") -> "Statements":
        return Statements(
            pl.concat([self.triples, other.triples]),
            pl.concat([self.attributes, other.attributes], how="diagonal"),
            pl.concat([self.listed, other.listed]),
            self.notices + other.notices,
            pl.concat([self.classes, other.classes]),
        )
