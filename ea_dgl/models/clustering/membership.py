"""How likely each node is to belong where it was put."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.models.clustering.average_linkage import AverageLinkage, Edges
from ea_dgl.scoring.pairs import ScoredPairs


def membership_scores(linkage: AverageLinkage, edges: Edges, label: Ints) -> Floats:
    """A node may be in its own cluster, in another that it has edges to, or alone. A member is
    as likely as its mean log-odds say, unless the other clusters are likelier than being alone.
    For a lone node, being alone gets what all the clusters leave."""
    count, size = len(label), np.bincount(label, minlength=len(label))
    nodes = np.concatenate([edges.one, edges.other])
    clusters = label[np.concatenate([edges.other, edges.one])]
    both = Edges(nodes, clusters + count, *(np.tile(part, 2) for part in edges[2:]))
    choices = both.between(np.arange(2 * count))
    node, cluster = choices.one, choices.other - count
    is_own = label[node] == cluster
    strength = linkage.strength(choices, size[cluster] - is_own)
    odds = np.exp(strength)
    own, rivals = (np.bincount(node, odds * chosen, count) for chosen in (is_own, ~is_own))
    alone = 1 - np.bincount(node, expit(strength), count).clip(max=1)
    scores: Floats = np.where(size[label] == 1, alone, own / (own + rivals.clip(1)))
    return scores


def link_probabilities(
    linkage: AverageLinkage, edges: Edges, label: Ints, scores: Floats
) -> Callable[[Ints, Ints], Floats]:
    """That two nodes are the same thing, given all edges. `scores` are the memberships."""
    size, between = np.bincount(label, minlength=len(label)), edges.between(label)
    strength = linkage.strength(between, size[between.one] * size[between.other])
    # Clusters that hold rivals may have strong edges, but only one of the rivals can be right.
    apart = ScoredPairs(between.one, between.other, expit(strength).clip(max=0.5))

    def probabilities(one: Ints, other: Ints) -> Floats:
        ends = np.sort([label[one], label[other]], axis=0)
        together = np.minimum(scores[one], scores[other])
        return np.where(ends[0] == ends[1], together, apart.lookup(ends[0], ends[1], 0))

    return probabilities
