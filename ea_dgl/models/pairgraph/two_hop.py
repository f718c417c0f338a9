"""Two-hop evidence. One graph says born in a town, and the other born in that town's country."""

from typing import NamedTuple

import numpy as np

from ea_dgl.common.arrays import Bools, Floats, Ints
from ea_dgl.common.compiled import compiled, kernel
from ea_dgl.common.prefetch import prefetch
from ea_dgl.common.sparse import keep_best
from ea_dgl.models.pairgraph.anchors import Anchors, prefetch_links
from ea_dgl.models.pairgraph.evidence import Columns
from ea_dgl.models.pairgraph.indexed_graph import Adjacency, IndexedGraph

_WIDEST_STEP = 40
_MOST_READ = 80
_MOST_MARKS = 4000
_LEAST_BELIEF = 0.2


class TwoHop(NamedTuple):
    """Compares a pair's neighbours, allowing one more step in either graph."""

    left: Adjacency
    right: Adjacency
    partner: Ints
    """Each left entity's likeliest."""
    belief: Floats
    right_count: int
    chance: float

    @classmethod
    def through(
        cls, anchors: Anchors, left: IndexedGraph, right: IndexedGraph, chance: float
    ) -> "TwoHop":
        shape = left.entity_count, right.entity_count
        kept = np.flatnonzero(anchors.belief > _LEAST_BELIEF)
        kept = kept[np.argsort(anchors.belief[kept], kind="stable")]
        partner, belief = np.zeros(shape[0], np.int32), np.zeros(shape[0], np.float32)
        partner[anchors.left[kept]] = anchors.right[kept]
        belief[anchors.left[kept]] = anchors.belief[kept]
        return cls(left.adjacency, right.adjacency, partner, belief, shape[1], chance)

    def propose(self, rows: Ints, wanted: Bools, k: int) -> Ints:
        """Shape (rows, k), padded with -1. Only the `wanted` right entities are proposed."""
        best = np.full((len(rows), k), -1, np.int32)
        totals, touched = (
            np.zeros(self.right_count, np.float32),
            np.empty(len(wanted) + 1, np.int32),
        )
        _propose(self, rows, wanted, best, self._no_marks(), totals, touched)
        return best

    def of(self, left: Ints, right: Ints) -> Columns:
        sums = np.zeros((2, len(left)), np.float32)
        _compare(self, left, right, sums, self._no_marks())
        return dict(zip(("left", "right"), np.log1p(sums), strict=True))

    def _no_marks(self) -> Floats:
        # NumPy asks for huge pages. A compiled loop would fault in thousands of small ones.
        return np.zeros((self.right_count, 3), np.float32)


@kernel
def _mark(around: TwoHop, a: int, marks: Floats, marked: Ints) -> int:
    """Mark the right entities that `a` reaches with one more step on the left, with one more on
    the right, and directly. Returns how many marks `marked` lists."""
    left, right, count = around.left, around.right, 0
    links = range(left.link_starts[a], left.link_starts[a + 1])
    for link in links:
        prefetch(left.neighbour, left.link_starts[left.neighbour[link]])
        prefetch(right.neighbour, right.link_starts[around.partner[left.neighbour[link]]])
    for link in links:
        if count + 2 * _WIDEST_STEP >= len(marked):
            break
        x = left.neighbour[link]
        if left.degree[x] < _WIDEST_STEP:
            for step in range(left.link_starts[x], left.link_starts[x] + int(left.degree[x])):
                beyond = left.neighbour[step]
                if beyond != a and around.belief[beyond] > 0:
                    marked[count] = around.partner[beyond]
                    marks[marked[count], 0] += around.belief[beyond] / (left.degree[x] + 1)
                    count += 1
        if around.belief[x] == 0:
            continue
        y = marked[count] = around.partner[x]
        marks[y, 2] = around.belief[x]
        count += 1
        if right.degree[y] < _WIDEST_STEP:
            for step in range(right.link_starts[y], right.link_starts[y] + int(right.degree[y])):
                marked[count] = right.neighbour[step]
                marks[marked[count], 1] += around.belief[x] / (right.degree[y] + 1)
                count += 1
    return count


@compiled(fastmath=True, error_model="numpy")
def _compare(
    around: TwoHop, pair_left: Ints, pair_right: Ints, sums: Floats, marks: Floats
) -> None:
    marked = np.zeros(_MOST_MARKS, np.int32)
    right, count, scale = around.right, 0, around.chance * around.right_count
    for pair in range(len(pair_left)):
        a, b = pair_left[pair], pair_right[pair]
        prefetch_links(right, pair_right, pair)
        if pair == 0 or a != pair_left[pair - 1]:
            prefetch_links(around.left, pair_left, pair)
            for y in marked[:count]:
                marks[y, 0] = marks[y, 1] = marks[y, 2] = 0
            count = _mark(around, a, marks, marked)
        start = right.link_starts[b]
        for link in range(start, start + min(int(right.degree[b]), _MOST_READ)):
            y = right.neighbour[link]
            if marks[y, 0] + marks[y, 1] == 0 or marks[y, 2] > 0.99:
                continue
            # How much likelier a walk is to pass here than a walk from anywhere.
            lift, unshared = scale / (right.degree[y] + 1), 1 - marks[y, 2]
            if marks[y, 0] > 0:
                ratio = marks[y, 0] * lift / (around.left.degree[a] + 1)
                sums[0, pair] += unshared * np.log(np.float32(1 + ratio))
            if marks[y, 1] > 0 and right.degree[y] < _WIDEST_STEP:
                ratio = marks[y, 1] * lift / (right.degree[b] + 1)
                sums[1, pair] += unshared * np.log(np.float32(1 + ratio))


@compiled(error_model="numpy")
def _propose(
    around: TwoHop,
    rows: Ints,
    wanted: Bools,
    best: Ints,
    marks: Floats,
    totals: Floats,
    touched: Ints,
) -> None:
    marked = np.zeros(_MOST_MARKS, np.int32)
    right, best_totals = around.right, np.zeros(best.shape[1], np.float32)
    for row in range(len(rows)):
        count = 0
        for y in marked[: _mark(around, rows[row], marks, marked)]:
            gain = (marks[y, 0] + marks[y, 1]) * (1 - marks[y, 2]) / (right.degree[y] + 1)
            marks[y, 0] = marks[y, 1] = marks[y, 2] = 0
            if gain <= 0 or right.degree[y] >= _WIDEST_STEP:
                continue
            for link in range(right.link_starts[y], right.link_starts[y] + int(right.degree[y])):
                b = right.neighbour[link]
                if wanted[b]:
                    touched[count] = b
                    count += totals[b] == 0
                    totals[b] += gain / np.sqrt(right.degree[b])
        keep_best(totals, touched[:count], best[row], best_totals)
