"""Losses, negatives, joins, paths and walks, on hand-worked cases."""

import math

import numpy as np
import pytest
import torch

from ea_dgl.models.openea.parts.joins import Transformation, shared_rows, swapped
from ea_dgl.models.openea.parts.losses import triple_loss
from ea_dgl.models.openea.parts.negatives import KnownTriples, uniform_negatives
from ea_dgl.models.openea.parts.part import Epoch
from ea_dgl.models.openea.parts.paths import spanned_paths
from ea_dgl.models.openea.parts.settings import Composition
from ea_dgl.models.openea.parts.table import Table
from ea_dgl.models.openea.parts.walks import biased_walks
from ea_dgl.train.joint import JointGraph
from ea_dgl.train.samplers import near_pools


def softplus(value):
    return math.log1p(math.exp(4 * value)) / 4


@pytest.fixture
def epoch(twins):
    graph = JointGraph(twins.graphs)
    triples = torch.tensor(graph.triples)
    return Epoch(0, 1, graph, Table.random(80, 4), triples, graph.links(twins.seeds))


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        ("margin", (2 + 0.5 - 1) / 3),
        ("limit", (0.5 - 0.1) + 0.2 * (2 - 1)),
        ("logistic", softplus(0.5 - 2) + 0.2 * (softplus(2 - 1) + softplus(2 - 3))),
    ],
)
def test_losses_of_a_triple_with_a_near_a_far_and_an_absent_negative(loss, expected):
    settings = Composition(loss=loss, margin=2, positive_limit=0.1, balance=0.2)
    found = triple_loss(torch.tensor([-0.5]), torch.tensor([[-1, -3, -math.inf]]), settings)
    assert found.item() == pytest.approx(expected)


def test_uniform_negatives_cover_the_answers_own_graph(epoch):
    left, right = uniform_negatives(epoch.graph, torch.tensor([39, 40]), 2000)
    assert left.unique().tolist() == list(range(40))
    assert right.unique().tolist() == list(range(40, 80))


def test_truncated_negatives_come_from_the_nearest_share():
    vectors = torch.nn.functional.normalize(torch.randn(1000, 8))
    places = (-vectors @ vectors.T).argsort(dim=1).argsort(dim=1)
    drawn = places.gather(1, near_pools(vectors, vectors, 0.1)).float()
    assert drawn.mean().item() == pytest.approx(50, abs=8)
    assert drawn.quantile(0.99) < 140


def test_true_triples_are_known_and_few_others(epoch):
    known = KnownTriples(epoch.triples)
    heads, relations, tails = epoch.triples.T
    forwards = torch.zeros_like(heads, dtype=torch.bool)
    assert known.holds(heads, relations, forwards, tails[:, None]).all()
    assert known.holds(tails, relations, ~forwards, heads[:, None]).all()
    false = tails[:, None] + torch.arange(100, 150)
    assert known.holds(heads, relations, forwards, false).float().mean() < 0.04


def test_sharing_gives_one_row_to_all_that_links_join():
    rows = shared_rows(torch.tensor([[0, 4], [1, 4], [2, 5]]), 7).tolist()
    assert rows[0] == rows[1] == rows[4]
    assert rows[2] == rows[5]
    assert len(set(rows)) == 4


def test_swapping_puts_each_partner_in_each_place():
    made = swapped(torch.tensor([[0, 7, 1], [1, 7, 2], [4, 8, 3]]), torch.tensor([[1, 4]]), 5)
    assert sorted(made.tolist()) == [[0, 7, 4], [1, 8, 3], [4, 7, 2]]


def test_swapping_prefers_none_of_several_partners():
    triple, links = torch.tensor([[3, 0, 4]]), torch.tensor([[0, 3], [1, 3]])
    assert {swapped(triple, links, 5)[0, 0].item() for _ in range(30)} == {0, 1}


@pytest.mark.parametrize("cycle_weight", [0, 0.5])
def test_transformation_follows_its_formula(epoch, cycle_weight):
    settings = Composition(join="transformation", dimensions=4, cycle_weight=cycle_weight)
    part, vectors = Transformation(settings), epoch.entities.values()
    for matrix in part.parameters():
        matrix.data.normal_()
    left, right = vectors[:40], vectors[40:]
    gaps = [(5, left[:10] @ part.there - right[:10])]
    if cycle_weight:
        gaps += [
            (5, right[:10] @ part.back - left[:10]),
            (0.5, left @ part.there @ part.back - left),
            (0.5, right @ part.back @ part.there - right),
        ]
    else:
        gaps += [(5, part.there @ part.there.T - torch.eye(4))]
    (found,) = part.losses(epoch)
    torch.testing.assert_close(found, sum(weight * gap.square().sum() for weight, gap in gaps))


def test_a_paths_reliability_is_the_share_that_reaches_its_end():
    # 0 has two tails under relation 0. Both lead on to 3, and the second to 4 as well.
    triples = np.array(
        [[0, 0, 1], [0, 0, 2], [1, 1, 3], [2, 1, 3], [2, 1, 4], [0, 2, 3], [0, 3, 4]]
    )
    paths, reliability = spanned_paths(triples)
    assert paths.tolist() == [[0, 1, 2], [0, 1, 3]]
    assert reliability.tolist() == [1 / 2 + 1 / 4, 1 / 4]


def test_walks_follow_triples_either_way(epoch):
    entities, relations = biased_walks(epoch, 200, Composition())
    true = {(h, r, t) for h, r, t in epoch.triples.tolist()}
    true |= {(t, r + 8, h) for h, r, t in true}
    steps = torch.stack([entities[:, :-1], relations, entities[:, 1:]], dim=2)
    assert steps.shape == (200, 7, 3)
    assert set(map(tuple, steps.flatten(0, 1).tolist())) <= true


def test_the_biases_lead_away_and_across(epoch):
    def shares(**biases):
        entities, _ = biased_walks(epoch, 700, Composition(**biases))
        returns = (entities[:, 2:] == entities[:, :-2]).float().mean()
        return returns, torch.isin(entities, epoch.links).float().mean()

    returns, crossings = shares(depth_bias=0.5, crossing_bias=0.5)
    assert shares(depth_bias=0.9, crossing_bias=0.5)[0] < returns / 2
    assert shares(depth_bias=0.5, crossing_bias=0.9)[1] > 1.5 * crossings
