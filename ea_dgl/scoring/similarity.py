"""Similarities between embeddings, in blocks of a bounded size, on any device.

For the cosine, the vectors must have unit length already.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.nn.tensors import to_array
from ea_dgl.scoring.distance import Distance
from ea_dgl.scoring.pairs import ScoredPairs

BLOCK = 4000
"""A block has at most this many rows and columns."""
_ROUNDING = 2e-6
type Blocks = Callable[[slice, slice], Tensor]
"""Gives the scores of these rows against these columns."""


def paired_similarity(first: Tensor, second: Tensor, distance: Distance) -> Tensor:
    """Vector by vector, along the last axis."""
    if distance == "cosine":
        return (first * second).sum(-1)
    if distance == "manhattan":
        return -(first - second).abs().sum(-1)
    lengths: Tensor = torch.linalg.vector_norm(first - second, dim=-1)
    return -lengths


@dataclass(frozen=True)
class Nearest:
    """The best partners of each entity, best first. Both have shape (entities, k)."""

    scores: Tensor
    partners: Tensor

    def pairs_with(self, reverse: "Nearest") -> ScoredPairs:
        """Those of the left entities and, from `reverse`, those of the right ones."""
        left, right, score = self._columns()
        other_right, other_left, other_score = reverse._columns()
        return ScoredPairs.collect(
            np.concatenate([left, other_left]),
            np.concatenate([right, other_right]),
            np.concatenate([score, other_score]),
        )

    def _columns(self) -> tuple[Ints, Ints, Ints]:
        owners = np.repeat(np.arange(len(self.partners)), self.partners.shape[1])
        return owners, to_array(self.partners).ravel(), to_array(self.scores).ravel()


def scored_one_by_one(
    found: tuple[Nearest, Nearest], left: Ints, right: Ints, score: Callable[[Ints, Ints], Floats]
) -> ScoredPairs:
    """The pairs that a search of `left` against `right` found in either direction.

    They are scored again: in a block, rounding depends on position and breaks ties.
    """
    pairs = found[0].pairs_with(found[1])
    ends = left[pairs.left], right[pairs.right]
    return ScoredPairs.collect(*ends, score(*ends))


def nearest(queries: Tensor, keys: Tensor, k: int, distance: Distance) -> Nearest:
    """The `k` best keys of each query, or all the keys if they are fewer."""
    return _search(queries, keys, k, 0, distance)[0]


def nearest_both_ways(
    left: Tensor, right: Tensor, k: int, distance: Distance
) -> tuple[Nearest, Nearest]:
    """`nearest` from left to right and from right to left, at the cost of one."""
    return _search(left, right, k, k, distance)


@torch.no_grad()
def partner_places(
    queries: Tensor, partners: Tensor, keys: Tensor, distance: Distance
) -> tuple[Tensor, Tensor]:
    """The first and last place, from 1, that partners[i] shares among the keys for queries[i]."""
    own = paired_similarity(queries, partners, distance)[:, None]
    # A block is summed in another order than a pair, so equal vectors differ by rounding.
    slack = _ROUNDING * (1 + own.abs())
    if distance == "euclidean":
        own = -own.square()
        slack = 2 * _ROUNDING * (own.abs() + queries.square().sum(1, keepdim=True))
    return places_in_blocks(_blocks_of(queries, keys, distance), own, slack, len(keys))


def places_in_blocks(
    blocks: Blocks, own: Tensor, slack: Tensor, column_count: int
) -> tuple[Tensor, Tensor]:
    """The first and last place of each score of `own` (rows, 1) in its row, within `slack`."""
    better, level = torch.zeros(2, len(own), dtype=torch.long, device=own.device)
    for rows in _slices(len(own)):
        for columns in _slices(column_count):
            block = blocks(rows, columns)
            better[rows] += (block > (own + slack)[rows]).sum(1, dtype=torch.int32)
            level[rows] += (block >= (own - slack)[rows]).sum(1, dtype=torch.int32)
    return better + 1, torch.maximum(better + 1, level)


def search_blocks(
    blocks: Blocks, left: Tensor, right: Tensor, k: int, reverse_k: int
) -> tuple[Nearest, Nearest]:
    """Each row's `k` best columns, and each column's `reverse_k` best rows. `left` and `right`
    give only the numbers of rows and columns, and the scores' type and device."""
    forward = _blank(left, min(k, len(right)))
    reverse = _blank(right, min(reverse_k, len(left)))
    for rows in _slices(len(left)):
        for columns in _slices(len(right)):
            block = blocks(rows, columns)
            _keep_best(forward, rows, block, columns.start)
            if reverse_k:
                _keep_best(reverse, columns, block.T, rows.start)
    return forward, reverse


@torch.no_grad()
def _search(
    left: Tensor, right: Tensor, k: int, reverse_k: int, distance: Distance
) -> tuple[Nearest, Nearest]:
    forward, reverse = search_blocks(_blocks_of(left, right, distance), left, right, k, reverse_k)
    if distance == "euclidean":
        for found in (forward, reverse):
            found.scores.neg_().clamp_(min=0).sqrt_().neg_()
    return forward, reverse


def _slices(count: int) -> list[slice]:
    return [slice(start, start + BLOCK) for start in range(0, count, BLOCK)]


def _blocks_of(left: Tensor, right: Tensor, distance: Distance) -> Blocks:
    return lambda rows, columns: _block(left[rows], right[columns], distance)


def _block(first: Tensor, second: Tensor, distance: Distance) -> Tensor:
    """Euclidean distances come squared, which keeps their order."""
    if distance == "cosine":
        return first @ second.T
    if distance == "euclidean":
        block = torch.addmm(second.square().sum(1), first, second.T, beta=-1, alpha=2)
        return block.sub_(first.square().sum(1, keepdim=True))
    if not first.is_cpu:
        return torch.cdist(first, second, p=1).neg_()
    from ea_dgl.scoring.manhattan import manhattan_distances

    distances = manhattan_distances(to_array(first), to_array(second), torch.get_num_threads())
    return torch.from_numpy(distances).neg_()


def _blank(vectors: Tensor, k: int) -> Nearest:
    scores = vectors.new_full((len(vectors), k), -torch.inf)
    return Nearest(scores, torch.zeros_like(scores, dtype=torch.long))


def _keep_best(found: Nearest, owners: slice, block: Tensor, first_partner: int) -> None:
    k = found.scores.shape[1]
    scores, partners = block.topk(min(k, block.shape[1]), dim=1, sorted=False)
    found.scores[owners], kept = torch.cat([found.scores[owners], scores], dim=1).topk(k, dim=1)
    partners = torch.cat([found.partners[owners], partners + first_partner], dim=1)
    found.partners[owners] = partners.gather(1, kept)
