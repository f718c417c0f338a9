"""The entity table of a model without names, where only the seeds carry information at first."""

import math

import torch
from torch import Tensor

from ea_dgl.nn.norm import unit

_OTHERS_LENGTH = 0.1


def initial_vectors(
    seeds: Tensor, entity_count: int, dim: int, *, shared: bool, variance: float = 1
) -> Tensor:
    """Random vectors. If `shared`, both ends of each seed have one of unit length, and the rest
    short ones. If not, all are independent, with `variance` over the number of entities, and
    training needs many steps just to remove the random noise.
    """
    if not shared:
        return torch.randn(entity_count, dim) * math.sqrt(variance / entity_count)
    vectors = unit(torch.randn(entity_count, dim)).numpy()
    left, right = seeds.cpu().numpy().T
    start = _OTHERS_LENGTH * vectors
    start[left] = start[right] = vectors[left]
    return torch.from_numpy(start)


def drop_seeds(vectors: Tensor, seeds: Tensor, share: float) -> Tensor:
    """With zeros at both ends of a random `share` of the seeds. Those must then be matched as all
    other entities are, by their neighbours."""
    if not share:
        return vectors
    dropped = seeds[torch.rand(len(seeds)) < share]
    return vectors.index_fill(0, dropped.flatten(), 0)
