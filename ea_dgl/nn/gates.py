"""Learned mixtures of two representations."""

import torch
from torch import Tensor, nn

from ea_dgl.nn.choosers import Chooser


class Gate(Chooser):
    """g x first + (1 - g) x second, where g = sigmoid(W signal + b) has one value per dimension.

    All shapes are (nodes, dim). g starts at a half. A highway gate is
    `gate(inputs, outputs, inputs)`.
    """

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(dim, dim))
        self.bias = nn.Parameter(torch.zeros(dim))

    def shares(self, signal: Tensor, *_: Tensor) -> Tensor:
        return torch.addmm(self.bias, signal, self.weight).sigmoid_()

    def forward(self, signal: Tensor, first: Tensor, second: Tensor) -> Tensor:
        return torch.lerp(second, first, self.shares(signal))
