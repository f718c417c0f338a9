"""What `explain` hands back after `resolve`."""

from dataclasses import dataclass
from typing import Literal

import polars as pl
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from ea_dgl.results.explain import terminal
from ea_dgl.results.explain.explanation import DEFAULT_LIMIT, evidence_lines
from ea_dgl.results.explain.parts import Line, Member
from ea_dgl.results.wording import score_text

ClusterOutcome = Literal[
    "seed",
    "confirmed",
    "matched",
    "through_others",
    "rejected",
    "excluded",
    "not_candidate",
    "unlikely",
    "outweighed",
]
_GIVEN = {"seed": "a seed", "yes": "answered yes", "no": "answered no"}


@dataclass(frozen=True)
class Link:
    left: Member
    right: Member
    kind: str
    """`scored`, or what the user gave: `seed`, `yes` or `no`."""
    direct: float
    """The probability from this pair's own evidence."""
    probability: float
    """With all other links allowed for."""

    @property
    def verdict(self) -> str:
        return _GIVEN.get(self.kind) or f"{score_text(self.direct)} on its own evidence"

    def __str__(self) -> str:
        return f"{self.left} and {self.right}: {self.verdict}"


@dataclass(frozen=True, eq=False, repr=False)
class ClusterExplanation:
    """Why two entities are together or apart. An entity that was asked about alone is shown with
    its best link, and `right` is None if it has none."""

    left: Member
    right: Member | None
    outcome: ClusterOutcome
    reason: str
    members: pl.DataFrame
    """Those of both entities' clusters: `source`, `id`, `name`, `cluster` and `score`."""
    path: tuple[Link, ...]
    """The links that join the two, or the one that keeps them apart."""
    link: Link | None
    """The one whose match weights are the `evidence`."""
    evidence: pl.DataFrame
    """Without a `link`, the two entities' values side by side, with no weights."""
    runner_up: Link | None
    """The left entity's best other link out of its cluster."""

    @property
    def together(self) -> bool:
        return self.outcome in ("seed", "confirmed", "matched", "through_others")

    @property
    def evidence_title(self) -> str:
        if self.link:
            return f"The match weights of {self.link.left} and {self.link.right}"
        return "No match weights were kept for this pair. Their values compare as follows"

    def lines(self, *, supporting: bool, limit: int) -> tuple[list[Line], int]:
        return evidence_lines(self.evidence, supporting=supporting, limit=limit)

    def render(self, limit: int = DEFAULT_LIMIT) -> RenderableType:
        """For the terminal, with at most `limit` rows in each list."""
        parts: list[RenderableType] = [
            terminal.heading(self.left, self.right, self.reason, self.together)
        ]
        if len(self.members):
            parts += ["", self._members_table(limit)]
        if len(self.path) > 1:
            parts += ["", Text("The likeliest path between them:", "dim")]
            parts += [Text(f"  {link}") for link in self.path[:limit]]
            parts += [Text(f"  {len(self.path) - limit:,} more", "dim")] * (len(self.path) > limit)
        if len(self.evidence):
            lines = (self.lines(supporting=way, limit=limit) for way in (True, False))
            parts += ["", Text(f"{self.evidence_title}:", "dim"), terminal.evidence_table(*lines)]
        if self.link:
            parts.append(terminal.total(float(self.evidence["weight"].sum()), True))
        if rival := self.runner_up:
            said = f"{rival.right}, in cluster {rival.right.cluster}, {rival.verdict}"
            parts += ["", Text.assemble(("Runner-up for the left entity: ", "dim"), said)]
        return Group(*parts)

    def __repr__(self) -> str:
        return terminal.as_text(self.render())

    def _members_table(self, limit: int) -> Table:
        table = Table(box=None, pad_edge=False, header_style="dim")
        for heading in ("Cluster", "Score"):
            table.add_column(heading, justify="right", no_wrap=True)
        table.add_column("Member", overflow="fold")
        for (cluster,), own in self.members.group_by("cluster", maintain_order=True):
            for row in own.head(limit).iter_rows(named=True):
                member = Text(str(Member(**row, index=0)))
                table.add_row(str(cluster), score_text(row["score"]), member)
            if len(own) > limit:
                table.add_row("", "", Text(f"{len(own) - limit:,} more", "dim"))
        return table
