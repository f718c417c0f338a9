"""The network of GCN-Align, which is also CEA's view of the structure."""

from collections.abc import Iterator
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor, nn

from ea_dgl.models.gnn.parts.negatives import ranking_loss, with_random_negatives
from ea_dgl.models.gnn.parts.seed_vectors import drop_seeds, initial_vectors
from ea_dgl.models.gnn.parts.settings import (
    OPTIMISERS,
    Dropout,
    Margin,
    Optimiser,
    SharedSeedVectors,
)
from ea_dgl.nn.convolution import Propagation
from ea_dgl.nn.norm import unit
from ea_dgl.train.learner import Learner
from ea_dgl.train.model import Task
from ea_dgl.train.settings import Epochs, LearningRate, Negatives, PublishedSettings

Dimensions = Annotated[int, Field(ge=2, le=4096, description="The length of structure vectors.")]


class PlainGcnSettings(PublishedSettings):
    epochs: Epochs = 60
    learning_rate: LearningRate = 0.02
    negatives: Negatives = 25
    redraw_every: int = Field(1, ge=1, description="Epochs between draws of the negatives.")
    optimiser: Optimiser = "adam"
    shared_seed_vectors: SharedSeedVectors = True
    dimensions: Dimensions = 200
    dropout: Dropout = 0
    margin: Margin = 3


class PlainGcn(Learner):
    """P relu(P unit(X)) for a table X, under a margin loss with random negatives."""

    distance = "manhattan"
    propagate: Propagation
    examples: Tensor

    def __init__(self, task: Task, settings: PlainGcnSettings) -> None:
        super().__init__(task)
        self.settings = settings
        self.entities = nn.Parameter(
            initial_vectors(
                self.seeds,
                self.graph.entity_count,
                settings.dimensions,
                shared=settings.shared_seed_vectors,
            )
        )
        self.register_buffer("examples", self.seeds[:0])

    def optimiser(self, learning_rate: float) -> torch.optim.Optimizer:
        return OPTIMISERS[self.settings.optimiser](self.parameters(), learning_rate)

    def convolve(self, inputs: Tensor) -> Tensor:
        return self.propagate(self.propagate(inputs).relu_())

    def parts(self) -> list[Tensor]:
        """Vectors for every entity, each with a loss of its own."""
        return [
            self.convolve(
                drop_seeds(unit(self.entities), self.seeds, self.settings.dropout * self.training)
            )
        ]

    def embed(self) -> Tensor:
        return self.parts()[0]

    def losses(self, epoch: int) -> Iterator[Tensor]:
        settings = self.settings
        if epoch % settings.redraw_every == 0:
            count = self.graph.entity_count
            self.examples = with_random_negatives(self.seeds, count, settings.negatives)
        losses = [
            ranking_loss(part, self.examples, settings.margin, "manhattan") for part in self.parts()
        ]
        yield torch.stack(losses).sum()
