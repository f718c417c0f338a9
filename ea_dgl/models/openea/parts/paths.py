"""Relation paths, as in PTransE: two relations in a row add up to the one that spans them."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.sorted_keys import equal_keys
from ea_dgl.models.openea.parts.part import Epoch, Part
from ea_dgl.models.openea.parts.settings import Composition
from ea_dgl.models.openea.parts.table import Table
from ea_dgl.scoring.pairs import pair_keys
from ea_dgl.train.joint import JointGraph
from ea_dgl.train.losses import margin_loss

_WIDEST_MIDDLE = 100
_TRIPLES_AT_ONCE = 50_000


def spanned_paths(triples: Ints) -> tuple[Ints, Floats]:
    """Rows of a first relation, a second and one that spans both, with their summed reliability.

    A path's reliability is the share of a unit that reaches its end, when each entity divides what
    it gets evenly among its tails under the next relation. Paths through an entity with more than
    `_WIDEST_MIDDLE` triples of its own are left out, which bounds the work.
    """
    heads, relations, tails = triples.astype(np.int64).T
    _, group, fan = np.unique(pair_keys(heads, relations), return_inverse=True, return_counts=True)
    by_head = np.argsort(heads, kind="stable")
    narrow = by_head[np.bincount(heads)[heads[by_head]] <= _WIDEST_MIDDLE]
    by_ends = np.lexsort((tails, heads))
    middles, spans = heads[narrow], pair_keys(heads, tails)[by_ends]
    paths, shares = [np.zeros((0, 3), np.int64)], [np.zeros(0)]
    for start in range(0, len(triples), _TRIPLES_AT_ONCE):
        first, second = equal_keys(middles, tails[start : start + _TRIPLES_AT_ONCE])
        first, second = first + start, narrow[second]
        path, direct = equal_keys(spans, pair_keys(heads[first], tails[second]))
        first, second = first[path], second[path]
        paths.append(relations[np.stack([first, second, by_ends[direct]], axis=1)])
        shares.append(1 / (fan[group[first]] * fan[group[second]]))
    distinct, path_number = np.unique(np.concatenate(paths), axis=0, return_inverse=True)
    return distinct, np.bincount(path_number.ravel(), np.concatenate(shares)).astype(np.float64)


class ComposedPaths(Part):
    """A margin loss on |r1 + r2 - r|^2. Paths are drawn by their reliability."""

    paths: Tensor
    reliability: Tensor

    def __init__(self, graph: JointGraph, relations: Table, settings: Composition) -> None:
        super().__init__()
        # A method, not the table: its owner is the embedding, and a checkpoint must hold it once.
        self.take, self.settings = relations.take, settings
        paths, reliability = spanned_paths(graph.triples)
        self.count = min(int(np.ceil(reliability.sum())), len(graph.triples))
        self.register_buffer("paths", torch.as_tensor(paths), persistent=False)
        self.register_buffer("reliability", torch.as_tensor(reliability), persistent=False)

    def losses(self, epoch: Epoch) -> Iterator[Tensor]:
        drawn = self.paths
        if self.count:
            drawn = drawn[self.reliability.multinomial(self.count, replacement=True)]
        for batch in epoch.batches(drawn):
            wrong = torch.randint_like(batch[:, :1], max(epoch.graph.relation_count, 1))
            first, second, *direct = self.take(torch.cat([batch, wrong], dim=1).T)
            true, false = (-(first + second - each).square().sum(1) for each in direct)
            loss = len(batch) * margin_loss(true, false[:, None], self.settings.margin)
            yield self.settings.path_weight * loss
