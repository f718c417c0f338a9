"""What the triples say against two entities of one graph being the same.

They never speak for it: within a graph, shared neighbours are the mark of relatives, such as the
films of one director.
"""

import numpy as np
from scipy.sparse import csr_array

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.sparse import Rows, row_dots
from ea_dgl.scoring.pairs import pair_keys

_FUNCTIONAL = 0.8
"""With this many entities per triple, a relation gives each about one neighbour."""
_CONFLICT, _NOTHING_SHARED = -3.0, -1.5


class OwnNeighbours:
    def __init__(self, triples: Ints, identity: Ints) -> None:
        """Neighbours with one `identity` count as the same, as they may be duplicates too."""
        head, relation, tail = triples.T
        entity, role = np.append(head, tail), np.append(2 * relation, 2 * relation + 1)
        facts, fact = np.unique(
            pair_keys(role, identity[np.append(tail, head)]), return_inverse=True
        )
        self._facts, self._roles = (_holding(entity, own, len(identity)) for own in (fact, role))
        fact_role = (facts >> 32)[self._facts.columns]
        is_functional = np.bincount(self._roles.columns) >= _FUNCTIONAL * np.bincount(fact_role)
        self._functional_facts = self._facts.holding(is_functional[fact_role])
        self._functional_roles = self._roles.holding(is_functional[self._roles.columns])

    def fingerprints(self) -> Floats:
        """Equal for entities with the same neighbours."""
        sums: Floats = self._facts.matrix() @ np.random.default_rng(0).random(self._facts.width)
        return sums

    def weights(self, one: Ints, other: Ints) -> Floats:
        ends = one.astype(np.int32), other.astype(np.int32)
        compared = row_dots(self._functional_roles, self._roles, *ends)
        conflicts = (compared - row_dots(self._functional_facts, self._facts, *ends)).clip(0)
        are_linked = self._facts.has_any(one) & self._facts.has_any(other)
        is_apart = are_linked & (row_dots(self._facts, self._facts, *ends) == 0)
        weights: Floats = _CONFLICT * conflicts + _NOTHING_SHARED * is_apart
        return weights


def _holding(rows: Ints, columns: Ints, height: int) -> Rows:
    shape = height, int(columns.max()) + 1
    return Rows.of(csr_array((np.ones(len(rows), bool), (rows, columns)), shape))
