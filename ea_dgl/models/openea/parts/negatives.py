"""Negative sampling: entities that replace a triple's head or tail, from the same graph."""

import torch
from torch import Tensor, nn

from ea_dgl.models.openea.parts.part import Epoch
from ea_dgl.models.openea.parts.settings import Composition
from ea_dgl.train.joint import JointGraph
from ea_dgl.train.samplers import POOL, near_pools


def uniform_negatives(graph: JointGraph, answers: Tensor, count: int) -> Tensor:
    on_right = (answers >= graph.left_count)[:, None]
    sizes = torch.where(on_right, graph.entity_count - graph.left_count, graph.left_count)
    draws = torch.rand(len(answers), count, dtype=torch.float64, device=answers.device)
    return (draws * sizes).long() + on_right * graph.left_count


class Negatives(nn.Module):
    pools: Tensor

    def __init__(self, settings: Composition) -> None:
        super().__init__()
        self.settings = settings
        self.register_buffer("pools", torch.zeros(0, POOL, dtype=torch.int32))

    def refresh(self, epoch: Epoch) -> None:
        settings = self.settings
        due = epoch.number and epoch.number % settings.refresh_every == 0
        if due and settings.sampling == "truncated":
            sides = epoch.graph.split(epoch.entities.values())
            left, right = (near_pools(side, side, settings.nearest_share) for side in sides)
            self.pools = torch.cat([left, right + len(left)]).int()

    def draw(self, graph: JointGraph, answers: Tensor) -> Tensor:
        """Shape (answers, negatives). They are uniform until the first refresh."""
        count = self.settings.negatives
        if not len(self.pools):
            return uniform_negatives(graph, answers, count)
        # A pool is sorted by distance: a random start and even strides draw evenly from all of it.
        strides = torch.arange(count, device=answers.device) * POOL // max(count, 1)
        columns = (torch.randint_like(answers, POOL)[:, None] + strides) % POOL
        return self.pools.index_select(0, answers).gather(1, columns).long()


class KnownTriples:
    """Tells true triples from negatives by a hash, which also bars up to 3% of the false ones."""

    def __init__(self, triples: Tensor) -> None:
        size = 1 << (64 * len(triples)).bit_length()
        self.slots = torch.zeros(size, dtype=torch.bool, device=triples.device)
        heads, relations, tails = triples.T
        self.slots[self._slot(heads, relations, 0, tails[:, None])] = True
        self.slots[self._slot(tails, relations, 1, heads[:, None])] = True

    def holds(
        self, anchors: Tensor, relations: Tensor, backwards: Tensor, answers: Tensor
    ) -> Tensor:
        return self.slots.take(self._slot(anchors, relations, backwards, answers))

    def _slot(
        self, anchors: Tensor, relations: Tensor, backwards: Tensor | int, answers: Tensor
    ) -> Tensor:
        start = anchors * 2654435761 + (2 * relations + backwards) * 2246822519
        return ((start ^ (start >> 15))[:, None] + answers) & (len(self.slots) - 1)
