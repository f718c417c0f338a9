"""The four ways in which links join two graphs: two are losses, and two change what is learnt."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from torch import Tensor, nn

from ea_dgl.models.openea.parts.part import Epoch, Part, shuffled, squared_gap
from ea_dgl.models.openea.parts.settings import Composition
from ea_dgl.nn.norm import unit
from ea_dgl.train.samplers import both_ways


def shared_rows(links: Tensor, entity_count: int) -> Tensor:
    """Parameter sharing: each entity's row in the table, which is one for all that links join."""
    ends = links.cpu().numpy().T
    joined = sparse.coo_matrix((np.ones(len(links)), tuple(ends)), (entity_count, entity_count))
    return torch.as_tensor(connected_components(joined, directed=False)[1]).long()


def partners(links: Tensor, count: int) -> Tensor:
    """Each one's partner, or -1. Of several partners, one is drawn at random."""
    ends = shuffled(both_ways(links))
    places = torch.arange(len(ends), device=links.device)
    chosen = links.new_full((count,), -1).scatter_reduce(0, ends[:, 0], places, "amax")
    return torch.cat([ends[:, 1], links.new_full((1,), -1)])[chosen]


def swapped(rows: Tensor, links: Tensor, count: int, columns: tuple[int, ...] = (0, 2)) -> Tensor:
    """Parameter swapping: for each of these columns, the rows that have a linked index there, with
    its partner in its place."""
    partner, made = partners(links, count), []
    for column in columns:
        others = partner[rows[:, column]]
        linked = (others >= 0).nonzero()[:, 0]
        made.append(rows.index_select(0, linked))
        made[-1][:, column] = others[linked]
    return torch.cat(made)


class Calibration(Part):
    """|left - right|^2 for each link."""

    def __init__(self, settings: Composition) -> None:
        super().__init__()
        self.weight = settings.join_weight

    def losses(self, epoch: Epoch) -> Iterator[Tensor]:
        for links in epoch.batches(epoch.links):
            yield self.weight * squared_gap(*epoch.entities.take(links.T))


class Transformation(Part):
    """|left M - right|^2 for each link, with M held near an orthogonal matrix.

    With a cycle weight, a second matrix N leads back in place of that constraint, and every entity
    of either graph, linked or not, should return to itself through M N or N M.
    """

    def __init__(self, settings: Composition) -> None:
        super().__init__()
        self.settings = settings
        self.there = nn.Parameter(torch.eye(settings.dimensions))
        if settings.cycle_weight:
            self.back = nn.Parameter(torch.eye(settings.dimensions))

    def in_right_space(self, left: Tensor) -> Tensor:
        return unit(left @ self.there)

    def losses(self, epoch: Epoch) -> Iterator[Tensor]:
        identity = torch.eye(len(self.there), device=self.there.device)
        for links, entities in zip(epoch.batches(epoch.links), epoch.entity_batches(), strict=True):
            left, right = epoch.entities.take(links.T)
            loss = squared_gap(left @ self.there, right)
            if self.settings.cycle_weight:
                loss = loss + squared_gap(right @ self.back, left)
                yield self.settings.join_weight * loss + self._cycles(epoch, entities)
            else:
                loss = loss + squared_gap(self.there @ self.there.T, identity)
                yield self.settings.join_weight * loss

    def _cycles(self, epoch: Epoch, entities: Tensor) -> Tensor:
        on_left = entities < epoch.graph.left_count
        left, right = (epoch.entities.take(entities[side]) for side in (on_left, ~on_left))
        from_left = squared_gap(left @ (self.there @ self.back), left)
        from_right = squared_gap(right @ (self.back @ self.there), right)
        return self.settings.cycle_weight * (from_left + from_right)
