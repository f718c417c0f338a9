"""What `explain` hands back."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import polars as pl

from ea_dgl.common.settings import SIDES, Side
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
SUPPORTING = ["shared", "similar"]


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


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Why a pair was or was not linked. One end is None for an entity with no candidate."""

    left: Entity | None
    right: Entity | None
    outcome: Outcome
    reason: str
    score: float | None
    """The decoder's, if it saw the pair."""
    left_runner_up: Rival | None
    """The left entity's best other candidate, which is an entity of the right graph."""
    right_runner_up: Rival | None
    evidence: pl.DataFrame
    """One row per neighbour or value, from the strongest for to the strongest against."""

    @property
    def linked(self) -> bool:
        return self.outcome in ("matched", "seed", "confirmed")

    def lines(self, *, supporting: bool, limit: int) -> tuple[list[Line], int]:
        """Each property's strongest evidence for or against, and how many rows that leaves out."""
        rows = self.evidence.filter(pl.col("finding").is_in(SUPPORTING) == supporting)
        rows = rows.sort(pl.col("weight").abs(), descending=True, maintain_order=True)
        # Properties take turns, or a hub's many alike neighbours would hide all else.
        turn = pl.int_range(pl.len()).over("kind", pl.coalesce("left_property", "right_property"))
        shown = rows.filter(turn.rank("ordinal") <= limit)
        lines = [
            Line(row["weight"], f"{row['finding']} {row['kind']}", *(_fact(row, s) for s in SIDES))
            for row in shown.iter_rows(named=True)
        ]
        return lines, len(rows) - len(shown)

    def __repr__(self) -> str:
        from ea_dgl.results.explain.terminal import as_text

        return as_text(self)


def _fact(row: dict[str, Any], side: Side) -> tuple[str, str] | None:
    if row[f"{side}_property"] is None:
        return None
    name, value = visible(short_id(row[f"{side}_property"])), row[f"{side}_value"]
    if row["kind"] == "value":
        return f"{name} =", visible(value)
    arrow = "←" if row[f"{side}_inverse"] else "→"
    return f"{name} {arrow}", Entity(value, row[f"{side}_name"]).label
