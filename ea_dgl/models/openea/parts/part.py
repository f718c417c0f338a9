"""What every part of a composed network is given, and gives."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ea_dgl.models.openea.parts.table import Table
from ea_dgl.train.joint import JointGraph


@dataclass(frozen=True)
class Epoch:
    number: int
    steps: int
    graph: JointGraph
    entities: Table
    triples: Tensor
    """Both graphs' own, and those that swapping made."""
    links: Tensor
    """The seeds and the added links."""

    def batches(self, rows: Tensor) -> tuple[Tensor, ...]:
        """The rows in random order, in one batch per step. A batch may be empty."""
        return shuffled(rows).tensor_split(self.steps)

    def entity_batches(self) -> tuple[Tensor, ...]:
        return self.batches(self.graph.entities)


class Part(nn.Module, ABC):
    @abstractmethod
    def losses(self, epoch: Epoch) -> Iterator[Tensor]:
        """One loss for each of the epoch's steps, summed over its examples."""


def shuffled(rows: Tensor) -> Tensor:
    return rows.index_select(0, torch.randperm(len(rows), device=rows.device))


def squared_gap(first: Tensor, second: Tensor) -> Tensor:
    return nn.functional.mse_loss(first, second, reduction="sum")
