"""How likely each node is to belong where it was put."""

import numpy as np
from scipy.special import expit

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.models.clustering.average_linkage import AverageLinkage, Edges
from ea_dgl.scoring.pairs import pair_keys


def membership_scores(linkage: AverageLinkage, edges: Edges, label: Ints) -> Floats:
    """A node may be in its own cluster, in another that it has edges to, or alone. Each cluster
    is as likely as its mean log-odds say, and being alone gets what is left."""
    count, size = len(label), np.bincount(label, minlength=len(label))
    nodes = np.concatenate([edges.one, edges.other])
    clusters = label[np.concatenate([edges.other, edges.one])]
    both = Edges(nodes, clusters + count, *(np.tile(part, 2) for part in edges[2:]))
    choices = both.between(np.arange(2 * count))
    node, cluster = choices.one, choices.other - count
    is_own = label[node] == cluster
    likely = expit(linkage.strength(choices, size[cluster] - is_own))
    own, total = np.bincount(node, likely * is_own, count), np.bincount(node, likely, count)
    scores: Floats = np.where(size[label] == 1, 1 - total.clip(max=1), own / total.clip(1))
    return scores


def link_probabilities(
    linkage: AverageLinkage, edges: Edges, label: Ints, scores: Floats, one: Ints, other: Ints
) -> Floats:
    """That these nodes are the same thing, given all edges. `scores` are the memberships."""
    size, between = np.bincount(label, minlength=len(label)), edges.between(label)
    strength = linkage.strength(between, size[between.one] * size[between.other])
    ends = label[one], label[other]
    wanted = pair_keys(np.minimum(*ends), np.maximum(*ends))
    place = np.searchsorted(pair_keys(between.one, between.other), wanted)
    # Clusters that hold rivals may have strong edges, but only one of the rivals can be right.
    apart = np.minimum(expit(np.append(strength, -np.inf)[place]), 0.5)
    return np.where(ends[0] == ends[1], np.minimum(scores[one], scores[other]), apart)
