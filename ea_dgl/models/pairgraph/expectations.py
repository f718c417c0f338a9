"""What each entity of one graph would expect to find around its partner."""

from typing import NamedTuple

import numpy as np

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.compiled import kernel
from ea_dgl.models.pairgraph.network import Adjacency, Network
from ea_dgl.models.pairgraph.relations import RelationUse

# A fan is taken to be as complete as its relation; the guess weighs as much as three links.
_PRIOR_LINKS = 3.0
_MOST_PRESENCE = 0.98
ABSENCE, CONFLICT, UNUSUAL, OWN_SHARE = range(4)


class Expectations(NamedTuple):
    """The totals have one row for neighbours that are entities, and one for values."""

    links: Floats
    """Shape (links, 4): the cost of its absence, that of a conflict, how unusual it is for such
    a link to be in both graphs, and the share of the neighbour's belief that is no echo."""
    aligned: Floats
    """Each entity's aligned neighbours."""
    absence: Floats
    """The cost if none of them were found."""
    conflict: Floats
    """Per cell of the profile, a further cost if the partner has the counterpart relation."""


def expect(
    network: Network, anchored: Ints, beliefs: Floats, own_share: Floats, use: RelationUse
) -> Expectations:
    """`anchored` holds this graph's end of each anchor."""
    sure = network.matched_share(anchored, beliefs)
    expected = Expectations(
        np.zeros((network.adjacency.link_starts[network.entity_count], 4), np.float32),
        np.zeros((2, network.entity_count), np.float32),
        np.zeros((2, network.entity_count), np.float32),
        np.zeros((2, len(network.profile.columns)), np.float32),
    )
    _fill(network.adjacency, network.edge_cell, network.name_label, sure, own_share, use, expected)
    return expected


@kernel
def _fill(
    links: Adjacency,
    edge_cell: Ints,
    name_label: int,
    sure: Floats,
    own_share: Floats,
    use: RelationUse,
    expected: Expectations,
) -> None:
    entities, tally = expected.aligned.shape[1], use.tally
    for entity in range(entities):
        for link in range(links.link_starts[entity], links.link_starts[entity + 1]):
            weight, kind = (
                sure[links.neighbour[link]] * own_share[link],
                int(links.neighbour[link] >= entities),
            )
            expected.aligned[kind, entity] += weight
            expected.links[link, OWN_SHARE] = own_share[link]
            first = links.edge_starts[link]
            # Without seeds the first links are chosen for their equal names, so they cannot tell
            # what a different name costs. The scorer learns that.
            if weight == 0 or links.relation[first] == name_label:
                continue
            usual = 0.0
            for edge in range(first, links.edge_starts[link + 1]):
                relation = links.relation[edge]
                usual = max(usual, use.presence[relation])
                expected.links[link, CONFLICT] += use.conflict_cost[relation]
                expected.conflict[kind, edge_cell[edge]] += weight * use.conflict_cost[relation]
            # The link itself is left out of the count, or it would vouch for its present partner.
            own, fan = tally.link_aligned[link], links.fan[link]
            found = max(tally.fan_found[fan] - min(tally.link_found[link], own), 0)
            others = max(tally.fan_aligned[fan] - own, 0)
            chance = (found + _PRIOR_LINKS * usual) / (others + _PRIOR_LINKS)
            expected.links[link, ABSENCE] = -np.log(np.float32(1 - min(chance, _MOST_PRESENCE)))
            expected.links[link, UNUSUAL] = -np.log(np.float32(min(max(chance, 0.01), 1)))
            expected.absence[kind, entity] += weight * expected.links[link, ABSENCE]
