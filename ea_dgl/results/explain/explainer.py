"""Answers questions about one run."""

from collections.abc import Callable, Sequence
from functools import cached_property

import polars as pl

from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.settings import OTHER, SIDES, Side
from ea_dgl.results.explain.decisions import Decision, Decisions
from ea_dgl.results.explain.evidence import weigh
from ea_dgl.results.explain.explanation import Explanation
from ea_dgl.results.explain.facts import Facts
from ea_dgl.results.explain.lookup import find_entity
from ea_dgl.results.explain.neighbours import Neighbours
from ea_dgl.results.explain.own_weights import own_evidence
from ea_dgl.results.explain.tables import RunTables
from ea_dgl.results.explain.values import Values

_PAIR = pl.Schema({"left": pl.Int32, "right": pl.Int32})


class Explainer:
    """Keep one for many questions: it reads and counts only once."""

    def __init__(self, artifact: Callable[[str], Artifact]) -> None:
        """`artifact` finds one of the run's artifacts by name, as `RunRecord.artifact` does."""
        self.run = RunTables(artifact)

    @cached_property
    def facts(self) -> list[Facts]:
        return [Neighbours(self.run), Values(self.run)]

    def explain(self, left: str, right: str | None = None) -> Explanation:
        """Why two entities, each given by id or name, were or were not linked. One entity alone,
        of either graph, is shown with its partner, or else with its best candidate."""
        graphs = self.run.graphs
        if right is None:
            return self._explain_entity(*find_entity(graphs, str(left)))
        _, left_index = find_entity(graphs, str(left), ["left"])
        _, right_index = find_entity(graphs, str(right), ["right"])
        return self.explain_pairs([(left_index, right_index)])[0]

    def explain_pairs(self, pairs: Sequence[tuple[int, int]]) -> list[Explanation]:
        """By entity index, in one pass over the graphs."""
        table = pl.DataFrame(pairs, schema=_PAIR, orient="row")
        for side in SIDES:
            self.run.graphs[side].describe(table[side].to_list())
        decisions = Decisions(self.run, {side: table[side].to_list() for side in SIDES})
        evidence = weigh(self.facts, table)
        return [
            self._explanation(
                dict(zip(SIDES, pair, strict=True)),
                decisions.on_pair(*pair),
                evidence.filter(pair=number),
            )
            for number, pair in enumerate(pairs)
        ]

    def _explain_entity(self, side: Side, index: int) -> Explanation:
        decisions = Decisions(self.run, {side: [index], OTHER[side]: []})
        partner = decisions.best_partner(side, index)
        if partner is None:
            nothing = weigh(self.facts, pl.DataFrame(schema=_PAIR))
            return self._explanation({side: index}, decisions.on_entity(side, index), nothing)
        return self.explain_pairs([(index, partner) if side == "left" else (partner, index)])[0]

    def _explanation(
        self, ends: dict[Side, int], decision: Decision, evidence: pl.DataFrame
    ) -> Explanation:
        left, right = (self.run.graphs[s].entity(ends[s]) if s in ends else None for s in SIDES)
        evidence, own = evidence.drop("pair"), None
        if left and right:
            own = own_evidence(self.run, (ends["left"], ends["right"]), decision.score, evidence)
        return Explanation(
            left,
            right,
            decision.outcome,
            decision.reason,
            decision.score,
            *decision.rivals,
            evidence if own is None else own,
            adds_up=own is not None,
        )
