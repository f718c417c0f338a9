"""What values say of a pair before anything is learned from the data at hand.

Two small networks give log-likelihood ratios: one for each compared cell, and one for the two
records as a whole. benchmarks/value_prior.py trains them, on generated tables alone.
"""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.models.pairgraph.comparison import CELL_COLUMNS
from ea_dgl.models.pairgraph.values import CELL_CONTEXT, RECORD_COLUMNS, RECORD_CONTEXT

WEIGHTS = Path(__file__).with_name("value_prior.safetensors")


class ContextNetwork(nn.Module):
    """One hidden layer, whose bias follows the context of each row."""

    def __init__(self, columns: int, context: int, width: int) -> None:
        super().__init__()
        self.hidden, self.context = nn.Linear(columns, width), nn.Linear(context, width, bias=False)
        self.out = nn.Linear(width, 1)

    def forward(self, columns: Tensor, contexts: Tensor, which: Tensor) -> Tensor:
        bias = (self.context(contexts) + self.hidden.bias).index_select(0, which)
        ratios: Tensor = self.out(bias.addmm_(columns, self.hidden.weight.T).relu_())[:, 0]
        return ratios

    def run(self, columns: Floats, contexts: Floats, which: Ints) -> Floats:
        ratios: Floats = self(*map(torch.from_numpy, (columns, contexts, which))).numpy()
        return ratios


class ValuePrior(nn.Module):
    """The ratios are shares of the log of the number of entities, which singles one out."""

    def __init__(self) -> None:
        super().__init__()
        self.cell = ContextNetwork(len(CELL_COLUMNS), len(CELL_CONTEXT), 48)
        self.record = ContextNetwork(len(RECORD_COLUMNS), len(RECORD_CONTEXT), 24)

    @classmethod
    def trained(cls) -> "ValuePrior":
        prior = cls()
        prior.load_state_dict(load_file(WEIGHTS))
        return prior.requires_grad_(False)
