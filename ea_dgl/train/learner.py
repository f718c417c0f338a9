"""What the trainer needs from a neural model."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from ea_dgl.nn.choosers import Chooser
from ea_dgl.scoring.distance import Distance
from ea_dgl.scoring.similarity import partner_places
from ea_dgl.train.joint import JointGraph
from ea_dgl.train.model import Task


class Learner(nn.Module, ABC):
    """A network over both graphs, with its loss.

    Whatever changes in training and outlasts an epoch, such as hard negatives, must be a buffer:
    checkpoints hold parameters and buffers, and nothing else. A buffer may change its shape.
    Random numbers must come from torch's global generator, which the trainer seeds.
    """

    distance: ClassVar[Distance] = "cosine"
    gradient_limit: ClassVar[float | None] = None
    """The norm to which gradients are clipped."""
    first_check = 0
    """No validation comes before this epoch, so that training cannot stop in an early phase."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.graph = JointGraph(task.graphs, task.device)
        self.seeds = self.graph.links(task.seeds)

    @abstractmethod
    def losses(self, epoch: int) -> Iterator[Tensor]:
        """The loss of each batch of this epoch, from 0. The trainer takes a step after each."""

    @abstractmethod
    def embed(self) -> Tensor:
        """Every entity's vector, of shape (entities, dim); of unit length under the cosine."""

    def optimiser(self, learning_rate: float) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), learning_rate)

    def two_rates(self, learning_rate: float, shared_rate: float) -> list[dict[str, Any]]:
        """Groups for an optimiser: the tables `entities` and `relations` at the full rate, and the
        weights that all entities share, which overfit sooner, at the part `shared_rate` of it."""
        shared = dict(self.named_parameters())
        tables = [shared.pop(name) for name in ("entities", "relations") if name in shared]
        return [
            {"params": tables, "lr": learning_rate},
            {"params": list(shared.values()), "lr": learning_rate * shared_rate},
        ]

    def three_rates(
        self, learning_rate: float, shared_rate: float, gate_rate: float
    ) -> list[dict[str, Any]]:
        """`two_rates`, with a third group at `gate_rate` times the full rate: the weights of the
        gates, attention and samplers. These read vectors of about unit length, whose values are
        so small that at the shared rate their shares would hardly move."""
        choosers = (layer for layer in self.modules() if isinstance(layer, Chooser))
        choosing = [weight for layer in choosers for weight in layer.choice_weights()]
        tables, shared = self.two_rates(learning_rate, shared_rate)
        shared["params"] = [p for p in shared["params"] if not any(p is c for c in choosing)]
        return [tables, shared, {"params": choosing, "lr": learning_rate * gate_rate}]

    def use_all_layers(self) -> object:
        """One pass through every layer that the final scores depend on."""
        return self.snapshot()

    def validation_places(self, links: Tensor, among: Tensor) -> tuple[Tensor, Tensor]:
        """The first and last place that each link's right end shares among these entities. Both
        arguments are numbered within their sides."""
        left, right = self.graph.split(self.snapshot())
        return partner_places(left[links[:, 0]], right[links[:, 1]], right[among], self.distance)

    def snapshot(self) -> Tensor:
        """`embed`, without dropout or gradients."""
        was_training = self.training
        with torch.no_grad():
            vectors = self.eval().embed()
        self.train(was_training)
        return vectors
