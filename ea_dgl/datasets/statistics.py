"""The figures by which OpenEA compares data sets. A degree counts an entity's triples."""

import numpy as np
from scipy.sparse import csr_array, triu
from scipy.special import rel_entr

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.settings import Side
from ea_dgl.datasets.pair import LinkedPair

type Figures = dict[Side, dict[str, int | float]]


def degrees(edges: Ints, count: int) -> Ints:
    return np.bincount(edges.ravel(), minlength=count)


def adjacency(edges: Ints, count: int) -> csr_array:
    """Symmetric, with the number of triples between two entities."""
    directed = csr_array((np.ones(len(edges)), tuple(edges.T)), shape=(count, count))
    return directed + directed.T


def shares_by_degree(degree: Ints, width: int) -> Floats:
    return np.bincount(degree, minlength=width) / max(len(degree), 1)


def degree_divergence(first: Ints, second: Ints) -> float:
    """The Jensen-Shannon divergence of two graphs' degrees, in bits: from 0 to 1."""
    width = 1 + int(max(first.max(initial=0), second.max(initial=0)))
    p, q = shares_by_degree(first, width), shares_by_degree(second, width)
    return float((rel_entr(p, (p + q) / 2) + rel_entr(q, (p + q) / 2)).sum() / np.log(4))


def clustering(edges: Ints, count: int) -> float:
    """The share of an entity's pairs of neighbours that are neighbours too, averaged over all."""
    simple = adjacency(edges[edges[:, 0] != edges[:, 1]], count).sign()
    order = np.argsort(np.diff(simple.indptr), kind="stable")
    neighbours = np.diff(simple.indptr)[order].astype(float)
    # With each edge pointing to its better-connected end, no hub makes these products dense.
    upward = csr_array(triu(simple[order][:, order]))
    ends, middles = ((first @ upward).multiply(upward) for first in (upward, upward.T))
    triangles = ends.sum(axis=0) + ends.sum(axis=1) + middles.sum(axis=1)
    return float((2 * triangles / (neighbours * (neighbours - 1)).clip(1)).mean())


def describe(pair: LinkedPair) -> Figures:
    figures: Figures = {}
    for side, graph in pair.graphs.items():
        said, degree = graph.statements, degrees(graph.edges, len(graph.ids))
        figures[side] = {
            "entities": len(degree),
            "linked_entities": pair.links[side].n_unique(),
            "relations": said.triples["relation"].n_unique(),
            "triples": len(said.triples),
            "attributes": said.attributes["attribute"].n_unique(),
            "attribute_values": len(said.attributes),
            "mean_degree": float(degree.mean()),
            "median_degree": float(np.median(degree)),
            "highest_degree": int(degree.max()),
            "isolated_share": float((degree == 0).mean()),
            "clustering": clustering(graph.edges, len(degree)),
        }
    return figures
