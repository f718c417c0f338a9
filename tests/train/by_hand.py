"""Tasks and networks for hand-worked cases."""

import numpy as np
import torch

from ea_dgl.train.graphs import GraphPair, KnowledgeGraph
from ea_dgl.train.model import Task


def rows(values=(), width=3):
    return np.array(values, np.int64).reshape(-1, width)


def graph_of(count, triples=(), attributes=()):
    return KnowledgeGraph(count, rows(triples), rows(attributes))


def task_of(left, right, features=None, *, seeds=(), validation=(), rejected=()):
    literals = np.concatenate([left.attributes, right.attributes])[:, 2].max(initial=-1) + 1
    links = (rows(each, 2) for each in (seeds, validation, rejected))
    return Task(GraphPair(left, right, int(literals)), features or {}, *links)


def one_relation(count, *edges):
    return graph_of(count, [(head, 0, tail) for head, tail in edges])


def listed(edges):
    return list(zip(edges.targets.tolist(), edges.sources.tolist(), strict=True))


def shaken(network):
    """With weights that are no identities or zeros, which would hide a mistake."""
    for parameter in network.parameters():
        parameter.data += 0.3 * torch.randn_like(parameter)
    return network.eval()
