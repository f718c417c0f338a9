"""What each entity of one graph would expect to find around its partner."""

from typing import NamedTuple

import numpy as np

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.compiled import compiled, kernel
from ea_dgl.common.prefetch import prefetch
from ea_dgl.common.sparse import Rows, span
from ea_dgl.models.pairgraph.indexed_graph import Adjacency, IndexedGraph
from ea_dgl.models.pairgraph.relations import RelationUse

_MOST_PRESENCE = 0.98
ABSENCE, CONFLICT, UNUSUAL, CAVITY_SHARE = range(4)
STEP = np.float32(2**-10)
"""The unit of `Expectations.links`, which as floats would be a run's largest array."""
_MOST_STEPS = 2**16 - 1


class Expectations(NamedTuple):
    links: Ints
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
        np.zeros((graph.adjacency.link_starts[graph.entity_count], 4), np.uint16),
        np.zeros(graph.entity_count, np.float32),
        np.zeros(graph.entity_count, np.float32),
        np.zeros(len(graph.profile.columns), np.float32),
        use.counterpart[graph.profile.columns],
    )
    cell_of = np.empty(graph.label_count, np.int32)
    _fill(graph.adjacency, graph.profile, cell_of, prior_links, sure, cavity_share, use, expected)
    return expected


@compiled(inline="always")
def _in_steps(value: float) -> np.uint16:
    return np.uint16(min(float(value / STEP + 0.5), _MOST_STEPS))


@kernel
def _fill(
    links: Adjacency,
    profile: Rows,
    cell_of: Ints,
    prior_links: float,
    sure: Floats,
    cavity_share: Floats,
    use: RelationUse,
    expected: Expectations,
) -> None:
    entities, tally = len(expected.aligned), use.tally
    for entity in range(entities):
        for cell in span(profile.starts, entity):
            cell_of[profile.columns[cell]] = cell
        is_sampled = tally.starts[entity + 1] > tally.starts[entity]
        shift = tally.starts[entity] - links.link_starts[entity]
        for link in range(links.link_starts[entity], links.link_starts[entity + 1]):
            ahead = min(link + 16, len(links.neighbour) - 1)
            prefetch(sure, links.neighbour[ahead])
            prefetch(tally.fans, links.fan[ahead])
            expected.links[link, CAVITY_SHARE] = _in_steps(cavity_share[link])
            weight = sure[links.neighbour[link]] * expected.links[link, CAVITY_SHARE] * STEP
            expected.aligned[entity] += weight
            if weight == 0:
                continue
            usual = conflict = 0.0
            for edge in range(links.edge_starts[link], links.edge_starts[link + 1]):
                relation = links.relation[edge]
                usual = max(usual, use.presence[relation])
                conflict += use.conflict_cost[relation]
                expected.conflict[cell_of[relation]] += weight * use.conflict_cost[relation]
            expected.links[link, CONFLICT] = _in_steps(conflict)
            others, found = tally.fans[links.fan[link], 0], tally.fans[links.fan[link], 1]
            # The link itself is left out of the count, or it would vouch for its present partner.
            if is_sampled:
                own = tally.links[link + shift, 0]
                found = max(found - min(tally.links[link + shift, 1], own), 0)
                others = max(others - own, 0)
            chance = (found + prior_links * usual) / (others + prior_links)
            absence = _in_steps(-np.log(np.float32(1 - min(chance, _MOST_PRESENCE))))
            expected.links[link, ABSENCE] = absence
            expected.links[link, UNUSUAL] = _in_steps(
                -np.log(np.float32(min(max(chance, 0.01), 1)))
            )
            expected.absence[entity] += weight * absence * STEP
