"""Weighted adjacency matrices of the joint graph, with self-loops."""

import numpy as np
from scipy import sparse

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.nn.convolution import Propagation
from ea_dgl.nn.matrices import weighted_edges
from ea_dgl.scoring.pairs import pair_keys
from ea_dgl.train.joint import JointGraph


def functionality(triples: Ints, end: int) -> Floats:
    """By relation, its distinct heads (`end` 0) or tails (`end` 2) as a share of its triples."""
    relations = triples[:, 1]
    distinct = np.unique(pair_keys(relations, triples[:, end])) >> 32
    shares: Floats = np.bincount(distinct) / np.bincount(relations).clip(min=1)
    return shares


def weighted_propagation(graph: JointGraph, to_heads: Floats, to_tails: Floats) -> Propagation:
    """From two weights per triple, summed over parallel triples. A self-loop weighs one."""
    heads, _, tails = graph.triples.T
    size, apart = graph.entity_count, heads != tails
    matrix = sparse.eye_array(size, format="csr")
    for weights, ends in ((to_heads, (heads, tails)), (to_tails, (tails, heads))):
        matrix = matrix + sparse.csr_array((weights * apart, ends), (size, size))
    return Propagation.over(*weighted_edges(matrix, graph.device))
