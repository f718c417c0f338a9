"""Which relations correspond, counted over the edges whose two ends are both aligned."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ea_dgl.common.arrays import Floats, Ints, membership
from ea_dgl.common.compiled import compiled, kernel
from ea_dgl.common.sparse import Rows
from ea_dgl.common.threads import side_by_side
from ea_dgl.models.pairgraph.anchors import Anchors, find_pair_edges, gather_anchors, locate
from ea_dgl.models.pairgraph.indexed_graph import Adjacency, IndexedGraph
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.scoring.pairs import ScoredPairs

_LEAST_AGREEMENT = 0.003
LEAST_WEIGHT = np.float32(0.3)
_LEAST_BELIEF = 0.3
_MOST_PAIRS = 50_000


class Agreement(NamedTuple):
    """The log agreement of any two relations, for the compiled loops."""

    seen: Rows
    slots: Ints
    """A hash table of the two relations and their entry in `seen`. Bisection is 3 times slower."""
    left_unseen: Floats
    """For two relations never seen together, each gives half."""
    right_unseen: Floats
    forward: Floats
    """P(right relation | left relation) for each entry of `seen`, and a last 0 for any other."""
    backward: Floats
    log_size: float
    """Of how many entities a neighbour is singled out from."""


@compiled(inline="always")
def look_up(agreement: Agreement, left: int, right: int) -> tuple[float, int]:
    """The log agreement of two relations, and their entry among those seen together, or -1."""
    entry = agreement.slots[_slot(agreement.slots, left, right), 2]
    if entry < 0:
        return agreement.left_unseen[left] + agreement.right_unseen[right], entry
    return agreement.seen.values[entry], entry


@compiled(inline="always")
def _slot(slots: Ints, left: int, right: int) -> int:
    mask = len(slots) - 1
    at = ((left * 0x9E3779B1 + right * 0x85EBCA6B) >> 10) & mask
    while slots[at, 2] >= 0 and (slots[at, 0] != left or slots[at, 1] != right):
        at = (at + 1) & mask
    return at


@compiled()
def _hashed(rows: Ints, columns: Ints, slots: Ints) -> Ints:
    for entry in range(len(rows)):
        at = _slot(slots, rows[entry], columns[entry])
        slots[at, 0], slots[at, 1], slots[at, 2] = rows[entry], columns[entry], entry
    return slots


@compiled(inline="always")
def strongest_edges(
    left: Adjacency, right: Adjacency, agreement: Agreement, left_link: int, right_link: int
) -> tuple[np.float32, int, np.float32]:
    """Of two links' edges, the two that prove most: their weight, their entry in `agreement`, and
    the log of the wider one's reach.

    The weight is a log-likelihood ratio: a shared spouse proves much, a shared country little.
    """
    best, entry, reach = np.float32(-1e9), -1, np.float32(0)
    for e in range(left.edge_starts[left_link], left.edge_starts[left_link + 1]):
        for f in range(right.edge_starts[right_link], right.edge_starts[right_link + 1]):
            agrees, seen = look_up(agreement, left.relation[e], right.relation[f])
            weight = np.float32(agrees - (left.log_reach[e] + right.log_reach[f]) / 2)
            if weight > best:
                best, entry, reach = weight, seen, max(left.log_reach[e], right.log_reach[f])
    return max(np.float32(best + agreement.log_size), LEAST_WEIGHT), entry, reach


@compiled(inline="always")
def surprise(belief: float, odds: float) -> np.float32:
    """The log-likelihood ratio of a pair edge whose anchor may be wrong."""
    return np.float32(np.log(np.float32(1 + belief * odds / 10)))


class Tally(NamedTuple):
    """How surely both ends of a link are aligned, and joined in both graphs."""

    starts: Ints
    """Where each entity's links stand in `links`. One that is not in the sample has none."""
    links: Floats
    """Shape (sampled links, 2): aligned, and found."""
    fans: Floats
    """Shape (fans, 2): their sums."""


class RelationUse(NamedTuple):
    """How each relation of one graph fares in the other graph."""

    aligned: Floats
    """Its edges with both ends aligned."""
    counterpart: Ints
    """The other graph's relation that it is most often seen with."""
    presence: Floats
    """The chance that the other graph has such an edge too."""
    conflict_cost: Floats
    """Minus the log of the chance that it has not, though the partner has the counterpart."""
    tally: Tally


@dataclass(frozen=True)
class Correspondence:
    support: csr_array
    """Left by right relations: how often the two join the same ends."""
    agreement: Agreement
    left: RelationUse
    right: RelationUse


def learn_correspondence(
    left: IndexedGraph, right: IndexedGraph, anchors: Anchors, settings: PairGraphSettings
) -> Correspondence:
    likely = ScoredPairs(anchors.left, anchors.right, anchors.belief).where(
        anchors.belief > _LEAST_BELIEF
    )
    anchors = gather_anchors([likely], left.entity_count)
    # Entities are numbered by a hash, so the first ones are a random sample.
    pairs = likely.where(np.arange(len(likely)) < _MOST_PAIRS)
    pair_edges = find_pair_edges(left.adjacency, right.adjacency, anchors, pairs.left, pairs.right)
    weight = pairs.score[pair_edges.pair] * anchors.belief[pair_edges.anchor]
    at_left = left.relations_of(pair_edges.left_link)
    at_right = right.relations_of(pair_edges.right_link)
    support = csr_array(at_left.multiply(weight[:, None]).T @ at_right)
    support.sort_indices()

    left_use, right_use = side_by_side(
        lambda: _use(
            left,
            right,
            pairs,
            left.matched_share(likely.left, likely.score),
            _tally_of(left, pairs.left, pair_edges.pair, pair_edges.left_link, weight),
            support,
            settings,
        ),
        lambda: _use(
            right,
            left,
            ScoredPairs(pairs.right, pairs.left, pairs.score),
            right.matched_share(likely.right, likely.score),
            _tally_of(right, pairs.right, pair_edges.pair, pair_edges.right_link, weight),
            csr_array(support.T),
            settings,
        ),
    )
    seen = Rows.of(support)
    rows, columns = seen.owners(), seen.columns
    forward = np.minimum(seen.values / (left_use.aligned[rows] + settings.prior_edges), 1)
    backward = np.minimum(seen.values / (right_use.aligned[columns] + settings.prior_edges), 1)
    left_unseen, right_unseen = (
        _half_log_guess(left_use, settings),
        _half_log_guess(right_use, settings),
    )
    # The larger share keeps a narrow relation close to a broad one that contains it.
    agreement = 0.9 * np.sqrt(forward * backward) + 0.1 * np.maximum(forward, backward)
    agreement = agreement.astype(np.float32)
    agreement += np.exp(left_unseen[rows] + right_unseen[columns])
    table = Agreement(
        seen.holding(np.log(np.minimum(agreement, 1))),
        _hashed(rows, columns, np.full((4 << len(rows).bit_length(), 3), -1, np.int32)),
        left_unseen,
        right_unseen,
        np.append(forward, np.float32(0)),
        np.append(backward, np.float32(0)),
        0.9 * float(np.log(right.entity_count)),
    )
    return Correspondence(support, table, left_use, right_use)


def _tally_of(graph: IndexedGraph, ends: Ints, pair: Ints, links: Ints, weights: Floats) -> Tally:
    """With only the found links filled in. Each leads from the end of its `pair`."""
    link_starts, owners = graph.adjacency.link_starts, ends[pair]
    counts = np.diff(link_starts) * membership(ends, graph.entity_count)
    starts = np.append(0, np.cumsum(counts)).astype(np.int32)
    tally = Tally(
        starts,
        np.zeros((starts[-1], 2), np.float32),
        np.zeros((len(graph.fans.relation), 2), np.float32),
    )
    np.add.at(tally.links[:, 1], starts[owners] + links - link_starts[owners], weights)
    return tally


def _half_log_guess(use: RelationUse, settings: PairGraphSettings) -> Floats:
    guess = settings.prior_agreement
    return (
        np.log(
            _LEAST_AGREEMENT + guess * settings.prior_edges / (use.aligned + settings.prior_edges)
        )
        / 2
    )


def _use(
    graph: IndexedGraph,
    other: IndexedGraph,
    pairs: ScoredPairs,
    sure: Floats,
    tally: Tally,
    support: csr_array,
    settings: PairGraphSettings,
) -> RelationUse:
    """`pairs` has this graph's entities on the left."""
    strongest = Rows.of(support)
    order = np.argsort(strongest.values, kind="stable")
    relation = strongest.owners()[order]
    counterpart, agreed = np.zeros(graph.label_count, np.int32), np.zeros(graph.label_count)
    counterpart[relation], agreed[relation] = strongest.columns[order], strongest.values[order]

    aligned, found, offered = counts = np.zeros((3, graph.label_count))
    ends = pairs.left, pairs.right, pairs.score
    _count(graph.adjacency, other.profile, *ends, sure, counterpart, tally, counts)
    # A relation with few edges is taken to be as complete as the graph at large.
    usual = (found.sum() + 0.5) / (aligned.sum() + 1)
    presence = (found + settings.prior_links * usual) / (aligned + 1.1 * settings.prior_links)
    conflict = -np.log(1 - np.minimum(agreed, offered) / (offered + settings.prior_edges))
    aligned, presence, conflict = np.array([aligned, presence, conflict], np.float32)
    return RelationUse(aligned, counterpart, presence, conflict, tally)


@kernel
def _count(
    links: Adjacency,
    offers: Rows,
    entities: Ints,
    partners: Ints,
    beliefs: Floats,
    sure: Floats,
    counterpart: Ints,
    tally: Tally,
    counts: Floats,
) -> None:
    """Fill the tally, and count per relation the edges that are aligned, that are found, and
    whose owner's partner has the counterpart relation."""
    for at in range(len(entities)):
        start, end = offers.starts[partners[at]], offers.starts[partners[at] + 1]
        shift = tally.starts[entities[at]] - links.link_starts[entities[at]]
        for link in range(links.link_starts[entities[at]], links.link_starts[entities[at] + 1]):
            aligned = beliefs[at] * sure[links.neighbour[link]]
            if aligned == 0:
                continue
            found = min(tally.links[link + shift, 1], aligned)
            tally.links[link + shift, 0] += aligned
            tally.fans[links.fan[link], 0] += aligned
            tally.fans[links.fan[link], 1] += found
            for edge in range(links.edge_starts[link], links.edge_starts[link + 1]):
                relation = links.relation[edge]
                counts[0, relation] += aligned
                counts[1, relation] += found
                if locate(offers.columns, start, end, counterpart[relation]) >= 0:
                    counts[2, relation] += aligned
