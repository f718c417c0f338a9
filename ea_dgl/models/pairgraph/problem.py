"""What stays the same from round to round."""

import math
from typing import Any

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from ea_dgl.common.arrays import Bools, Ints
from ea_dgl.common.workers import spread
from ea_dgl.models.pairgraph.fields import Fields
from ea_dgl.models.pairgraph.indexed_graph import IndexedGraph
from ea_dgl.models.pairgraph.structure import Structure
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.models.pairgraph.values import Values
from ea_dgl.scoring.pairs import pair_keys
from ea_dgl.train.graphs import KnowledgeGraph
from ea_dgl.train.model import Task

FEW_ENTITIES = 1000
_MANY_ENTITIES = 25_000
_ROWS_AT_ONCE = 2000
_MOST_CHUNKS = 400


class Problem:
    def __init__(
        self, task: Task, settings: PairGraphSettings, fields: Fields | None = None
    ) -> None:
        self.settings, self.exclusive = settings, not settings.many_to_one
        left, right, cells = task.graphs.left, task.graphs.right, task.features["cells"]
        self.shape = left.entity_count, right.entity_count
        self.is_large = self.shape[0] > _MANY_ENTITIES
        """If so, pairs whose outcome is beyond doubt are scored less often."""
        # Among few entities, a resemblance is less likely to be chance.
        few = max(math.log(FEW_ENTITIES / max(self.shape)), 0)
        self.spreading_prior = settings.spreading_prior + 0.6 * few
        self.rejected = pair_keys(*task.rejected.T)
        numbers = "numbers" not in settings.without
        has_triples, seeds, count = (
            len(left.triples) and len(right.triples),
            task.seeds,
            self.shape[0],
        )
        parts: list[Any] = spread(
            lambda: _indexed_and_ordered(left) if has_triples else (None, np.arange(count)),
            lambda: IndexedGraph(right) if has_triples else None,
            lambda: Values(cells, count, seeds, numbers=numbers, fields=fields) if cells else None,
        )
        (one, self._order), other = parts[:2]
        self.structure = Structure.of(one, other) if has_triples else None
        self.values: Values | None = parts[2]

    def in_chunks(self, chosen: Bools, *, light: bool = False) -> list[Ints]:
        """The chosen left entities. Neighbours share a chunk, as they read the same memory.

        Entities that are `light` have only a pair or two each, so more of them make a chunk.
        The chunks do not follow the number of threads, so the result does not either.
        """
        rows, scale = self._order[chosen[self._order]], 4 if light else 1
        count = min(-(-len(rows) // (_ROWS_AT_ONCE * scale)), _MOST_CHUNKS // scale)
        return [np.sort(chunk) for chunk in np.array_split(rows, count)] if count else []


def _indexed_and_ordered(graph: KnowledgeGraph) -> tuple[IndexedGraph, Ints]:
    indexed = IndexedGraph(graph)
    # Not Cuthill-McKee, which SciPy does in time that grows with the square of a hub's degree.
    reached = breadth_first_order(indexed.steps, indexed.degree.argmax(), return_predecessors=False)
    others = np.setdiff1d(np.arange(graph.entity_count), reached, assume_unique=True)
    return indexed, np.append(reached, others)
