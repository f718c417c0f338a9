"""AliNet: a gate joins each entity's neighbours with attention over those two steps away.

    H[1] = gate(tanh(P X W), tanh(attention over two-hop neighbours' X))
    H[l+1] = tanh(P H[l] W[l])
    output = unit(H[1] | 3 H[2] | 9 H[3] ...), compared by cosine and CSLS

First, an edge between two seeds is copied to the other graph. The loss draws links together and
pushes near negatives a margin apart. The relation loss asks that head - tail be the same for all
the triples of a relation.

Departures from the paper:
- As in the authors' code, only the first layer has two hops, and the links' distances are squared.
- The layers are scaled to unit length together, not one by one, which measured better: the first
  is mere noise for an entity without a seed beside it.
- Two-hop paths through hubs are left out, which bounds the two-hop graph.
- All layers have one, smaller width, and there is no batch normalisation.
- Negatives are the nearest other seeds: pushing away an entity without a seed would also move it
  away from its own partner.
- Training takes fewer and larger steps, with a smaller margin, and the relation loss on a sample of
  the triples. To that end both ends of a seed start from one vector, and dropout hides whole seeds.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from ea_dgl.common.arrays import Ints
from ea_dgl.models.gnn.parts.negatives import with_hard_negatives
from ea_dgl.models.gnn.parts.seed_triples import between_seeds
from ea_dgl.models.gnn.parts.seed_vectors import drop_seeds, initial_vectors
from ea_dgl.models.gnn.parts.settings import Balance, Dropout, Layers, TwoHopLimit
from ea_dgl.nn.attention import GraphAttention
from ea_dgl.nn.convolution import Propagation
from ea_dgl.nn.distances import row_distances
from ea_dgl.nn.gates import Gate
from ea_dgl.nn.norm import unit
from ea_dgl.nn.ops import neighbour_mean
from ea_dgl.scoring.embeddings import EmbeddingScorer
from ea_dgl.train.fitting import fit_embeddings
from ea_dgl.train.graphs import GraphPair, KnowledgeGraph
from ea_dgl.train.joint import JointGraph
from ea_dgl.train.learner import Learner
from ea_dgl.train.losses import limit_loss
from ea_dgl.train.model import Model, Task, Trained
from ea_dgl.train.samplers import draw_columns
from ea_dgl.train.settings import (
    Epochs,
    LearningRate,
    Negatives,
    RefreshEvery,
    SharedRate,
    TrainingSettings,
)

_ONE_HOP_BIAS = 3
"""The gate starts nearly shut to the two-hop neighbours, which carry less information."""
_GROWTH = 3
"""Makes up for how much a convolution shortens the vectors."""


class AlinetSettings(TrainingSettings):
    epochs: Epochs = 35
    learning_rate: LearningRate = 0.005
    negatives: Negatives = 10
    refresh_every: RefreshEvery = 5
    shared_rate: SharedRate = 0.03
    dropout: Dropout = 0.4
    dimensions: int = Field(256, ge=2, le=4096, description="The width of every layer.")
    layers: Layers = 2
    two_hop_limit: TwoHopLimit = 64
    negative_pool: int = Field(
        20, ge=1, le=1000, description="Negatives come from so many nearest."
    )
    margin: float = Field(
        1.2, gt=0, description="The squared distance that a negative should exceed."
    )
    balance: Balance = 0.3
    relation_weight: float = Field(0.01, ge=0, description="The weight of the relation loss.")
    batch_size: int = Field(5000, ge=1, description="Triples drawn per epoch for that loss.")


def augmented(graphs: GraphPair, seeds: Ints) -> GraphPair:
    """Each graph with the other's edges between seeds, whose relations mean nothing here."""

    def joined(graph: KnowledgeGraph, other: KnowledgeGraph, links: Ints) -> KnowledgeGraph:
        copies = between_seeds(other.triples, links[:, 1])
        copies = np.stack([links[copies[:, 0], 0], 0 * copies[:, 1], links[copies[:, 2], 0]], 1)
        return replace(graph, triples=np.concatenate([graph.triples, copies]))

    left, right = graphs.left, graphs.right
    return replace(
        graphs, left=joined(left, right, seeds), right=joined(right, left, seeds[:, ::-1])
    )


class AlinetNetwork(Learner):
    examples: Tensor

    def __init__(self, task: Task, settings: AlinetSettings) -> None:
        super().__init__(task)
        self.settings, dim = settings, settings.dimensions
        fuller = JointGraph(augmented(task.graphs, task.seeds), task.device)
        self.propagate = Propagation.over(fuller.neighbours(self_loops=True))
        self.two_hop = fuller.two_hop_neighbours(settings.two_hop_limit)
        self.triples = torch.tensor(self.graph.triples, device=task.device)
        self.entities = nn.Parameter(initial_vectors(self.seeds, self.graph.entity_count, dim))
        self.weights = nn.Parameter(torch.eye(dim).repeat(settings.layers, 1, 1))
        self.attention = GraphAttention(dim, own_transforms=True, identity=True)
        self.gate = Gate(dim, _ONE_HOP_BIAS)
        self.register_buffer("examples", self.seeds[:0])

    def optimiser(self, learning_rate: float) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.two_rates(learning_rate, self.settings.shared_rate))

    def embed(self) -> Tensor:
        hidden = inputs = drop_seeds(
            self.entities, self.seeds, self.settings.dropout * self.training
        )
        layers: list[Tensor] = []
        for weight in self.weights:
            hidden = (self.propagate(hidden) @ weight).tanh_()
            if not layers:
                distant = self.attention(self.two_hop, inputs, inputs).tanh_()
                hidden = self.gate(distant, hidden, distant)
            layers.append(hidden * _GROWTH ** len(layers))
        return unit(torch.cat(layers, dim=1))

    def relation_loss(self, vectors: Tensor) -> Tensor:
        """Over the relations, the sum of the mean |h - t - r|, where r is the mean of h - t."""
        to_relations = self.graph.incidence.reversed
        mean_heads, mean_tails = neighbour_mean(to_relations, vectors).tensor_split(2)
        drawn = self.triples[torch.randperm(len(self.triples))[: self.settings.batch_size]]
        heads, relations, tails = drawn.T
        gaps = vectors.index_select(0, heads) - vectors.index_select(0, tails)
        gaps = gaps - (mean_heads - mean_tails).index_select(0, relations)
        lengths: Tensor = torch.linalg.vector_norm(gaps, dim=1) / to_relations.in_degrees[relations]
        return lengths.sum() * len(self.triples) / max(len(drawn), 1)

    def losses(self, epoch: int) -> Iterator[Tensor]:
        settings, vectors = self.settings, self.embed()
        if epoch % settings.refresh_every == 0:
            sides = self.seeds[:, 0], self.seeds[:, 1]
            self.examples = with_hard_negatives(
                vectors, self.seeds, sides, settings.negative_pool, "cosine"
            )
        negatives = draw_columns(self.examples[:, 2:], settings.negatives)
        others = torch.cat([self.examples[:, 1:2], negatives], dim=1)
        scores = -row_distances(vectors, self.examples[:, 0], others, squared=True)
        loss = limit_loss(scores[:, 0], scores[:, 1:], settings.margin, settings.balance)
        yield loss + settings.relation_weight * self.relation_loss(vectors) / len(self.seeds)


class Alinet(Model[AlinetSettings]):
    paper = (
        "Knowledge Graph Alignment Network with Gated Multi-hop Neighborhood Aggregation"
        " (AAAI 2020)"
    )
    settings_type = AlinetSettings
    scorer_type = EmbeddingScorer
    decoder = "csls"
    needs = ("seeds",)

    def fit(self, task: Task) -> Trained:
        return fit_embeddings(AlinetNetwork, task, self.settings)[1]


MODEL = Alinet
