"""Edge augmentation: an edge between two linked entities is copied to the other graph."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from ea_dgl.common.arrays import Ints
from ea_dgl.decode.decoders import csls
from ea_dgl.decode.settings import DecodeSettings
from ea_dgl.models.gnn.parts.seed_triples import between_seeds
from ea_dgl.nn.convolution import Propagation
from ea_dgl.nn.tensors import to_array
from ea_dgl.scoring.best import mutual_best
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.scoring.similarity import nearest_both_ways
from ea_dgl.train.graphs import GraphPair, KnowledgeGraph
from ea_dgl.train.joint import JointGraph
from ea_dgl.train.model import Task


def augmented(graphs: GraphPair, links: Ints) -> GraphPair:
    """Each graph with the other's edges between linked entities. Their relations mean nothing."""

    def joined(graph: KnowledgeGraph, other: KnowledgeGraph, links: Ints) -> KnowledgeGraph:
        copies = between_seeds(other.triples, links[:, 1])
        copies = np.stack([links[copies[:, 0], 0], 0 * copies[:, 1], links[copies[:, 2], 0]], 1)
        return replace(graph, triples=np.concatenate([graph.triples, copies]))

    left, right = graphs.left, graphs.right
    return replace(
        graphs, left=joined(left, right, links), right=joined(right, left, links[:, ::-1])
    )


class AugmentedGraph(nn.Module):
    """The graph convolution over both graphs, augmented through the seeds. In training, the
    pseudo-links augment it too."""

    pseudo_links: Tensor
    """Each end is numbered within its side."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.task = task
        self.register_buffer("pseudo_links", torch.zeros(0, 2, dtype=torch.long))
        self.through_seeds = JointGraph(augmented(task.graphs, task.seeds), task.device)
        self._plain = Propagation.over(self.through_seeds.neighbours(self_loops=True))
        self._fuller, self._fuller_links = self._plain, task.seeds

    def forward(self, features: Tensor) -> Tensor:
        if not self.training:
            return self._plain(features)
        # Compared here, since a checkpoint may have brought other links.
        links = np.concatenate([self.task.seeds, to_array(self.pseudo_links)])
        if not np.array_equal(links, self._fuller_links):
            graph = JointGraph(augmented(self.task.graphs, links), self.task.device)
            self._fuller = Propagation.over(graph.neighbours(self_loops=True))
            self._fuller_links = links
        return self._fuller(features)

    def find_pseudo_links(self, left: Tensor, right: Tensor) -> None:
        """From each side's unit vectors: the pairs without a seed that are each other's best by
        CSLS, and have a CSLS above 0."""
        settings, (ours, theirs) = DecodeSettings(), self.task.unseeded()
        found = nearest_both_ways(left[ours], right[theirs], settings.csls_k, "cosine")
        near = found[0].pairs_with(found[1])
        pairs = self.task.undecided(ScoredPairs(ours[near.left], theirs[near.right], near.score))
        scores = csls.decode(pairs, settings).score
        sure = pairs.where(mutual_best(pairs.left, pairs.right, scores) & (scores > 0))
        self.pseudo_links = self.pseudo_links.new_tensor(np.stack([sure.left, sure.right], axis=1))
