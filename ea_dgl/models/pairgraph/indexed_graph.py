"""One graph, laid out for walking."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ea_dgl.common.arrays import Bools, Floats, Ints, offsets
from ea_dgl.common.compiled import compiled
from ea_dgl.common.sorted_keys import spans
from ea_dgl.common.sparse import Rows
from ea_dgl.train.graphs import KnowledgeGraph


class Adjacency(NamedTuple):
    """Each node's neighbours, sorted. A link is a node and a neighbour; it has one edge for each
    relation between them. Every triple also stands reversed, under an inverse relation."""

    link_starts: Ints
    neighbour: Ints
    edge_starts: Ints
    relation: Ints
    log_reach: Floats
    """Per edge, of the number of entities that the neighbour reaches by this relation."""
    fan: Ints
    """Per link, the neighbour's fan that holds its first edge."""
    degree: Floats
    """Per entity, how many neighbours it has."""


class Fans(NamedTuple):
    """Each node's neighbours again, grouped by the relation that leads from them to it."""

    fan_starts: Ints
    relation: Ints
    member_starts: Ints
    member: Ints
    log_size: Floats

    def only(self, entities: Bools) -> "Fans":
        """With no members but these. Each fan keeps the size that it had."""
        kept = entities[self.member]
        starts = np.append(np.int32(0), np.cumsum(kept, dtype=np.int32))[self.member_starts]
        return self._replace(member_starts=starts, member=self.member[kept])


class IndexedGraph:
    """Relation labels run through the graph's relations, and then through their inverses."""

    def __init__(self, graph: KnowledgeGraph) -> None:
        entities = self.entity_count = graph.entity_count
        self.first_inverse = graph.relation_count
        labels = self.label_count = 2 * self.first_inverse

        self.fans, self.adjacency = _laid_out(_edges_of(graph), entities, labels)
        self.degree = self.adjacency.degree

        label = self.adjacency.relation
        own_edges = self.adjacency.edge_starts[self.adjacency.link_starts]
        counted = Rows(own_edges, label, np.ones(len(label), np.float32), labels).merged()
        self.profile = Rows(counted.starts, counted.columns.copy(), counted.values.copy(), labels)
        """How many edges of each relation each entity has."""
        self.relations_held = self.profile.holding(np.ones_like(self.profile.values))

    @property
    def steps(self) -> csr_array:
        """Which entities are neighbours."""
        starts, neighbour = self.adjacency.link_starts, self.adjacency.neighbour
        return Rows(
            starts, neighbour, np.ones(len(neighbour), np.float32), len(starts) - 1
        ).matrix()

    def relations_of(self, links: Ints) -> csr_array:
        """Shape (links, labels): which relations each of these links has."""
        starts = self.adjacency.edge_starts
        link, edge = spans(starts[links], starts[links + 1] - starts[links])
        cells = (
            np.ones(len(edge), np.float32),
            self.adjacency.relation[edge],
            offsets(link, len(links)),
        )
        return csr_array(cells, (len(links), self.label_count))

    def degree_bands(self) -> Ints:
        """Each entity's degree on a coarse scale, with two steps to a doubling."""
        return _int(2 * np.log2(1 + self.degree))

    def matched_share(self, entities: Ints, belief: Floats) -> Floats:
        """How surely each entity has a partner."""
        share: Floats = (
            np.bincount(entities, belief, self.entity_count).clip(max=1).astype(np.float32)
        )
        return share


def _edges_of(graph: KnowledgeGraph) -> Ints:
    """Rows of source, label and target."""
    triples = _int(graph.triples)[graph.triples[:, 0] != graph.triples[:, 2]]
    return np.concatenate(
        [triples, triples[:, ::-1] + np.array([0, graph.relation_count, 0], np.int32)]
    )


def _laid_out(edges: Ints, entities: int, labels: int) -> tuple[Fans, Adjacency]:
    # Stable sorts, from the last key to the first.
    for key, count in enumerate((entities, labels, entities)):
        edges = _sorted_by(edges, key, count)
    member_starts = _run_starts(edges[:, 2], edges[:, 1])
    first, sizes = member_starts[:-1], np.diff(member_starts)
    log_sizes = np.log(sizes, dtype=np.float32)
    fan_starts = _int(offsets(edges[first, 2], entities))
    fans = Fans(fan_starts, edges[first, 1], member_starts, edges[:, 0].copy(), log_sizes)

    # A fan has one label, so the fan can take its place.
    edges[:, 1] = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    edges = _sorted_by(edges, 0, entities)
    edge_starts = _run_starts(edges[:, 0], edges[:, 2])
    first, fan = edge_starts[:-1], edges[:, 1]
    link_starts = _int(offsets(edges[first, 0], entities))
    degree = np.diff(link_starts).astype(np.float32)
    by_edge = fans.relation[fan], log_sizes[fan]
    return fans, Adjacency(link_starts, edges[first, 2], edge_starts, *by_edge, fan[first], degree)


@compiled()
def _sorted_by(table: Ints, key: int, count: int) -> Ints:
    """A counting sort of the rows by one column, whose values are below `count`."""
    places = np.zeros(count + 1, np.int64)
    for row in range(len(table)):
        places[table[row, key] + 1] += 1
    for value in range(count):
        places[value + 1] += places[value]
    ordered = np.empty_like(table)
    for row in range(len(table)):
        place = places[table[row, key]]
        places[table[row, key]] += 1
        for column in range(table.shape[1]):
            ordered[place, column] = table[row, column]
    return ordered


def _run_starts(first: Ints, second: Ints) -> Ints:
    is_start = np.ones(len(first) + 1, bool)
    is_start[1:-1] = (first[1:] != first[:-1]) | (second[1:] != second[:-1])
    return _int(np.flatnonzero(is_start))


def _int(array: Ints | Floats) -> Ints:
    return array.astype(np.int32)
