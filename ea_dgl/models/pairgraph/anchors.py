"""The pairs that are believed enough to serve as evidence for their neighbours."""

from typing import NamedTuple

import numpy as np

from ea_dgl.common.arrays import Floats, Ints, offsets
from ea_dgl.common.compiled import compiled
from ea_dgl.common.prefetch import prefetch, prefetch_span
from ea_dgl.models.pairgraph.indexed_graph import Adjacency
from ea_dgl.scoring.pairs import ScoredPairs


class Anchors(NamedTuple):
    """Pairs of nodes with their probabilities, sorted by left node."""

    starts: Ints
    left: Ints
    right: Ints
    belief: Floats


def gather_anchors(groups: list[ScoredPairs], left_nodes: int) -> Anchors:
    left = np.concatenate([group.left for group in groups], dtype=np.int32)
    order = np.argsort(left, kind="stable")
    right = np.concatenate([group.right for group in groups], dtype=np.int32)
    belief = np.concatenate([group.score for group in groups], dtype=np.float32)
    return Anchors(offsets(left, left_nodes), left[order], right[order], belief[order])


class PairEdges(NamedTuple):
    """The edges of the pair graph: from an anchor (x, y) to a pair (a, b), wherever a-x and b-y
    are both links. Sorted by pair."""

    pair: Ints
    anchor: Ints
    left_link: Ints
    right_link: Ints


def find_pair_edges(
    left: Adjacency, right: Adjacency, anchors: Anchors, pair_left: Ints, pair_right: Ints
) -> PairEdges:
    room = 3 * len(pair_left)
    while True:
        found = np.empty((4, room), np.int32)
        count = _list_pair_edges(left, right, anchors, pair_left, pair_right, found)
        if count <= room:
            return PairEdges(*found[:, :count])
        room = count


@compiled()
def _list_pair_edges(
    left: Adjacency,
    right: Adjacency,
    anchors: Anchors,
    pair_left: Ints,
    pair_right: Ints,
    found: Ints,
) -> int:
    # The anchors around the current left entity, as one linked list per right node. An entry has
    # the anchor, the link that leads to it, and the next entry.
    first = np.zeros(len(right.link_starts), np.int32)
    entries = np.empty((len(anchors.right) + 1, 3), np.int32)
    expected = np.empty(len(anchors.right), np.int32)
    current, expected_count, count = -1, 0, 0
    for pair in range(len(pair_left)):
        prefetch_links(right, pair_right, pair)
        if pair_left[pair] != current:
            prefetch_links(left, pair_left, pair)
            for at in range(expected_count):
                first[expected[at]] = 0
            current, expected_count, entry = pair_left[pair], 0, 0
            links = range(left.link_starts[current], left.link_starts[current + 1])
            for link in links:
                prefetch(anchors.right, anchors.starts[left.neighbour[link]])
            for link in links:
                x = left.neighbour[link]
                for anchor in range(anchors.starts[x], anchors.starts[x + 1]):
                    y = anchors.right[anchor]
                    if not first[y]:
                        expected[expected_count] = y
                        expected_count += 1
                    entry += 1
                    entries[entry, 0], entries[entry, 1], entries[entry, 2] = anchor, link, first[y]
                    first[y] = entry
        start, end = right.link_starts[pair_right[pair]], right.link_starts[pair_right[pair] + 1]
        # A hub's long list is searched; any other is read through.
        searching = end - start > 12 * expected_count
        for at in range(expected_count if searching else end - start):
            link = start + at
            if searching:
                link = locate(right.neighbour, start, end, expected[at])
                if link < 0:
                    continue
            entry = first[right.neighbour[link]]
            while entry:
                if count < found.shape[1]:
                    found[0, count], found[1, count] = pair, entries[entry, 0]
                    found[2, count], found[3, count] = entries[entry, 1], link
                count += 1
                entry = entries[entry, 2]
    return count


@compiled(inline="always")
def prefetch_links(graph: Adjacency, entities: Ints, at: int) -> None:
    """Those of the entities that follow."""
    far, near = entities[min(at + 8, len(entities) - 1)], entities[min(at + 4, len(entities) - 1)]
    prefetch(graph.link_starts, far)
    prefetch_span(graph.neighbour, graph.link_starts[near], graph.link_starts[near + 1])


@compiled(inline="always")
def prefetch_edges(left: Adjacency, right: Adjacency, pair_edges: PairEdges, at: int) -> None:
    """Those of the pair edges that follow."""
    far, near = min(at + 8, len(pair_edges.pair) - 1), min(at + 4, len(pair_edges.pair) - 1)
    for graph, links in ((left, pair_edges.left_link), (right, pair_edges.right_link)):
        prefetch(graph.edge_starts, links[far])
        prefetch(graph.relation, graph.edge_starts[links[near]])
        prefetch(graph.log_reach, graph.edge_starts[links[near]])


@compiled(inline="always")
def locate(values: Ints, start: int, end: int, wanted: int) -> int:
    """Where `wanted` stands in the sorted values[start:end], or -1."""
    low, high = start, end
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low if low < end and values[low] == wanted else -1
