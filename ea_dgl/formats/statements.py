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
    """What a benchmark's lists say of each entity."""
    notices: tuple[str, ...] = ()

    def __add__(self, other: "Statements") -> "Statements":
        return Statements(
            pl.concat([self.triples, other.triples]),
            pl.concat([self.attributes, other.attributes], how="diagonal"),
            pl.concat([self.listed, other.listed]),
            self.notices + other.notices,
        )
