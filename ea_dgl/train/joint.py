"""Both graphs as one, which is how the neural models see them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ea_dgl.common.arrays import Arrays, Ints
from ea_dgl.nn.edges import Edges
from ea_dgl.train.graphs import GraphPair


@dataclass(frozen=True, eq=False)
class JointGraph:
    """The right graph's entities and relations are numbered after the left's. No edge joins the
    two. All edges come sorted by target, and all tensors are on `device`."""

    graphs: GraphPair
    device: str = "cpu"

    @property
    def left_count(self) -> int:
        return self.graphs.left.entity_count

    @property
    def entity_count(self) -> int:
        return self.left_count + self.graphs.right.entity_count

    @property
    def relation_count(self) -> int:
        return self.graphs.left.relation_count + self.graphs.right.relation_count

    @cached_property
    def triples(self) -> Ints:
        shift = np.array([self.left_count, self.graphs.left.relation_count, self.left_count])
        return np.concatenate([self.graphs.left.triples, self.graphs.right.triples + shift])

    @cached_property
    def entities(self) -> Tensor:
        return torch.arange(self.entity_count, device=self.device)

    @property
    def sides(self) -> tuple[Tensor, Tensor]:
        """The left entities, and the right ones."""
        return self.split(self.entities)

    def links(self, links: Ints) -> Tensor:
        """Links of shape (links, 2), in the joint numbering."""
        return torch.tensor(links + np.array([0, self.left_count]), device=self.device)

    def stack(self, sides: Arrays) -> Tensor:
        """One row per entity, from the arrays `left` and `right`."""
        return torch.as_tensor(np.concatenate([sides["left"], sides["right"]]), device=self.device)

    def split(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        return rows[: self.left_count], rows[self.left_count :]

    def neighbours(self, *, self_loops: bool = False) -> Edges:
        """One edge each way between every two entities that share a triple."""
        return self._edges(self._adjacency + self_loops * sparse.eye_array(self.entity_count))

    def two_hop_neighbours(self, limit: int) -> Edges:
        """To each entity from those at a distance of exactly two, `limit` of them at most.

        A path counts if the degrees of its target and its middle multiply to `limit` or less.
        That bounds the edges without a random choice, and leaves out the paths through hubs,
        which carry the least information.
        """
        degrees = np.diff(self._adjacency.indptr).astype(np.int64)
        first = self._adjacency.tocoo()
        first.data = (degrees[first.row] * degrees[first.col] <= limit).astype(np.float32)
        first.eliminate_zeros()
        reached = first.tocsr() @ self._adjacency
        nearer = self._adjacency + sparse.eye_array(self.entity_count)
        return self._edges(reached - reached.multiply(nearer))

    @cached_property
    def relational_edges(self) -> tuple[Edges, Tensor]:
        """One edge each way per triple, and its relation as its target sees it: the edge from
        tail to head has relation r, and the edge back has the inverse, `relation_count` + r."""
        heads, relations, tails = self.triples.T
        sources, targets = np.concatenate([tails, heads]), np.concatenate([heads, tails])
        relations = np.concatenate([relations, relations + self.relation_count])
        order = np.lexsort((sources, targets))
        size = self.entity_count
        edges = Edges.of(sources[order], targets[order], size, size, self.device)
        return edges, torch.as_tensor(relations[order], device=self.device)

    @cached_property
    def incidence(self) -> Edges:
        """From relations, inverses included, to entities: one edge per relational edge."""
        edges, relations = self.relational_edges
        return Edges(relations, edges.targets, 2 * self.relation_count, self.entity_count)

    @cached_property
    def _adjacency(self) -> sparse.csr_array:
        heads, _, tails = self.triples[self.triples[:, 0] != self.triples[:, 2]].T
        shape = (self.entity_count, self.entity_count)
        directed = sparse.csr_array((np.ones(len(heads), np.float32), (heads, tails)), shape)
        return (directed + directed.T).sign()

    def _edges(self, matrix: sparse.sparray) -> Edges:
        targets, sources = matrix.tocsr().sorted_indices().nonzero()
        return Edges.of(sources, targets, self.entity_count, self.entity_count, self.device)
