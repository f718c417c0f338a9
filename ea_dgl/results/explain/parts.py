"""The parts of which an explanation is made."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from ea_dgl.results.wording import short_id, visible

_LONGEST_NAME = 20_000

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
    description: str | None = field(default=None, compare=False, repr=False)
    """What a person can know it by, if it has no name and its id says nothing."""

    @property
    def label(self) -> str:
        return visible(self.name or self.description or short_id(self.id), _LONGEST_NAME)

    def __str__(self) -> str:
        is_called = self.name or self.description
        return f"{self.label} ({visible(self.id)})" if is_called else visible(self.id)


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
