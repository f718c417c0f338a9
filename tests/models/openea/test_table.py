import pytest
import torch
from torch.nn.functional import normalize

from ea_dgl.models.openea.parts import table as tables
from ea_dgl.models.openea.parts.table import Table, dense_optimiser


@pytest.fixture(params=[True, False], ids=["fused", "as on a GPU"], autouse=True)
def _kernels(request, monkeypatch):
    monkeypatch.setattr(tables, "_fused", lambda weight: request.param)


def test_values_and_gradients_are_those_of_plain_indexing():
    rows = torch.tensor([0, 1, 2, 3, 1, 0])
    table = Table.random(4, 6, rows)
    weight = table.weight.detach().clone().requires_grad_()
    indexes, factors = torch.randint(6, (9, 3)), torch.randn(9, 3)

    found = table.dots(table.sums(indexes, factors) + table.take(indexes[:, 0]), indexes)
    vectors = weight[rows[indexes]]
    queries = (vectors * factors[:, :, None]).sum(1) + vectors[:, 0]
    expected = (vectors * queries[:, None]).sum(2)
    for products in (found, expected):
        products.relu().square().sum().backward()

    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(table.gradient, weight.grad)
    assert table.weight.grad is None


@pytest.mark.parametrize("unit", [True, False])
def test_adagrad_moves_only_the_rows_that_were_read(unit):
    table = Table(torch.randn(5, 4), unit=unit, rate_scale=0.5)
    expected, squares = table.values().clone(), torch.zeros(2, 1)
    for _ in range(3):
        slopes = torch.randn(2, 4)
        (table.take(torch.tensor([1, 3])) * slopes).sum().backward()
        table.update(0.2)
        read = expected[[1, 3]]
        slopes = slopes - unit * read * (slopes * read).sum(1, keepdim=True)
        squares += slopes.square().sum(1, keepdim=True)
        moved = read - 0.1 * slopes / squares.sqrt()
        expected[[1, 3]] = normalize(moved) if unit else moved
    torch.testing.assert_close(table.values(), expected)
    assert not table.gradient.any()
    assert not table.touched.any()


def test_the_dense_adagrad_has_a_step_size_per_value():
    table = Table.random(3, 4)
    optimiser, expected, squares = dense_optimiser(table, "adagrad", 0.2), table.values(), 0.1
    for _ in range(3):
        slopes, free = torch.randn(3, 4), expected.clone().requires_grad_()
        (normalize(free) * slopes).sum().backward()
        squares = squares + free.grad.square()
        expected = normalize(expected - 0.2 * free.grad / squares.sqrt())
        optimiser.zero_grad()
        (table.take(torch.arange(3)) * slopes).sum().backward()
        optimiser.step()
    torch.testing.assert_close(table.values(), expected)
