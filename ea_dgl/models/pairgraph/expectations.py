"""What each entity of one graph would expect to find around its partner."""

from typing import NamedTuple

import numpy as np

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.compiled import kernel
from ea_dgl.common.prefetch import prefetch
from ea_dgl.models.pairgraph.indexed_graph import Adjacency, IndexedGraph
from ea_dgl.models.pairgraph.relations import RelationUse

_MOST_PRESENCE = 0.98
ABSENCE, CONFLICT, UNUSUAL, CAVITY_SHARE = range(4)


class Expectations(NamedTuple):
    links: Floats
    """Shape (links, 4): the cost of its absence, that of a conflict, how unusual it is for such
    a link to be in both graphs, and the share of the neighbour's belief that stands without
    this entity."""
    aligned: Floats
    """Each entity's aligned neighbours."""
    absence: Floats
    """The cost if none of them were found."""
    conflict: Floats
    """Per cell of the profile, a further cost if the partner has the counterpart relation."""
    counterpart: Ints
    """Per cell of the profile, that relation."""


def expect(
    graph: IndexedGraph,
    anchored: Ints,
    beliefs: Floats,
    cavity_share: Floats,
    use: RelationUse,
    prior_links: float,
) -> Expectations:
    """`anchored` holds this graph's end of each anchor."""
    sure = graph.matched_share(anchored, beliefs)
    expected = Expectations(
        np.zeros((graph.adjacency.link_starts[graph.entity_count], 4), np.float32),
        np.zeros(graph.entity_count, np.float32),
        np.zeros(graph.entity_count, np.float32),
        np.zeros(len(graph.profile.columns), np.float32),
        use.counterpart[graph.profile.columns],
    )
    _fill(graph.adjacency, graph.edge_cell, prior_links, sure, cavity_share, use, expected)
    return expected


@kernel
def _fill(
    links: Adjacency,
    edge_cell: Ints,
    prior_links: float,
    sure: Floats,
    cavity_share: Floats,
    use: RelationUse,
    expected: Expectations,
) -> None:
    entities, tally = len(expected.aligned), use.tally
    for entity in range(entities):
        for link in range(links.link_starts[entity], links.link_starts[entity + 1]):
            ahead = min(link + 16, len(links.neighbour) - 1)
            prefetch(sure, links.neighbour[ahead])
            prefetch(tally.fans, links.fan[ahead])
            weight = sure[links.neighbour[link]] * cavity_share[link]
            expected.aligned[entity] += weight
            expected.links[link, CAVITY_SHARE] = cavity_share[link]
            first = links.edge_starts[link]
            if weight == 0:
                continue
            usual = 0.0
            for edge in range(first, links.edge_starts[link + 1]):
                relation = links.relation[edge]
                usual = max(usual, use.presence[relation])
                expected.links[link, CONFLICT] += use.conflict_cost[relation]
                expected.conflict[edge_cell[edge]] += weight * use.conflict_cost[relation]
            # The link itself is left out of the count, or it would vouch for its present partner.
            own, fan = tally.link_aligned[link], links.fan[link]
            found = max(tally.fans[fan, 1] - min(tally.link_found[link], own), 0)
            others = max(tally.fans[fan, 0] - own, 0)
            chance = (found + prior_links * usual) / (others + prior_links)
            expected.links[link, ABSENCE] = -np.log(np.float32(1 - min(chance, _MOST_PRESENCE)))
            expected.links[link, UNUSUAL] = -np.log(np.float32(min(max(chance, 0.01), 1)))
            expected.absence[entity] += weight * expected.links[link, ABSENCE]
