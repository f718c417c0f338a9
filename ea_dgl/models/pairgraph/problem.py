"""What stays the same from round to round."""

import math

import numpy as np
from scipy.sparse.csgraph import reverse_cuthill_mckee

from ea_dgl.common.arrays import Bools, Ints
from ea_dgl.common.threads import side_by_side
from ea_dgl.models.pairgraph.structure import Structure
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.models.pairgraph.values import Values
from ea_dgl.scoring.pairs import pair_keys
from ea_dgl.train.model import Task

FEW_ENTITIES = 1000
_ROWS_AT_ONCE = 2000
_MOST_CHUNKS = 400


class Problem:
    def __init__(self, task: Task, settings: PairGraphSettings) -> None:
        self.settings, self.exclusive = settings, not settings.many_to_one
        left, right, cells = task.graphs.left, task.graphs.right, task.features["cells"]
        self.shape = left.entity_count, right.entity_count
        # Among few entities, a resemblance is less likely to be chance.
        few = max(math.log(FEW_ENTITIES / max(self.shape)), 0)
        self.spreading_prior = settings.spreading_prior + 0.6 * few
        self.rejected = pair_keys(*task.rejected.T)
        self.structure: Structure | None = None
        self.values: Values | None = None
        self._order = np.arange(self.shape[0])

        def index_triples() -> None:
            if len(left.triples) and len(right.triples):
                self.structure = Structure.of(left, right)
                self._order = reverse_cuthill_mckee(self.structure.left.steps, symmetric_mode=True)

        def match_fields() -> None:
            if cells:
                numbers = "numbers" not in settings.without
                self.values = Values(cells, self.shape[0], task.seeds, numbers=numbers)

        side_by_side(index_triples, match_fields)

    def in_chunks(self, chosen: Bools) -> list[Ints]:
        """The chosen left entities. Neighbours share a chunk, as they read the same memory.

        The chunks do not follow the number of threads, so the result does not either.
        """
        rows = self._order[chosen[self._order]]
        count = min(-(-len(rows) // _ROWS_AT_ONCE), _MOST_CHUNKS)
        return [np.sort(chunk) for chunk in np.array_split(rows, count)] if count else []
