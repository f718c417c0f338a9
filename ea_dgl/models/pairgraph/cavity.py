"""The cavity correction, which keeps a pair from serving as evidence for itself.

If (x, y) is believed only because its neighbour (a, b) is, then it is no evidence for (a, b), and
none against a's other candidates. Else a wrong guess and its neighbours hold each other up.
"""

from functools import partial

import numpy as np

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.compiled import compiled, kernel
from ea_dgl.common.workers import spread
from ea_dgl.models.pairgraph.anchors import (
    Anchors,
    PairEdges,
    find_pair_edges,
    locate,
    prefetch_edges,
)
from ea_dgl.models.pairgraph.indexed_graph import Adjacency, IndexedGraph
from ea_dgl.models.pairgraph.relations import Agreement, strongest_edges, surprise

_BEYOND_DOUBT = 0.9999999


def cavity_shares(
    left: IndexedGraph, right: IndexedGraph, anchors: Anchors, agreement: Agreement, slope: float
) -> list[Floats]:
    """For each link a-x of each graph, the share of x's belief that would stand without a."""
    doubted = anchors.belief < _BEYOND_DOUBT
    x, y, belief = anchors.left[doubted], anchors.right[doubted], anchors.belief[doubted]

    def losses(part: Ints) -> list[tuple[Ints, Ints, Floats]]:
        """For each side: a pair, the link that leads to it, and the belief owed to that link."""
        graphs, ends = (left.adjacency, right.adjacency), (x[part], y[part])
        pair_edges = find_pair_edges(*graphs, anchors, *ends)
        given = np.empty(len(pair_edges.pair), np.float32)
        _surprises(*graphs, anchors, pair_edges, agreement, given)
        total = 1 + np.bincount(pair_edges.pair, given).astype(np.float32)[pair_edges.pair]
        kept = (1 - given / total) ** slope
        pair = part[pair_edges.pair]
        before = belief[pair]
        lost = before - before * kept / (before * kept + (1 - before))
        links = pair_edges.left_link, pair_edges.right_link
        return [
            (pair, _reversed(graph, own[pair_edges.pair], outward), lost)
            for graph, own, outward in zip(graphs, ends, links, strict=True)
        ]

    pairs = np.arange(len(x), dtype=np.int32)
    parts = spread(*(partial(losses, half) for half in np.array_split(pairs, 2)))

    def share(graph: IndexedGraph, entities: Ints, side: int) -> Floats:
        whole = np.bincount(entities, belief).astype(np.float32)[entities]
        shares = np.ones(len(graph.adjacency.neighbour), np.float32)
        for pair, links, lost in (part[side] for part in parts):
            np.subtract.at(shares, links, lost / whole[pair])
        return shares.clip(0, out=shares)

    return spread(lambda: share(left, x, 0), lambda: share(right, y, 1))


@compiled()
def _reversed(graph: Adjacency, owners: Ints, links: Ints) -> Ints:
    """For each link from its owner to a neighbour, the link back."""
    back = np.empty_like(links)
    for at, link in enumerate(links):
        x = graph.neighbour[link]
        start, end = graph.link_starts[x], graph.link_starts[x + 1]
        back[at] = locate(graph.neighbour, start, end, owners[at])
    return back


@kernel
def _surprises(
    left: Adjacency,
    right: Adjacency,
    anchors: Anchors,
    pair_edges: PairEdges,
    agreement: Agreement,
    found: Floats,
) -> None:
    for at in range(len(found)):
        prefetch_edges(left, right, pair_edges, at)
        links = pair_edges.left_link[at], pair_edges.right_link[at]
        weight, _, _ = strongest_edges(left, right, agreement, links[0], links[1])
        found[at] = surprise(anchors.belief[pair_edges.anchor[at]], np.exp(weight))
