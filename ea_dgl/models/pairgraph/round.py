"""One round: everything that can be said of a pair, given the links and beliefs so far."""

from typing import NamedTuple

import numpy as np

from ea_dgl.common.arrays import Floats, Ints, membership
from ea_dgl.common.sorted_keys import equal_keys
from ea_dgl.common.sparse import listed_pairs
from ea_dgl.models.pairgraph.anchors import gather_anchors
from ea_dgl.models.pairgraph.beliefs import Beliefs
from ea_dgl.models.pairgraph.candidates import Walk
from ea_dgl.models.pairgraph.evidence import Neighbours
from ea_dgl.models.pairgraph.ground import Ground
from ea_dgl.models.pairgraph.kinds import KindVectors, kinships
from ea_dgl.models.pairgraph.profiles import Profiles
from ea_dgl.models.pairgraph.relations import Correspondence, learn_correspondence
from ea_dgl.models.pairgraph.surroundings import Surroundings
from ea_dgl.scoring.pairs import ScoredPairs, pair_keys

_LEAST_ANCHOR = 0.015
_LEAST_CARRIED = 0.001
# The odds with which others claim a right entity: then only the walk proposes it, or nothing.
_CONTESTED = 20.0
_TAKEN = 400.0
# An entity whose best candidate has less weight than this gets more, by other routes, once the
# first round has given those something to go by.
_WEAK = 13.0
_BY_SURROUNDINGS = 4
_BY_PROFILE = 10


class Examined(NamedTuple):
    """Candidate pairs, sorted, and their evidence, of shape (pairs, columns)."""

    left: Ints
    right: Ints
    evidence: Floats
    columns: list[str]


class Round:
    def __init__(
        self,
        ground: Ground,
        given: Ints,
        beliefs: Beliefs,
        kinds: KindVectors,
        relations: Correspondence | None = None,
    ) -> None:
        """The `given` links are certain, and their entities are no candidates. The `relations`
        of an earlier round save counting them again."""
        self._ground, self._kinds = ground, kinds
        left, right = ground.left, ground.right
        self.open_left = ~membership(given[:, 0], ground.shape[0])
        self.open_right = ~(membership(given[:, 1], ground.shape[1]) & ground.exclusive)
        carried = beliefs.above(_LEAST_CARRIED)
        self._has_beliefs = len(carried) > 0
        self._carried = carried.where(self.open_left[carried.left] & self.open_right[carried.right])
        believed = self._carried.where(self._carried.score > _LEAST_ANCHOR)
        certain = ScoredPairs(given[:, 0], given[:, 1], np.ones(len(given)))
        anchors = gather_anchors([certain, believed, ground.value_anchors], left.node_count)
        self.log_demand = np.log1p(beliefs.demand).clip(max=10).astype(np.float32)
        self._wanted = self.open_right & (beliefs.demand < _CONTESTED)

        self.relations = relations or learn_correspondence(left, right, anchors)
        agreement = self.relations.agreement
        self._neighbours = Neighbours(left, right, anchors, self.relations)
        untaken = right.fans.only(self.open_right & (beliefs.demand < _TAKEN))
        self._walk = Walk(left.adjacency, untaken, anchors, agreement, kinds)
        self._surroundings = Surroundings.through(anchors, left, right)
        self._profiles = Profiles(*ground.profiles, agreement, self._wanted)

    def examine(self, rows: Ints, *, taken_too: bool = False) -> Examined:
        """The candidates of these sorted left entities, among the open right ones or all."""
        ground, rows = self._ground, rows.astype(np.int32)
        walk = self._walk._replace(right=ground.entity_fans) if taken_too else self._walk
        walked, weight = walk.propose(rows, self.log_demand / 2, ground.candidates)
        weak = rows[(weight < _WEAK) & self._has_beliefs]
        proposals = [
            listed_pairs(rows, walked),
            listed_pairs(weak, self._surroundings.propose(weak, self._wanted, _BY_SURROUNDINGS)),
            listed_pairs(weak, self._profiles.propose(weak, _BY_PROFILE)),
            *ground.texts.propose(rows, weak),
            self._carried_for(rows),
        ]
        keys = np.sort(np.concatenate([pair_keys(*pairs) for pairs in proposals]))
        keys = keys[
            (np.diff(keys, prepend=-1) > 0) & (self.open_right[keys.astype(np.int32)] | taken_too)
        ]
        keys = keys[~np.isin(keys, ground.rejected)]
        return self.weigh(keys >> 32, keys)

    def reexamine(self, rows: Ints) -> Examined:
        """Only the candidates that these entities already have."""
        return self.weigh(*self._carried_for(rows))

    def weigh(self, left: Ints, right: Ints) -> Examined:
        left, right = left.astype(np.int32), right.astype(np.int32)
        columns = (
            self._neighbours.of(left, right)
            | self._surroundings.of(left, right)
            | {"kind": kinships(self._kinds, left, right) / 2}
            | self._ground.texts.of(left, right)
        )
        evidence = np.stack(list(columns.values()), dtype=np.float32).T
        return Examined(left, right, evidence, list(columns))

    def _carried_for(self, rows: Ints) -> tuple[Ints, Ints]:
        _, at = equal_keys(self._carried.left, rows)
        return self._carried.left[at], self._carried.right[at]
