"""Each layer against its formula, written out node by node."""

import dgl
import pytest
import torch
from torch.nn.functional import leaky_relu, normalize

from ea_dgl.nn.attention import AttentivePooling, GraphAttention
from ea_dgl.nn.edges import Edges
from ea_dgl.nn.fusion import HybridFusion
from ea_dgl.nn.gates import Gate
from ea_dgl.nn.kernels import DglKernels, TorchKernels, kernels_for
from ea_dgl.nn.matching import CrossGraphMatching, NeighbourSampler, with_directions
from ea_dgl.nn.norm import unit

from ..train.by_hand import shaken

NODES, DIM = 6, 8
NEIGHBOURS = [[1, 2, 3], [0, 4], [0], [5, 0, 1, 2], [1], []]


@pytest.fixture
def x():
    torch.manual_seed(0)
    return torch.randn(NODES, DIM)


@pytest.fixture
def edges():
    pairs = [(source, target) for target, row in enumerate(NEIGHBOURS) for source in row]
    return Edges.of(*torch.tensor(pairs[::-1]).T, NODES, NODES)


def test_a_gpu_gets_torchs_kernels_unless_dgl_has_its_own():
    assert kernels_for(torch.device("cpu")) is DglKernels
    if not torch.cuda.is_available():
        assert kernels_for(torch.device("cuda:0")) is TorchKernels
    else:
        has_cuda = dgl._ffi.runtime_ctypes.DGLContext(2, 0).exist
        assert kernels_for(torch.device("cuda:0")) is (DglKernels if has_cuda else TorchKernels)


def test_unit(x):
    assert torch.autograd.gradcheck(unit, x.double().requires_grad_())
    torch.testing.assert_close(unit(x), normalize(x))
    zeros = torch.zeros(1, DIM, requires_grad=True)
    unit(zeros).sum().backward()
    assert zeros.grad.eq(1).all()


def test_edges_into_chosen_rows(edges):
    into, positions = edges.into(torch.tensor([3, 5, 1, 3]))
    found = [sorted(into.sources[into.targets == row].tolist()) for row in range(4)]
    assert found == [sorted(NEIGHBOURS[target]) for target in (3, 5, 1, 3)]
    assert edges.targets[positions].tolist() == [3] * 4 + [1] * 2 + [3] * 4


def test_gate(x):
    gate, first, second = shaken(Gate(DIM)), torch.randn_like(x), torch.randn_like(x)
    g = (x @ gate.weight + gate.bias).sigmoid()
    torch.testing.assert_close(gate(x, first, second), g * first + (1 - g) * second)


@pytest.mark.parametrize("own_transforms", [False, True])
@pytest.mark.parametrize("relational", [False, True])
def test_graph_attention(x, edges, own_transforms, relational):
    layer = shaken(GraphAttention(DIM, own_transforms=own_transforms))
    relations, ids = torch.randn(3, DIM), (edges.sources + edges.targets) % 3
    centre, other = layer.transforms if own_transforms else (layer.weight, layer.weight)

    def affinity(a, b):
        return leaky_relu(layer.attention.flatten() @ torch.cat([a @ centre, b @ other]), 0.2)

    found = layer(edges, x, x, (relations, ids) if relational else None)
    for i, row in enumerate(NEIGHBOURS[:-1]):
        logits = [
            affinity(x[i], x[j]) + relational * affinity(x[i], relations[(i + j) % 3]) for j in row
        ]
        expected = torch.stack(logits).softmax(0) @ (x[row] @ layer.weight)
        torch.testing.assert_close(found[i], expected)
    assert not found[-1].any()


def test_attentive_pooling(x, edges):
    layer = shaken(AttentivePooling(DIM))
    expected = [(x[row] @ layer.attention).softmax(0) @ x[row] for row in NEIGHBOURS]
    torch.testing.assert_close(layer(edges, x), torch.stack(expected))


def test_hybrid_fusion(x):
    layer, views = shaken(HybridFusion(DIM, 2)), normalize(x).view(3, 2, DIM)
    scaled = views * DIM**0.5
    mixed = layer.norm(scaled + layer.interaction(scaled, scaled, scaled)[0])
    for found, (e, r) in zip(layer(views), mixed, strict=True):
        weights = (torch.stack([e @ e + e @ r, r @ e + r @ r]) / DIM**0.5).softmax(0)
        torch.testing.assert_close(found, weights[0] * e + weights[1] * r)


def test_sampler_takes_the_likeliest_or_draws_by_probability(x, edges):
    sampler, h = NeighbourSampler(DIM), normalize(x)
    sampler.weight.data *= 0.2
    chances = [
        (10 * h[i] @ sampler.weight @ h[row].T).softmax(0) for i, row in enumerate(NEIGHBOURS)
    ]
    for found, row, chance in zip(
        sampler(edges, x, 2, draw=False), NEIGHBOURS, chances, strict=True
    ):
        assert found.tolist() == [*(row[at] for at in chance.argsort(descending=True)), -1, -1][:2]
    drawn = torch.cat([sampler(edges, x, 1, draw=True)[3] for _ in range(500)])
    torch.testing.assert_close(drawn.bincount()[NEIGHBOURS[3]] / 500, chances[3], atol=0.07, rtol=0)


def test_sampler_learns_from_links(x, edges):
    sampler = NeighbourSampler(DIM)
    assert sampler.loss(edges, x, torch.tensor([[3, 3]])) == 0
    sampler.loss(edges, x, torch.tensor([[0, 3]])).backward()
    assert sampler.weight.grad.any()


def test_cross_graph_matching(x):
    layer, h = shaken(CrossGraphMatching(DIM, 3, strength=0.3)), normalize(x)
    gate, projection = torch.cat(layer.weight.chunk(2, dim=1)).chunk(2, dim=1)

    def neighbourhood(ours, theirs):
        own, other = h[NEIGHBOURS[ours]], h[NEIGHBOURS[theirs]]
        z = torch.cat([own, 0.3 * (own - (10 * own @ other.T).softmax(1) @ other)], dim=1)
        return ((z @ gate).sigmoid() * (z @ projection)).sum(0)

    pairs = [(0, 3), (1, 2), (4, 5), (5, 5)]
    expected = [(neighbourhood(a, b) - neighbourhood(b, a)).abs().sum() for a, b in pairs]
    table = torch.tensor([[*row, -1, -1, -1, -1][:4] for row in NEIGHBOURS])
    found = layer(x, table, *torch.tensor(pairs).T)
    torch.testing.assert_close(found, torch.stack(expected) / DIM**0.5)


def test_a_neighbour_attends_to_none_of_the_opposite_direction(x):
    layer, table = shaken(CrossGraphMatching(DIM, 3, strength=1)), torch.full((NODES, 2), -1)
    table[0], table[1] = torch.tensor([2, 3]), torch.tensor([2, 3])

    def apart(*arcs):
        directed = with_directions(table, *torch.tensor(arcs).T)
        return layer(x, directed, torch.tensor([0]), torch.tensor([1])).item()

    # The same neighbours in the same directions, or in both, are no different.
    assert apart((0, 2), (3, 0), (1, 2), (3, 1)) == 0
    assert apart((0, 2), (0, 3), (1, 2), (2, 1), (1, 3)) == 0
    assert apart((0, 2), (0, 3), (1, 2), (3, 1)) > 0.01
