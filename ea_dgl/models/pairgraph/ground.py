"""What stays the same from round to round."""

from functools import cached_property

import numpy as np
from scipy.sparse.csgraph import reverse_cuthill_mckee

from ea_dgl.common.arrays import Bools, Ints, membership
from ea_dgl.common.settings import SIDES
from ea_dgl.common.threads import side_by_side
from ea_dgl.models.pairgraph.network import Fans, Network
from ea_dgl.models.pairgraph.profiles import weighted_profile
from ea_dgl.models.pairgraph.texts import Texts
from ea_dgl.scoring.pairs import ScoredPairs, pair_keys
from ea_dgl.train.model import Task

_ROWS_AT_ONCE = 2000
_MOST_CHUNKS = 100


class Ground:
    def __init__(self, task: Task, candidates: int, exclusive: bool) -> None:
        self.candidates, self.exclusive = candidates, exclusive
        values = task.features["values"]
        facts = [values.get(side, np.zeros((0, 3), np.int64)) for side in SIDES]
        value_count = max(int(table[:, 2].max(initial=-1)) for table in facts) + 1
        self.left, self.right = side_by_side(
            lambda: Network(task.graphs.left, facts[0], value_count),
            lambda: Network(task.graphs.right, facts[1], value_count),
        )
        self.shape = self.left.entity_count, self.right.entity_count
        self._neighbours_together = reverse_cuthill_mckee(self.left.steps, symmetric_mode=True)
        self.profiles = weighted_profile(self.left), weighted_profile(self.right)
        self.texts = Texts(task.features)
        self.rejected = pair_keys(*task.rejected.T)

        held = [membership(table[:, 2], value_count) for table in facts]
        equal = np.flatnonzero(held[0] & held[1])
        similar = values.get("similar", np.zeros((0, 2), np.int64))
        similarity = values.get("similarity", np.zeros(0))
        self.value_anchors = ScoredPairs(
            np.concatenate([equal, similar[:, 0]]) + self.shape[0],
            np.concatenate([equal, similar[:, 1]]) + self.shape[1],
            np.concatenate([np.ones(len(equal)), 0.8 * similarity**2]),
        )

    @cached_property
    def entity_fans(self) -> Fans:
        """The right graph's fans with all their entities, taken or not."""
        return self.right.fans.only(np.ones(self.shape[1], bool))

    def in_chunks(self, chosen: Bools) -> list[Ints]:
        """The chosen left entities. Neighbours share a chunk, as they read the same memory.

        The chunks do not follow the number of threads, so the result does not either.
        """
        rows = self._neighbours_together[chosen[self._neighbours_together]]
        count = min(-(-len(rows) // _ROWS_AT_ONCE), _MOST_CHUNKS)
        return [np.sort(chunk) for chunk in np.array_split(rows, count)] if count else []
