"""Each embedding against its paper's formula, one triple at a time."""

import pytest
import torch
from torch.nn.functional import conv2d, normalize

from ea_dgl.models.openea.parts.embeddings import EMBEDDINGS, TripleQueries
from ea_dgl.models.openea.parts.table import Table

DIM, RELATIONS = 6, 3


def distance(gap):
    return -gap.abs().square().sum()


def transe(model, vectors, h, r, t):
    return distance(vectors[h] + model.relations.weight[r] - vectors[t])


def transh(model, vectors, h, r, t):
    normal = model.normals.weight[r]
    plane = torch.eye(DIM) - normal.outer(normal)
    return distance(plane @ vectors[h] + plane @ model.relations.weight[r] - plane @ vectors[t])


def transr(model, vectors, h, r, t):
    head, tail = normalize(vectors[[h, t]] @ model.matrices.weight[r].view(DIM, DIM))
    return distance(head + model.relations.weight[r] - tail)


def transd(model, vectors, h, r, t):
    head, tail = (
        (model.relation_axes.weight[r].outer(model.entity_axes.weight[e]) + torch.eye(DIM))
        @ vectors[e]
        for e in (h, t)
    )
    return distance(head + model.relations.weight[r] - tail)


def hole(model, vectors, h, r, t):
    correlation = torch.stack([vectors[h] @ vectors[t].roll(-shift) for shift in range(DIM)])
    return 2 * model.relations.weight[r] @ correlation - 2


def simple(model, vectors, h, r, t):
    (h_head, h_tail), (t_head, t_tail) = vectors[h].chunk(2), vectors[t].chunk(2)
    forward, inverse = model.relations.weight[r].chunk(2)
    return 2 * DIM**0.5 * (h_head * forward * t_tail + t_head * inverse * h_tail).sum() - 2


def rotate(model, vectors, h, r, t):
    head, tail = (torch.view_as_complex(vectors[e].view(-1, 2)) for e in (h, t))
    return distance(head * torch.exp(1j * model.relations.weight[r]) - tail)


def proje(model, vectors, h, r, t):
    mixed = model.diagonals[0] * vectors[h] + model.diagonals[1] * model.relations.weight[r]
    return 2 * normalize((mixed + model.bias).tanh(), dim=0) @ vectors[t] - 2


def conve(model, vectors, h, r, t):
    image = torch.cat([vectors[h].view(3, 2), model.relations.weight[r].view(3, 2)])
    found = conv2d(image[None], model.convolution.weight, padding=1).relu()
    return 2 * normalize(model.projection.weight @ found.flatten(), dim=0) @ vectors[t] - 2


@pytest.mark.parametrize("name", EMBEDDINGS)
@torch.no_grad()
def test_scores_follow_the_formula_in_both_directions(name):
    model, entities = EMBEDDINGS[name](8, RELATIONS, DIM), Table.random(8, DIM)
    if name == "transr":
        model.matrices.weight.normal_()
    # More questions per relation than TransR takes in a group.
    count = 120
    anchors, relations = torch.randint(8, (count,)), torch.randint(RELATIONS, (count,))
    batch = TripleQueries(anchors, relations, torch.rand(count) < 0.5, torch.randint(8, (count, 2)))
    scores = model(entities, batch)
    for at in range(0, count, 5):
        h, r, t = int(anchors[at]), int(relations[at]), int(batch.candidates[at, 1])
        if batch.backwards[at]:
            h, r, t = (h, r + RELATIONS, t) if name in ("proje", "conve") else (t, r, h)
        expected = globals()[name](model, entities.weight, h, r, t)
        torch.testing.assert_close(scores[at, 1], expected, atol=1e-4, rtol=1e-4)
