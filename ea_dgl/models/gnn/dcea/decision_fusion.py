"""A weighted sum of several similarities, with the weights chosen on validation links."""

from collections.abc import Sequence
from itertools import product

import torch
from torch import Tensor

from ea_dgl.scoring.similarity import nearest
from ea_dgl.train.joint import JointGraph
from ea_dgl.train.model import Task
from ea_dgl.train.samplers import wrong_partners

_GRID = (0.1, 0.3, 0.5, 0.7, 0.9)
_NEGATIVES = 50


def fuse(views: Sequence[Tensor], weights: Tensor) -> Tensor:
    """Vectors whose dot product is the weighted sum of the views' dot products."""
    return torch.cat([view * w.sqrt() for view, w in zip(views, weights, strict=True)], dim=1)


def tune_weights(views: Sequence[Tensor], weights: Tensor, task: Task) -> Tensor:
    """The weights on a grid, scaled to sum to one, with the best mean reciprocal rank. Each link
    is ranked against its nearest negatives under the given `weights`, which stay unless beaten."""
    if not len(task.validation):
        return weights
    graph = JointGraph(task.graphs, task.device)
    links, vectors = graph.links(task.validation), fuse(views, weights)
    among = torch.tensor(task.unseeded()[1] + graph.left_count, device=task.device)
    found = nearest(vectors[links[:, 0]], vectors[among], _NEGATIVES + 1, "cosine")
    candidates = torch.cat(
        [links[:, 1:], wrong_partners(among[found.partners], links[:, 1:])], dim=1
    )
    cosines = torch.stack([view[candidates] @ view[links[:, 0], :, None] for view in views], dim=3)
    grid = torch.cat([weights[None], weights.new_tensor(list(product(_GRID, repeat=len(views))))])
    grid /= grid.sum(dim=1, keepdim=True)

    def mean_reciprocal_rank(choice: Tensor) -> float:
        scores = cosines[:, :, 0] @ choice
        return float((1 / (scores >= scores[:, :1]).sum(dim=1)).mean())

    best: Tensor = max(grid, key=mean_reciprocal_rank)
    return best
