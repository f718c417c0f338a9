"""Candidates by the relations that an entity has, for when no neighbour is aligned yet."""

import numpy as np

from ea_dgl.common.arrays import Bools, Ints
from ea_dgl.common.sparse import Index, Rows, unit_rows
from ea_dgl.models.pairgraph.indexed_graph import IndexedGraph
from ea_dgl.models.pairgraph.relations import Agreement

_LEAST_AGREEMENT = 0.05


def weighted_profile(graph: IndexedGraph) -> Rows:
    """Each entity's relations as a unit row, in which the rare ones weigh most."""
    profile = graph.profile
    holders = np.bincount(profile.columns, minlength=profile.width)
    rarity = np.log((graph.entity_count + 1) / (holders + 1)) + 0.01
    weights = (1 + np.log(profile.values)) * rarity[profile.columns]
    return unit_rows(profile.holding(weights).matrix())


class Profiles:
    def __init__(self, left: Rows, right: Rows, agreement: Agreement, wanted: Bools) -> None:
        """Only the `wanted` right entities are proposed."""
        both = np.sqrt(agreement.forward * agreement.backward)[:-1]
        self._mapping = agreement.seen.holding(both * (both > _LEAST_AGREEMENT)).merged().matrix()
        self._left, self._index = left.matrix(), Index(right, wanted)

    def propose(self, rows: Ints, k: int) -> Ints:
        return self._index.nearest(Rows.of(self._left[rows] @ self._mapping), k, budget=300)
