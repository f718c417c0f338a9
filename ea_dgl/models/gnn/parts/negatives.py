"""Training examples: rows of an entity, its partner and its negatives, in the joint numbering."""

import torch
from torch import Tensor

from ea_dgl.nn.distances import row_distances
from ea_dgl.scoring.distance import Distance
from ea_dgl.train.losses import margin_loss
from ea_dgl.train.samplers import both_ways, hard_negatives_of_both_ends, near_pools, wrong_partners


def with_random_negatives(links: Tensor, entity_count: int, negatives: int) -> Tensor:
    """For each end of each link, negatives drawn evenly from both graphs."""
    drawn = torch.randint(entity_count, (2 * len(links), negatives)).to(links.device)
    return torch.cat([both_ways(links), drawn], dim=1)


def with_hard_negatives(
    vectors: Tensor, links: Tensor, among: tuple[Tensor, Tensor], negatives: int, distance: Distance
) -> Tensor:
    """For each end of each link, the nearest of the other side's entities in `among`."""
    found = hard_negatives_of_both_ends(vectors, links, among, negatives, distance)
    width = min(side.shape[1] for side in found)
    return torch.cat([both_ways(links), torch.cat([side[:, :width] for side in found])], dim=1)


def with_truncated_negatives(
    vectors: Tensor, links: Tensor, among: tuple[Tensor, Tensor], share: float
) -> Tensor:
    """For each end of each link, a draw from the nearest `share` of the other side's `among`."""
    vectors = vectors.detach()
    pools = [
        others[near_pools(vectors[ends], vectors[others], share)]
        for ends, others in zip(links.T, among[::-1], strict=True)
    ]
    links = both_ways(links)
    return torch.cat([links, wrong_partners(torch.cat(pools), links[:, 1:])], dim=1)


def ranking_loss(vectors: Tensor, examples: Tensor, margin: float, distance: Distance) -> Tensor:
    """The margin loss, under the Manhattan or else the Euclidean distance."""
    squared = distance != "manhattan"
    gaps = row_distances(vectors, examples[:, 0], examples[:, 1:], squared=squared)
    gaps = gaps.clamp(min=1e-12).sqrt() if squared else gaps
    return margin_loss(-gaps[:, 0], -gaps[:, 1:], margin)
