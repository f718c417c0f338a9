"""The network that HGCN, RDGCN and NMN build on: gated graph convolutions over name vectors."""

from collections.abc import Iterator

import torch
from pydantic import Field
from torch import Tensor, nn

from ea_dgl.models.gnn.parts.negatives import ranking_loss, with_hard_negatives
from ea_dgl.models.gnn.parts.settings import Margin
from ea_dgl.nn.convolution import Propagation
from ea_dgl.nn.gates import Gate
from ea_dgl.nn.norm import unit
from ea_dgl.scoring.distance import Distance
from ea_dgl.train.learner import Learner
from ea_dgl.train.model import Task
from ea_dgl.train.settings import Epochs, LearningRate, Negatives, PublishedSettings, RefreshEvery

AUTHORS_TRAINING = {
    "learning_rate": 0.001,
    "margin": 1,
    "negatives": 125,
    "exact_negatives": True,
    "refresh_every": 50,
}
"""What the published code of all three has in common."""


class HighwaySettings(PublishedSettings):
    epochs: Epochs = 20
    learning_rate: LearningRate = 0.003
    negatives: Negatives = 25
    exact_negatives: bool = Field(
        False, description="Find negatives in both graphs, by the Manhattan distance."
    )
    refresh_every: RefreshEvery = 10
    layers: int = Field(2, ge=1, le=8, description="Graph convolutions, each with a highway gate.")
    margin: Margin = 3


class HighwayLayer(nn.Module):
    """g x relu(P X diag(w)) + (1 - g) x X, with a gate g computed from X (nodes, dim)."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.diagonal = nn.Parameter(torch.ones(dim))
        self.gate = Gate(dim)

    def forward(self, propagate: Propagation, features: Tensor) -> Tensor:
        mixed: Tensor = self.gate(features, (propagate(features) * self.diagonal).relu_(), features)
        return mixed


class HighwayGcn(Learner):
    """The name vectors are trained too, under a margin loss with the nearest wrong partners."""

    distance = "manhattan"
    examples: Tensor

    def __init__(self, task: Task, settings: HighwaySettings) -> None:
        super().__init__(task)
        self.highway_settings = settings
        self.propagate = Propagation.over(self.graph.neighbours(self_loops=True))
        self.entities = nn.Parameter(self.graph.stack(task.features["name_vectors"]))
        self.dim = self.entities.shape[1]
        self.layers = nn.ModuleList(HighwayLayer(self.dim) for _ in range(settings.layers))
        self.register_buffer("examples", self.seeds[:0])

    def inputs(self) -> Tensor:
        return unit(self.entities)

    def encode(self) -> Tensor:
        hidden = self.inputs()
        for layer in self.layers:
            hidden = layer(self.propagate, hidden)
        return hidden

    def embed(self) -> Tensor:
        return self.encode()

    def link_loss(self, vectors: Tensor, epoch: int) -> Tensor:
        settings = self.highway_settings
        if epoch % settings.refresh_every == 0:
            exact, everyone = settings.exact_negatives, self.graph.entities
            among = (everyone, everyone) if exact else self.graph.sides
            # A matrix product finds much the same negatives as the Manhattan distance, sooner.
            distance: Distance = self.distance if exact else "euclidean"
            self.examples = with_hard_negatives(
                vectors, self.seeds, among, settings.negatives, distance
            )
        return ranking_loss(vectors, self.examples, settings.margin, self.distance)

    def losses(self, epoch: int) -> Iterator[Tensor]:
        yield self.link_loss(self.embed(), epoch)
