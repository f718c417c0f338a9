"""What stands on one side of a pair: a source, or several, with one entity for each cluster."""

from typing import NamedTuple

from ea_dgl.cache.artifact import Artifact


class Unit(NamedTuple):
    sources: tuple[str, ...]
    graph: Artifact
    """In the tables that `ingest` writes."""
    grouping: Artifact | None = None
    """Says which entities each of the graph's stands for. None for a source as it was read."""

    @property
    def name(self) -> str:
        return ", ".join(self.sources)


class Compared(NamedTuple):
    """Two units and the scores of their pairs. For duplicates, the two are the same."""

    left: Unit
    right: Unit
    scores: Artifact
    weight: float = 1
    """Its share of all that is known about these pairs."""

    @property
    def is_within(self) -> bool:
        return self.left.sources == self.right.sources

    @property
    def name(self) -> str:
        return self.left.name if self.is_within else f"{self.left.name} + {self.right.name}"
