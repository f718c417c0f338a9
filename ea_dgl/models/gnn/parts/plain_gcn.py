"""The network of GCN-Align, which is also CEA's view of the structure."""

from collections.abc import Iterator
from typing import Annotated, TypeAlias

import torch
from pydantic import Field
from torch import Tensor, nn

from ea_dgl.models.gnn.parts.negatives import ranking_loss, with_random_negatives
from ea_dgl.models.gnn.parts.seed_vectors import drop_seeds, initial_vectors
from ea_dgl.models.gnn.parts.settings import Dropout, Margin
from ea_dgl.nn.convolution import Propagation
from ea_dgl.nn.norm import unit
from ea_dgl.train.learner import Learner
from ea_dgl.train.model import Task
from ea_dgl.train.settings import Epochs, LearningRate, Negatives, TrainingSettings

Dimensions: TypeAlias = Annotated[
    int, Field(ge=2, le=4096, description="The length of structure vectors.")
]


class PlainGcnSettings(TrainingSettings):
    epochs: Epochs = 60
    learning_rate: LearningRate = 0.02
    negatives: Negatives = 25
    dimensions: Dimensions = 200
    dropout: Dropout = 0
    margin: Margin = 3


class PlainGcn(Learner):
    """P relu(P unit(X)) for a table X, under a margin loss with random negatives."""

    distance = "manhattan"
    propagate: Propagation

    def __init__(self, task: Task, settings: PlainGcnSettings) -> None:
        super().__init__(task)
        self.settings = settings
        self.entities = nn.Parameter(
            initial_vectors(self.seeds, self.graph.entity_count, settings.dimensions)
        )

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
        examples = with_random_negatives(self.seeds, self.graph.entity_count, settings.negatives)
        losses = [
            ranking_loss(part, examples, settings.margin, "manhattan") for part in self.parts()
        ]
        yield torch.stack(losses).sum()
