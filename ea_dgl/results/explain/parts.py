"""The parts of which an explanation is made."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from ea_dgl.results.wording import short_id, visible

Outcome: TypeAlias = Literal[
    "matched",
    "seed",
    "confirmed",
    "rejected",
    "excluded",
    "taken",
    "not_candidate",
    "below_threshold",
    "outranked",
    "tied",
    "not_chosen",
]


@dataclass(frozen=True)
class Entity:
    id: str
    name: str | None

    @property
    def label(self) -> str:
        return visible(self.name or short_id(self.id))

    def __str__(self) -> str:
        return f"{visible(self.name)} ({visible(self.id)})" if self.name else visible(self.id)


@dataclass(frozen=True)
class Rival:
    entity: Entity
    score: float
    linked: bool
    """Whether the run made this link."""


@dataclass(frozen=True)
class Line:
    """One row of the evidence, worded for people."""

    weight: float
    finding: str
    left: tuple[str, str] | None
    right: tuple[str, str] | None
    """The relation or attribute with its direction, and the neighbour or value."""
