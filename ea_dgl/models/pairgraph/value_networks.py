"""The networks of value_prior.py as PyTorch modules, for training them."""

from torch import Tensor, nn

from ea_dgl.models.pairgraph.comparison import CELL_COLUMNS
from ea_dgl.models.pairgraph.values import CELL_CONTEXT, RECORD_COLUMNS, RECORD_CONTEXT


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


class TrainablePrior(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.cell = ContextNetwork(len(CELL_COLUMNS), len(CELL_CONTEXT), 48)
        self.record = ContextNetwork(len(RECORD_COLUMNS), len(RECORD_CONTEXT), 24)
