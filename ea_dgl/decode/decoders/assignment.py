"""The one-to-one matching with the greatest total score, by shortest augmenting paths (Jonker and
Volgenant, 1987).

An entity may stay unmatched, which counts as a little less than the worst candidate's score.
SciPy's solver visits every entity for each path, which is quadratic. Here a path costs only what
it touches.
"""

from heapq import heappop, heappush

import numpy as np

from ea_dgl.common.arrays import Bools, Floats, Ints, offsets
from ea_dgl.common.compiled import compiled
from ea_dgl.decode.decoded import Decoded
from ea_dgl.decode.decoders import greedy
from ea_dgl.decode.settings import DecodeSettings
from ea_dgl.decode.ties import one_to_one
from ea_dgl.scoring.pairs import ScoredPairs

_UNMATCHED = 1 + 1e-6


def decode(pairs: ScoredPairs, settings: DecodeSettings) -> Decoded:
    if settings.many_to_one:
        return greedy.decode(pairs, settings)
    if not len(pairs):
        return one_to_one(pairs, np.zeros(0, dtype=bool))
    gap = pairs.score.max() - pairs.score.astype(np.float64)
    left, right = (end.astype(np.int32) for end in (pairs.left, pairs.right))
    return one_to_one(pairs, _cheapest(offsets(left, 0), left, right, gap / (gap.max() or 1)))


@compiled()
def _cheapest(starts: Ints, left: Ints, right: Ints, cost: Floats) -> Bools:
    """Adds one row at a time, along the cheapest chain of rows that pass their columns on. A chain
    ends at a free column, or with a row that gives up. Prices keep all steps non-negative, so
    Dijkstra's search finds it."""
    columns = right.max() + 1
    price, distance = np.zeros(columns), np.full(columns, np.inf)
    # These three name pairs, or -1 for none.
    holder, reached_by = np.full(columns, -1), np.full(columns, -1)
    held = np.full(len(starts) - 1, -1)
    for new in range(len(starts) - 1):
        queue, touched = [(0.0, 0)][:0], [right[0]][:0]
        shortest, end, quitter = np.inf, -1, -1
        row, base, so_far = new, 0.0, 0.0
        while True:
            if base + _UNMATCHED < shortest:
                shortest, end, quitter = base + _UNMATCHED, -1, row
            for pair in range(starts[row], starts[row + 1]):
                column = right[pair]
                # Never below `so_far`, or rounding could reopen a settled column.
                length = max(base + cost[pair] + price[column], so_far)
                if length < min(distance[column], shortest):
                    distance[column], reached_by[column] = length, pair
                    touched.append(column)
                    if holder[column] < 0:
                        shortest, end = length, column
                    else:
                        heappush(queue, (length, pair))
            while queue and queue[0][0] > distance[right[queue[0][1]]]:
                heappop(queue)
            if not queue or queue[0][0] >= shortest:
                break
            so_far, pair = heappop(queue)
            column = right[pair]
            row, base = left[holder[column]], so_far - cost[holder[column]] - price[column]
        for column in touched:
            price[column] += max(shortest - distance[column], 0)
            distance[column] = np.inf
        if end < 0 and held[quitter] >= 0:
            end, held[quitter] = right[held[quitter]], -1
        while end >= 0:
            pair = holder[end] = reached_by[end]
            given_up, held[left[pair]] = held[left[pair]], pair
            end = right[given_up] if given_up >= 0 else -1
    picked = np.zeros(len(cost), np.bool_)
    picked[held[held >= 0]] = True
    return picked
