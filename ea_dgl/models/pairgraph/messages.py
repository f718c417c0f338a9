"""What an anchor tells a candidate pair next to it, and the sum of that over the pair graph."""

import numpy as np
import torch

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.compiled import kernel
from ea_dgl.common.prefetch import prefetch
from ea_dgl.models.pairgraph.anchors import Anchors, PairEdges, prefetch_edges
from ea_dgl.models.pairgraph.expectations import ABSENCE, CAVITY_SHARE, CONFLICT, STEP, UNUSUAL
from ea_dgl.models.pairgraph.indexed_graph import Adjacency
from ea_dgl.models.pairgraph.relations import Agreement, strongest_edges, surprise
from ea_dgl.nn.edges import Edges
from ea_dgl.nn.ops import weighted_sum

SUPPORT = (
    "surprise",
    "shared",
    "certain",
    "weight",
    "odds",
    "forward",
    "backward",
    "unique",
    "rare",
    "parallel",
    "uneven",
    "unusual",
)
MESSAGES = (*SUPPORT, "left_present", "left_agreed", "right_present", "right_agreed")


def sum_messages(messages: Floats, beliefs: Floats, targets: Ints, count: int) -> Floats:
    """Shape (count, messages): for each target, its edges' beliefs times their messages."""
    pair_graph = Edges.of(np.arange(len(targets)), targets, len(targets), count)
    return weighted_sum(pair_graph, torch.from_numpy(messages), torch.from_numpy(beliefs)).numpy()


@kernel
def write_messages(
    left: Adjacency,
    right: Adjacency,
    anchors: Anchors,
    pair_edges: PairEdges,
    agreement: Agreement,
    left_expected: Ints,
    right_expected: Ints,
    messages: Floats,
) -> None:
    """One row for each pair edge, in the order of `MESSAGES`."""
    for at in range(len(messages)):
        ahead = min(at + 6, len(messages) - 1)
        prefetch_edges(left, right, pair_edges, at)
        prefetch(right_expected, pair_edges.right_link[ahead])
        prefetch(left_expected, pair_edges.left_link[ahead])
        prefetch(right.neighbour, pair_edges.right_link[ahead])
        one, other = pair_edges.left_link[at], pair_edges.right_link[at]
        weight, entry, reach = strongest_edges(left, right, agreement, one, other)
        odds, belief = np.exp(weight), anchors.belief[pair_edges.anchor[at]]
        forward, backward = agreement.forward[entry], agreement.backward[entry]
        degrees = left.degree[left.neighbour[one]] * right.degree[right.neighbour[other]]
        left_edges = left.edge_starts[one + 1] - left.edge_starts[one]
        right_edges = right.edge_starts[other + 1] - right.edge_starts[other]
        left_share = STEP * left_expected[one, CAVITY_SHARE]
        right_share = STEP * right_expected[other, CAVITY_SHARE]
        share = min(left_share, right_share)
        messages[at, 0] = surprise(belief, odds) / belief
        messages[at, 1] = share
        messages[at, 2] = share * belief**2
        messages[at, 3] = share * weight
        messages[at, 4] = share * odds
        messages[at, 5] = share * forward
        messages[at, 6] = share * backward
        # Where the two relations were never seen together, the guess at their agreement stands in.
        unseen = np.exp(weight - np.float32(agreement.log_size)) if entry < 0 else 0
        messages[at, 7] = share * (max(forward, backward) * np.exp(-reach) + unseen)
        messages[at, 8] = share / np.sqrt(degrees)
        messages[at, 9] = share * (min(left_edges, right_edges) - 1)
        messages[at, 10] = share * abs(left_edges - right_edges)
        unusual = STEP * left_expected[one, UNUSUAL] + STEP * right_expected[other, UNUSUAL]
        messages[at, 11] = share * unusual / 2
        messages[at, 12] = left_share * STEP * left_expected[one, ABSENCE]
        messages[at, 13] = left_share * STEP * left_expected[one, CONFLICT]
        messages[at, 14] = right_share * STEP * right_expected[other, ABSENCE]
        messages[at, 15] = right_share * STEP * right_expected[other, CONFLICT]
