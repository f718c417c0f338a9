"""What `explain` hands back."""

from dataclasses import dataclass
from typing import Any

import polars as pl
from rich.console import Group, RenderableType

from ea_dgl.common.settings import SIDES, Side
from ea_dgl.results.explain import terminal
from ea_dgl.results.explain.parts import Entity, Line, Outcome, Rival
from ea_dgl.results.wording import short_id, visible

SUPPORTING = ["shared", "similar"]
DEFAULT_LIMIT = 10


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
    adds_up: bool = False
    """Whether the weights are the model's own, whose sum is the log-odds of the score."""

    @property
    def linked(self) -> bool:
        return self.outcome in ("matched", "seed", "confirmed")

    def lines(self, *, supporting: bool, limit: int) -> tuple[list[Line], int]:
        return evidence_lines(self.evidence, supporting=supporting, limit=limit)

    def render(self, limit: int = DEFAULT_LIMIT) -> RenderableType:
        """For the terminal, with at most `limit` rows for, and as many against."""
        heading = terminal.heading(self.left, self.right, self.reason, self.linked)
        if not (self.left and self.right):
            return heading
        evidence = terminal.evidence_table(
            self.lines(supporting=True, limit=limit), self.lines(supporting=False, limit=limit)
        )
        runners_up = terminal.runners_up(self.left_runner_up, self.right_runner_up)
        total = terminal.total(float(self.evidence["weight"].sum()), self.adds_up)
        return Group(heading, "", evidence, total, "", runners_up)

    def __repr__(self) -> str:
        return terminal.as_text(self.render())


def evidence_lines(
    evidence: pl.DataFrame, *, supporting: bool, limit: int
) -> tuple[list[Line], int]:
    """Each property's strongest evidence for or against, and how many rows that leaves out."""
    weight = pl.col("weight").fill_null(0)
    is_for = (weight > 0) | ((weight == 0) & pl.col("finding").is_in(SUPPORTING))
    rows = evidence.filter(is_for == supporting)
    rows = rows.sort(weight.abs(), descending=True, maintain_order=True)
    # Properties take turns, or a hub's many alike neighbours would hide all else.
    turn = pl.int_range(pl.len()).over("kind", pl.coalesce("left_property", "right_property"))
    shown = rows if len(rows) <= limit else rows.filter(turn.rank("ordinal") <= limit)
    lines = [
        Line(row["weight"], f"{row['finding']} {row['kind']}", *(_fact(row, s) for s in SIDES))
        for row in shown.iter_rows(named=True)
    ]
    return lines, len(rows) - len(shown)


def _fact(row: dict[str, Any], side: Side) -> tuple[str, str] | None:
    if row[f"{side}_property"] is None:
        return None
    name, value = visible(short_id(row[f"{side}_property"])), row[f"{side}_value"]
    if row["kind"] == "value":
        return f"{name} =", visible(value)
    arrow = "←" if row[f"{side}_inverse"] else "→"
    return f"{name} {arrow}", Entity(value, row[f"{side}_name"]).label
