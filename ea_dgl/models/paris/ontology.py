"""One graph as PARIS sees it: statements r(x, y), in which a value is a node like any other."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.scoring.pairs import pair_keys
from ea_dgl.train.graphs import KnowledgeGraph

OWN_ATTRIBUTES = 2
"""The name and the IRI, which the values feature numbers below the graph's attributes."""


@dataclass(frozen=True)
class Ontology:
    """Nodes are the entities, then the values. Relations are the graph's, then its attributes,
    then the inverses of both. A fan is all the entities x with r(x, y), for one r and one y."""

    entity_count: int
    node_count: int
    first_attribute: int
    first_inverse: int
    statements: Ints
    """Shape (statements, 3): x, r and y. Each stands in both directions."""
    inverse_functionality: Floats
    """Of each relation: its distinct y per statement, so 1 if y determines x."""
    fan_node: Ints
    """Sorted."""
    fan_relation: Ints
    fans: csr_array
    """Fans by entities."""

    @property
    def relation_count(self) -> int:
        return 2 * self.first_inverse

    @classmethod
    def of(cls, graph: KnowledgeGraph, values: Ints, value_count: int) -> Self:
        """`values` has rows of entity, attribute and value."""
        first_attribute = graph.relation_count + OWN_ATTRIBUTES
        first_inverse = first_attribute + graph.attribute_count
        shift = np.array([0, first_attribute, graph.entity_count])
        forward = np.concatenate([graph.triples, _without_repeated_names(values) + shift])
        statements = np.concatenate([forward, forward[:, ::-1] + np.array([0, first_inverse, 0])])
        x, relation, y = statements[statements[:, 0] < graph.entity_count].T
        keys, fan = np.unique(pair_keys(y, relation), return_inverse=True)
        fan_relation = keys & 0xFFFFFFFF
        distinct, total = (
            np.bincount(r, minlength=2 * first_inverse) for r in (fan_relation, relation)
        )
        return cls(
            graph.entity_count,
            graph.entity_count + value_count,
            first_attribute,
            first_inverse,
            statements,
            distinct / total.clip(1),
            keys >> 32,
            fan_relation,
            csr_array((np.ones(len(x)), (fan, x)), shape=(len(keys), graph.entity_count)),
        )


def _without_repeated_names(values: Ints) -> Ints:
    """A name that was read from an attribute is one piece of evidence, not two."""
    keys, stated = pair_keys(values[:, 0], values[:, 2]), values[:, 1] >= 0
    kept: Ints = values[stated | ~np.isin(keys, keys[stated])]
    return kept
