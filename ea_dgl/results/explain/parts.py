"""The parts of which an explanation is made."""

from dataclasses import dataclass, field
from typing import Literal

from ea_dgl.results.wording import short_id, visible

_LONGEST_NAME, _BRIEF_NAME = 20_000, 50

type Key = tuple[str, str]
"""A source and an id."""

Outcome = Literal[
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

    weight: float | None
    """None for a pair that was never weighed."""
    finding: str
    left: tuple[str, str] | None
    right: tuple[str, str] | None
    """The relation or attribute with its direction, and the neighbour or value."""

    @property
    def signed_weight(self) -> str:
        return "" if self.weight is None else f"{self.weight:+.1f}"


@dataclass(frozen=True)
class Member:
    """An entity of one of the sources of `resolve`."""

    source: str
    id: str
    name: str | None
    cluster: int | None
    """None for an entity that is not matched, such as a class."""
    score: float | None
    """The probability that it belongs to its cluster."""
    index: int = field(compare=False, repr=False)

    @property
    def key(self) -> Key:
        return self.source, self.id

    @property
    def address(self) -> str:
        return f"{self.source}:{self.id}"

    def __str__(self) -> str:
        return str(Entity(self.address, self.name and visible(self.name, _BRIEF_NAME)))
