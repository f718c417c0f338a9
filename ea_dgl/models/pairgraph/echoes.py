"""Keeps a pair from vouching for itself.

If (x, y) is believed only because its neighbour (a, b) is, then it is no evidence for (a, b), and
none against a's other candidates. Else a wrong guess and its neighbours hold each other up.
"""

from functools import partial

import numpy as np

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.compiled import kernel
from ea_dgl.common.threads import side_by_side
from ea_dgl.models.pairgraph.anchors import Anchors, Meetings, find_meetings
from ea_dgl.models.pairgraph.network import Adjacency, Network
from ea_dgl.models.pairgraph.relations import Agreement, strongest_edges, surprise

# About how much a pair's log-odds rise with the log of its summed surprise.
_SLOPE = 5.5
_BEYOND_DOUBT = 0.9999999


def own_shares(
    left: Network, right: Network, anchors: Anchors, agreement: Agreement
) -> list[Floats]:
    """For each link a-x of each graph, the share of x's belief that would stand without a."""
    doubted = (anchors.left < left.entity_count) & (anchors.belief < _BEYOND_DOUBT)
    x, y, belief = anchors.left[doubted], anchors.right[doubted], anchors.belief[doubted]

    def losses(part: Ints) -> tuple[Ints, Ints, Ints, Floats]:
        graphs = left.adjacency, right.adjacency
        meetings = find_meetings(*graphs, anchors, x[part], y[part])
        given = np.empty(len(meetings.pair), np.float32)
        _surprises(*graphs, anchors, meetings, agreement, given)
        total = 1 + np.bincount(meetings.pair, given).astype(np.float32)[meetings.pair]
        kept = (1 - given / total) ** _SLOPE
        pair = part[meetings.pair]
        before = belief[pair]
        lost = before - before * kept / (before * kept + (1 - before))
        return pair, meetings.left_link, meetings.right_link, lost

    halves = side_by_side(*(partial(losses, half) for half in np.array_split(np.arange(len(x)), 2)))
    pair, left_links, right_links, lost = map(np.concatenate, zip(*halves, strict=True))

    def share(network: Network, entities: Ints, links: Ints) -> Floats:
        whole = np.bincount(entities, belief).astype(np.float32)[entities[pair]]
        shares = np.ones(len(network.reverse_link), np.float32)
        np.subtract.at(shares, network.reverse_link[links], lost / whole)
        return shares.clip(0, out=shares)

    return side_by_side(lambda: share(left, x, left_links), lambda: share(right, y, right_links))


@kernel
def _surprises(
    left: Adjacency,
    right: Adjacency,
    anchors: Anchors,
    meetings: Meetings,
    agreement: Agreement,
    found: Floats,
) -> None:
    for at in range(len(found)):
        links = meetings.left_link[at], meetings.right_link[at]
        weight, _, _ = strongest_edges(left, right, agreement, links[0], links[1])
        found[at] = surprise(anchors.belief[meetings.anchor[at]], np.exp(weight))
