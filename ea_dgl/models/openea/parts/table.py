"""An embedding table with sparse updates: a step costs only as much as the rows that it reads.

Gradients do not go through `weight.grad`, which would be filled and read whole in every step. They
gather in the table itself, and `update` moves the rows that have one, by Adagrad with one step size
per row. The CPU runs fused kernels, and any other device the same sums in torch.

No library does this: `torch.optim.Adagrad` has a step size per value, which gives other scores.
It also makes training on the CPU 1.7 to 3.6 times as slow, and our torch code about 3 or 4 times.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import torch
from torch import Tensor, nn

from ea_dgl.models.openea.parts import kernels
from ea_dgl.nn.tensors import to_array

_FIRST_SQUARE = 1e-12


class Table(nn.Module):
    """With `unit`, the rows have unit length and keep it. `rate_scale` scales this table's steps.

    `rows` gives the row of each index, where several indexes are to share one.
    """

    gradient: Tensor
    touched: Tensor
    squares: Tensor
    rows: Tensor | None

    def __init__(
        self,
        values: Tensor,
        *,
        unit: bool = True,
        rate_scale: float = 1,
        rows: Tensor | None = None,
    ) -> None:
        super().__init__()
        self.unit, self.rate_scale = unit, rate_scale
        self.weight = nn.Parameter(nn.functional.normalize(values) if unit else values)
        self.register_buffer("squares", torch.full((len(values),), _FIRST_SQUARE))
        self.register_buffer("gradient", torch.zeros_like(values), persistent=False)
        self.register_buffer("touched", torch.zeros(len(values), dtype=torch.bool), False)
        self.register_buffer("rows", rows, persistent=False)

    @classmethod
    def random(cls, count: int, dimensions: int, rows: Tensor | None = None) -> Self:
        return cls(torch.randn(count, dimensions), rows=rows)

    def values(self) -> Tensor:
        """The vector of every index, without a gradient."""
        weight = self.weight.detach()
        return weight if self.rows is None else weight.index_select(0, self.rows)

    def take(self, indexes: Tensor) -> Tensor:
        """Indexes of any shape give that shape and (dim,)."""
        ones = self.weight.new_ones(indexes.numel(), 1)
        vectors = self.sums(indexes.reshape(-1, 1), ones)
        return vectors.view(*indexes.shape, self.weight.shape[1])

    def sums(self, indexes: Tensor, factors: Tensor) -> Tensor:
        """Each row's vectors, weighted by constants. Shapes: (n, m) twice give (n, dim)."""
        rows = self._rows_of(indexes)
        totals: Tensor = _Sums.apply(self.weight, self, rows, factors)
        return totals

    def dots(self, queries: Tensor, indexes: Tensor) -> Tensor:
        """Each query with its row's vectors. Shapes: (n, dim) and (n, m) give (n, m)."""
        rows = self._rows_of(indexes)
        products: Tensor = _Dots.apply(self.weight, self, rows, queries)
        return products

    @torch.no_grad()
    def update(self, learning_rate: float) -> None:
        rate = learning_rate * self.rate_scale
        if _fused(self.weight):
            state = self.weight, self.gradient, self.touched, self.squares
            weight, gradient, touched, squares = _arrays(*state)
            kernels.update(weight, gradient, touched, squares, rate, self.unit)
            return
        rows = self.touched.nonzero()[:, 0]
        values, slopes = self.weight[rows], self.gradient[rows]
        if self.unit:
            slopes -= values * (slopes * values).sum(1, keepdim=True)
        self.squares[rows] += slopes.square().sum(1)
        values -= rate * slopes * self.squares[rows, None].rsqrt()
        self.weight[rows] = nn.functional.normalize(values) if self.unit else values
        self.gradient[rows] = 0
        self.touched.zero_()

    @torch.no_grad()
    def hand_over_gradient(self) -> None:
        """Moves the gathered gradient to `weight.grad`. For unit rows, only its part along the
        sphere counts."""
        along = (self.gradient * self.weight).sum(1, keepdim=True) * self.unit
        self.weight.grad = self.gradient.addcmul(self.weight, along, value=-1)
        self.gradient.zero_()

    def add_gradient(self, rows: Tensor, factors: Tensor, vectors: Tensor) -> None:
        """Adds factors[i, j] x vectors[i] to the gradient of rows[i, j]."""
        if _fused(self.weight):
            kernels.spread(*_arrays(self.gradient, self.touched, rows, factors, vectors))
            return
        slopes = (factors[:, :, None] * vectors[:, None]).flatten(0, 1)
        self.gradient.index_put_((rows.flatten(),), slopes, accumulate=True)
        self.touched[rows.flatten()] = True

    def _rows_of(self, indexes: Tensor) -> Tensor:
        return indexes if self.rows is None else self.rows.take(indexes)


class TableOptimiser(torch.optim.Adam):
    """Updates a network's tables at `learning_rate`, and its other weights by Adam."""

    def __init__(self, network: nn.Module, learning_rate: float, weight_rate: float) -> None:
        super().__init__(network.parameters(), weight_rate)
        self.tables = [module for module in network.modules() if isinstance(module, Table)]
        self.learning_rate = learning_rate

    def step(self, closure: Any = None) -> Any:
        for table in self.tables:
            table.update(self.learning_rate)
        return super().step(closure)


def dense_optimiser(network: nn.Module, kind: str, learning_rate: float) -> torch.optim.Optimizer:
    """One of torch's, for all the weights. Adagrad's sums start at 0.1, as TensorFlow's do."""
    tables = [module for module in network.modules() if isinstance(module, Table)]
    make: dict[str, Callable[..., torch.optim.Optimizer]] = {
        "adagrad": partial(torch.optim.Adagrad, initial_accumulator_value=0.1),
        "adam": torch.optim.Adam,
        "sgd": torch.optim.SGD,
    }

    def hand_over(*_: object) -> None:
        for table in tables:
            table.hand_over_gradient()

    def rescale(*_: object) -> None:
        for table in tables:
            if table.unit:
                table.weight.data.copy_(nn.functional.normalize(table.weight.data))

    optimiser = make[kind](network.parameters(), learning_rate)
    optimiser.register_step_pre_hook(hand_over)
    optimiser.register_step_post_hook(rescale)
    return optimiser


class _Sums(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weight: Tensor, table: Table, rows: Tensor, factors: Tensor) -> Tensor:
        ctx.table = table
        ctx.save_for_backward(rows, factors)
        return _sums(weight, rows, factors)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, ...]:
        ctx.table.add_gradient(*ctx.saved_tensors, gradient)
        return None, None, None, None


class _Dots(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weight: Tensor, table: Table, rows: Tensor, queries: Tensor) -> Tensor:
        ctx.table = table
        ctx.save_for_backward(weight, rows, queries)
        if _fused(weight):
            return torch.from_numpy(kernels.dots(*_arrays(weight, rows, queries)))
        return torch.einsum("nmd,nd->nm", weight[rows], queries)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, None, None, Tensor]:
        weight, rows, queries = ctx.saved_tensors
        ctx.table.add_gradient(rows, gradient, queries)
        return None, None, None, _sums(weight, rows, gradient)


def _sums(weight: Tensor, rows: Tensor, factors: Tensor) -> Tensor:
    if _fused(weight):
        return torch.from_numpy(kernels.sums(*_arrays(weight, rows, factors)))
    return torch.einsum("nmd,nm->nd", weight[rows], factors)


def _fused(weight: Tensor) -> bool:
    return weight.is_cpu


def _arrays(*tensors: Tensor) -> list[Any]:
    return [to_array(tensor) for tensor in tensors]
