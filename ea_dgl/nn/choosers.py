"""What gates, attention and samplers have in common: they learn how much to take from where."""

from abc import ABC, abstractmethod
from typing import Any

from torch import Tensor, nn


class Chooser(nn.Module, ABC):
    @abstractmethod
    def shares(self, *inputs: Any, **options: Any) -> Tensor:
        """From the arguments of `forward`. A gate's have the shape (nodes, dim). Any other
        layer's first argument is its edges, and the shares (edges,) of each target sum to one."""

    def choice_weights(self) -> list[nn.Parameter]:
        """The parameters that only set the shares."""
        return list(self.parameters())
