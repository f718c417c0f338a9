"""Negative samplers. Entities are in the joint numbering."""

import math

import torch
from torch import Tensor

from ea_dgl.scoring.distance import Distance
from ea_dgl.scoring.similarity import nearest

POOL = 32
"""How many of its near entities each entity keeps between refreshes."""
_ROWS_PER_SAMPLE = 256


def both_ways(links: Tensor) -> Tensor:
    return torch.cat([links, links.flip(1)])


def wrong_partners(candidates: Tensor, excluded: Tensor) -> Tensor:
    """Each row of `candidates`, shorter by the width of `excluded`: without the entities in that
    row of `excluded`, and without its last ones where those do not occur."""
    barred = (candidates[:, :, None] == excluded[:, None, :]).any(dim=2)
    order = barred.byte().argsort(dim=1, stable=True)
    return candidates.gather(1, order[:, : max(candidates.shape[1] - excluded.shape[1], 0)])


def hard_negatives(
    vectors: Tensor, links: Tensor, among: Tensor, count: int, distance: Distance
) -> Tensor:
    """For the first end of each link, the `count` nearest of `among` that are neither end."""
    found = nearest(vectors[links[:, 0]], vectors[among], count + 2, distance)
    return wrong_partners(among[found.partners], links)


def hard_negatives_of_both_ends(
    vectors: Tensor, links: Tensor, among: tuple[Tensor, Tensor], count: int, distance: Distance
) -> list[Tensor]:
    """Those of each link's left end and those of its right end, from the other side of `among`."""
    searches = (links, among[1]), (links.flip(1), among[0])
    return [hard_negatives(vectors.detach(), *search, count, distance) for search in searches]


def near_pools(queries: Tensor, keys: Tensor, share: float) -> Tensor:
    """For each query, `POOL` keys drawn from the `share` that is nearest to it by the cosine.

    They are the nearest of a random sample, so the cost grows with the entities, not their square.
    """
    device = queries.device
    pools = torch.empty(len(queries), POOL, dtype=torch.long, device=device)
    for rows in torch.randperm(len(queries), device=device).split(_ROWS_PER_SAMPLE):
        sample = torch.randint(len(keys), (math.ceil(POOL / share),), device=device)
        pools[rows] = sample[nearest(queries[rows], keys[sample], POOL, "cosine").partners]
    return pools


def draw_columns(table: Tensor, count: int) -> Tensor:
    """`count` entries of each row, drawn evenly and without replacement."""
    order = torch.rand(table.shape).argsort(dim=1)[:, :count]
    return table.gather(1, order.to(table.device))
