"""Candidates from a walk: to a neighbour, to its partner, and on to that one's neighbours."""

from typing import NamedTuple

import numpy as np

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.compiled import kernel
from ea_dgl.common.sparse import keep_best
from ea_dgl.models.pairgraph.anchors import Anchors
from ea_dgl.models.pairgraph.indexed_graph import Adjacency, Fans
from ea_dgl.models.pairgraph.relations import LEAST_WEIGHT, Agreement, look_up
from ea_dgl.models.pairgraph.type_embeddings import TypeVectors, type_score

# A wider fan says little of any one member. It proposes nobody, but still counts as evidence.
_WIDEST_FAN = 600
_LEAST_BELIEF = 0.05
# Candidates that trail the best by more than this are not looked at twice.
_MARGIN = 8.0


class _Scratch(NamedTuple):
    touched: Ints
    last_visit: Ints
    totals: Floats
    last_gain: Floats
    best_totals: Floats


class Walk(NamedTuple):
    left: Adjacency
    right: Fans
    anchors: Anchors
    agreement: Agreement
    types: TypeVectors

    def propose(self, rows: Ints, discount: Floats, k: int) -> tuple[Ints, Floats]:
        """The right entities of most weight, less their `discount`: shape (rows, k), padded with
        -1. Also the weight of each row's best."""
        best, weight = np.empty((len(rows), k), np.int32), np.empty(len(rows), np.float32)
        touched, last_visit = np.zeros((2, len(discount) + 1), np.int32)
        totals, last_gain = np.zeros((2, len(discount)), np.float32)
        scratch = _Scratch(touched, last_visit, totals, last_gain, np.zeros(k, np.float32))
        _propose(self, rows, discount, best, weight, scratch)
        return best, weight


@kernel
def _propose(
    walk: Walk, rows: Ints, discount: Floats, best: Ints, best_weight: Floats, scratch: _Scratch
) -> None:
    touched, last_visit, totals, last_gain, best_totals = scratch
    left, right, anchors = walk.left, walk.right, walk.anchors
    log_size = walk.agreement.log_size
    # Several relations may join the same two nodes, and only the best of them counts.
    visit = 0
    for row in range(len(rows)):
        count = 0
        for link in range(left.link_starts[rows[row]], left.link_starts[rows[row] + 1]):
            x = left.neighbour[link]
            for anchor in range(anchors.starts[x], anchors.starts[x + 1]):
                y, belief = anchors.right[anchor], anchors.belief[anchor]
                if belief < _LEAST_BELIEF:
                    continue
                visit += 1
                for fan in range(right.fan_starts[y], right.fan_starts[y + 1]):
                    start, end = right.member_starts[fan], right.member_starts[fan + 1]
                    if not 0 < end - start <= _WIDEST_FAN * belief:
                        continue
                    weight = -np.inf
                    for edge in range(left.edge_starts[link], left.edge_starts[link + 1]):
                        agrees, _ = look_up(
                            walk.agreement, left.relation[edge], right.relation[fan]
                        )
                        weight = max(weight, agrees - left.log_reach[edge] / 2)
                    weight += log_size - right.log_size[fan] / 2
                    gain = np.float32(belief * max(weight, LEAST_WEIGHT))
                    for at in range(np.uint32(start), np.uint32(end)):
                        b = np.uint32(right.member[at])
                        touched[np.uint32(count)] = b
                        count += totals[b] == 0
                        counted = last_gain[b] * (last_visit[b] == visit)
                        last_visit[b], last_gain[b] = visit, max(gain, counted)
                        totals[b] += last_gain[b] - counted
        highest = -np.inf
        for b in touched[:count]:
            totals[b] -= discount[b]
            highest = max(highest, totals[b])
        for b in touched[:count]:
            close = totals[b] > highest - _MARGIN
            totals[b] += type_score(walk.types, rows[row], b) if close else np.float32(-2)
        keep_best(totals, touched[:count], best[row], best_totals)
        best_weight[row] = best_totals[0]
