"""A graph as its files spell it, before anything is numbered."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import polars as pl

from ea_dgl.formats.streams.batches import Batches

TRIPLE = ("head", "relation", "tail")
LISTED = ("id", "iri", "name")
MEMBER = ("entity", "class")
ATTRIBUTE = ("entity", "attribute", "value", "language", "datatype")


def no_rows(*columns: str) -> pl.DataFrame:
    return pl.DataFrame(schema=dict.fromkeys(columns, pl.String))


def _none(*columns: str) -> Batches:
    return Batches((no_rows(*columns),))


@dataclass(frozen=True)
class Statements:
    """Every column holds text. Rows may repeat, and come in any order."""

    triples: pl.DataFrame = field(default_factory=lambda: no_rows(*TRIPLE))
    attributes: pl.DataFrame = field(default_factory=lambda: no_rows(*ATTRIBUTE))
    listed: pl.DataFrame = field(default_factory=lambda: no_rows(*LISTED))
    """Entities that need stand in no statement, with what a benchmark's lists say of them."""
    notices: tuple[str, ...] = ()
    classes: pl.DataFrame = field(default_factory=lambda: no_rows(*MEMBER))
    """The table that each entity is a row of. Unlike a stated type, it is no evidence."""

    def batched(self) -> "BatchedStatements":
        triples, attributes = Batches.of(self.triples), Batches.of(self.attributes)
        listed, classes = Batches.of(self.listed), Batches.of(self.classes)
        return BatchedStatements(triples, attributes, listed, self.notices, classes)


@dataclass(frozen=True)
class BatchedStatements:
    """`Statements` that may be larger than memory."""

    triples: Batches = field(default=_none(*TRIPLE))
    attributes: Batches = field(default=_none(*ATTRIBUTE))
    listed: Batches = field(default=_none(*LISTED))
    notices: tuple[str, ...] = ()
    classes: Batches = field(default=_none(*MEMBER))

    @staticmethod
    def chain(graphs: Iterable["BatchedStatements"]) -> "BatchedStatements":
        graphs = [BatchedStatements(), *graphs]
        return BatchedStatements(
            Batches.chain(graph.triples for graph in graphs),
            Batches.chain(graph.attributes for graph in graphs),
            Batches.chain(graph.listed for graph in graphs),
            tuple(notice for graph in graphs for notice in graph.notices),
            Batches.chain(graph.classes for graph in graphs),
        )

    def __add__(self, other: "BatchedStatements") -> "BatchedStatements":
        return self.chain([self, other])

    def noting(self, *notices: str) -> "BatchedStatements":
        return replace(self, notices=self.notices + notices)

    def whole(self) -> Statements:
        triples, attributes = self.triples.whole(), self.attributes.whole()
        listed, classes = self.listed.whole(), self.classes.whole()
        return Statements(triples, attributes, listed, self.notices, classes)

    def mentions(self) -> Batches:
        """As `id`, each head, each tail and the entity of each value."""
        ends = (self.triples.select(id=end) for end in ("head", "tail"))
        return Batches.chain([*ends, self.attributes.select(id="entity")])
