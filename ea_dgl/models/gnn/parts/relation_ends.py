"""Relations as HGCN and RDGCN see them: through their sets of heads and of tails."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ea_dgl.nn.edges import Edges
from ea_dgl.nn.matrices import weighted_edges
from ea_dgl.nn.ops import neighbour_mean
from ea_dgl.train.joint import JointGraph


@dataclass(frozen=True, eq=False)
class RelationEnds:
    graph: JointGraph

    @cached_property
    def sets(self) -> list[sparse.csr_array]:
        """The heads, and the tails, as ones in a matrix of shape (relations, entities)."""
        heads, relations, tails = self.graph.triples.T
        shape, ones = (self.graph.relation_count, self.graph.entity_count), np.ones(len(heads))
        return [sparse.csr_array((ones, (relations, end)), shape).sign() for end in (heads, tails)]

    @cached_property
    def members(self) -> sparse.csr_array:
        """Heads and tails together."""
        return (self.sets[0] + self.sets[1]).sign()

    def describe(self, entities: Tensor) -> Tensor:
        """Vectors (entities, dim) give (relations, 2 x dim): the mean head beside the mean tail."""
        return torch.cat(neighbour_mean(self._to_relations, entities).tensor_split(2), dim=1)

    @cached_property
    def _to_relations(self) -> Edges:
        return weighted_edges(sparse.vstack(self.sets), self.graph.device)[0]
