"""One graph, laid out for walking."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ea_dgl.common.arrays import Bools, Floats, Ints, offsets
from ea_dgl.common.compiled import compiled
from ea_dgl.common.sparse import Rows
from ea_dgl.scoring.pairs import grouped, pair_keys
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

        heads, label, tails = graph.triples[graph.triples[:, 0] != graph.triples[:, 2]].T
        source, target = np.concatenate([heads, tails]), np.concatenate([tails, heads])
        label = np.concatenate([label, label + self.first_inverse])

        # Stable sorts, from the last key to the first.
        edges = _int(np.stack([source, label, target], axis=1))
        for key, count in enumerate((entities, labels, entities)):
            edges = _sorted_by(edges, key, count)
        source, label, target = edges.T
        member_starts = _run_starts(target, label)
        first, sizes = member_starts[:-1], np.diff(member_starts)
        log_sizes = np.log(sizes, dtype=np.float32)
        self.fans = Fans(
            _int(offsets(target[first], entities)),
            label[first],
            member_starts,
            np.ascontiguousarray(source),
            log_sizes,
        )

        fan = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        source, label, target, fan = _sorted_by(np.column_stack([edges, fan]), 0, entities).T
        edge_starts = _run_starts(source, target)
        owner, neighbour = source[edge_starts[:-1]], target[edge_starts[:-1]]
        self.degree = np.bincount(owner, minlength=entities).astype(np.float32)
        self.adjacency = Adjacency(
            _int(offsets(owner, entities)),
            neighbour,
            edge_starts,
            np.ascontiguousarray(label),
            log_sizes[fan],
            fan[edge_starts[:-1]],
            self.degree,
        )

        self.reverse_link = _int(grouped(neighbour))
        """For each link from a to x, the one from x to a."""

        label, ones = self.adjacency.relation, np.ones(len(label), np.float32)
        self.link_relations = csr_array(
            (ones, label, _int(edge_starts)), shape=(len(owner), labels)
        )
        own_edges = _int(edge_starts[self.adjacency.link_starts])
        self.profile = Rows(own_edges, label, ones, labels).merged()
        """How many edges of each relation each entity has."""
        cells = pair_keys(self.profile.owners(), self.profile.columns)
        self.edge_cell = _int(np.searchsorted(cells, pair_keys(source, label)))
        """Where each edge of an entity stands in the profile."""
        self.relations_held = self.profile.holding(ones[: len(self.profile.values)])
        starts = self.adjacency.link_starts
        self.steps = Rows(starts, neighbour, ones[: starts[-1]], entities).matrix()
        """Which entities are neighbours."""

    def degree_bands(self) -> Ints:
        """Each entity's degree on a coarse scale, with two steps to a doubling."""
        return _int(2 * np.log2(1 + self.degree))

    def matched_share(self, entities: Ints, belief: Floats) -> Floats:
        """How surely each entity has a partner."""
        share: Floats = (
            np.bincount(entities, belief, self.entity_count).clip(max=1).astype(np.float32)
        )
        return share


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
    changed = np.diff(first, prepend=-1) | np.diff(second, prepend=-1)
    return _int(np.append(np.flatnonzero(changed), len(first)))


def _int(array: Ints | Floats) -> Ints:
    return array.astype(np.int32)
