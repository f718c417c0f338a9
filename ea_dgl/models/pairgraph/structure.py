"""Candidates and evidence from the triples, given one round's beliefs."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ea_dgl.common.arrays import Bools, Floats, Ints
from ea_dgl.common.sparse import Rows, listed_pairs
from ea_dgl.common.workers import spread
from ea_dgl.models.pairgraph.anchors import Anchors
from ea_dgl.models.pairgraph.candidates import Walk
from ea_dgl.models.pairgraph.evidence import NEIGHBOUR_COLUMNS, Columns, Neighbours
from ea_dgl.models.pairgraph.indexed_graph import IndexedGraph
from ea_dgl.models.pairgraph.profiles import Profiles, weighted_profile
from ea_dgl.models.pairgraph.relations import Correspondence
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.models.pairgraph.two_hop import TwoHop
from ea_dgl.models.pairgraph.type_embeddings import TypeVectors, type_scores

STRUCTURE_COLUMNS = [
    *(f"neighbours.{name}" for name in NEIGHBOUR_COLUMNS),
    "two_hop.left",
    "two_hop.right",
    "types.left_degree",
    "types.right_degree",
    "types.degree_gap",
    "types.score",
    # Neighbours often have alike names, so the two kinds of evidence do not simply add up.
    "values.for",
    "values.against",
    "values.cosine",
    "values.high_cosine",
    "values.names",
]
# The odds with which others claim a right entity: then only the walk proposes it, or nothing.
_CONTESTED, _TAKEN = 20.0, 400.0
_BY_TWO_HOPS, _BY_PROFILE = 4, 10


class Structure(NamedTuple):
    left: IndexedGraph
    right: IndexedGraph
    profiles: tuple[Rows, Rows]

    @classmethod
    def of(cls, left: IndexedGraph, right: IndexedGraph) -> "Structure":
        one, other = spread(partial(weighted_profile, left), partial(weighted_profile, right))
        return cls(left, right, (one, other))


class Neighbourhoods:
    def __init__(
        self,
        structure: Structure,
        anchors: Anchors,
        relations: Correspondence,
        types: TypeVectors,
        open_right: Bools,
        demand: Floats,
        settings: PairGraphSettings,
    ) -> None:
        left, right, profiles = structure
        self._structure, self._types, self._settings = structure, types, settings
        self._discount = np.log1p(demand).clip(max=10).astype(np.float32) / 2
        self._wanted = open_right & (demand < _CONTESTED)
        self._neighbours = Neighbours(left, right, anchors, relations, settings)
        made: list[Any] = spread(
            partial(right.fans.only, open_right & (demand < _TAKEN)),
            partial(TwoHop.through, anchors, left, right, settings.two_hop_chance),
            partial(Profiles, *profiles, relations.agreement, self._wanted),
        )
        self._walk = Walk(left.adjacency, made[0], anchors, relations.agreement, types)
        self._two_hop: TwoHop = made[1]
        self._profiles: Profiles = made[2]

    def propose(
        self, rows: Ints, *, taken_too: bool, widely: bool
    ) -> tuple[list[tuple[Ints, Ints]], Ints]:
        """The walk's candidates, and the rows where those are weak. If `widely`, these rows get
        more by other routes."""
        walk = self._walk._replace(right=self._structure.right.fans) if taken_too else self._walk
        walked, weight = walk.propose(rows, self._discount, self._settings.candidates)
        weak = rows[(weight < self._settings.weak_candidate) & widely]
        return [
            listed_pairs(rows, walked),
            listed_pairs(weak, self._two_hop.propose(weak, self._wanted, _BY_TWO_HOPS)),
            listed_pairs(weak, self._profiles.propose(weak, _BY_PROFILE)),
        ], weak

    def of(self, left: Ints, right: Ints, values: Columns) -> Floats:
        """Shape (pairs, STRUCTURE_COLUMNS)."""
        degrees = (
            np.log1p(self._structure.left.degree[left]),
            np.log1p(self._structure.right.degree[right]),
        )
        groups = {
            "neighbours": self._neighbours.of(left, right),
            "two_hop": self._two_hop.of(left, right),
            "values": values,
            "types": {
                "left_degree": degrees[0],
                "right_degree": degrees[1],
                "degree_gap": np.abs(degrees[0] - degrees[1]),
                "score": type_scores(self._types, left, right) / 2,
            },
        }
        table = np.zeros((len(STRUCTURE_COLUMNS), len(left)), np.float32)
        for row, column in zip(table, STRUCTURE_COLUMNS, strict=True):
            group, name = column.split(".")
            if group not in self._settings.without:
                row[:] = groups[group][name]
        return table.T
