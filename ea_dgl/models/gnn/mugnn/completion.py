"""Completes both graphs with the rules of both, as MuGNN does before it trains."""

from dataclasses import dataclass, replace

import numpy as np

from ea_dgl.common.arrays import Arrays, Ints
from ea_dgl.common.settings import Side
from ea_dgl.models.gnn.mugnn.rules import RuleGraph, transfer
from ea_dgl.train.graphs import GraphPair, KnowledgeGraph


@dataclass(frozen=True)
class Completion:
    """One graph's rules, and what they imply. See rules.py for the layouts."""

    source: RuleGraph
    rules: Ints
    mined: int
    """So many of the rules, the first ones, are the graph's own."""
    groundings: Ints

    @classmethod
    def of_both(
        cls, graphs: GraphPair, relation_pairs: Ints, confidence: float, support: int
    ) -> tuple["Completion", "Completion"]:
        sides = RuleGraph(graphs.left), RuleGraph(graphs.right)
        mined = [side.mine(confidence, support) for side in sides]

        def complete(own: int, pairs: Ints) -> "Completion":
            carried = transfer(mined[1 - own], sides[1 - own], sides[own], pairs)
            known = set(map(tuple, mined[own]))
            new = [rule for rule in np.unique(carried, axis=0) if tuple(rule) not in known]
            rules = np.vstack([mined[own], *new])
            return cls(sides[own], rules, len(mined[own]), sides[own].ground(rules))

        return complete(0, relation_pairs[:, ::-1]), complete(1, relation_pairs)

    @property
    def graph(self) -> KnowledgeGraph:
        triples = np.concatenate([self.source.graph.triples, self.groundings[:, 2]])
        return replace(self.source.graph, triples=np.unique(triples, axis=0))

    def export(self, side: Side) -> Arrays:
        columns: Arrays = {}
        for name, atom in zip(("first", "second", "head"), self.rules.T, strict=True):
            direction, relation = np.divmod(atom, max(self.source.graph.relation_count, 1))
            columns[f"{side}_relation:{name}"] = np.where(direction == 2, -1, relation)
            columns[f"{name}_inverse"] = direction == 1
        return columns | {"transferred": np.arange(len(self.rules)) >= self.mined}
