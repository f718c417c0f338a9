"""Distances from rows of a table to chosen other rows, without a copy of any row."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.compiled import compiled
from ea_dgl.nn.tensors import to_array


def row_distances(
    vectors: Tensor, anchors: Tensor, others: Tensor, *, squared: bool = False
) -> Tensor:
    """From vectors[anchors[i]] to each vectors[others[i, j]]: the Manhattan distance, or the
    `squared` Euclidean one. Shapes: (rows, dim), (n,) and (n, m) give (n, m). With anchors of
    shape (n, terms), each is the sum of its rows, as a head and a relation are in a translation."""
    anchors = anchors[:, None] if anchors.dim() == 1 else anchors
    if not vectors.is_cpu:
        gaps = vectors[anchors].sum(1, keepdim=True) - vectors[others]
        return (gaps.square() if squared else gaps.abs()).sum(-1)
    distances: Tensor = _RowDistances.apply(vectors, anchors, others, squared)
    return distances


class _RowDistances(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, vectors: Tensor, anchors: Tensor, others: Tensor, squared: bool
    ) -> Tensor:
        ctx.save_for_backward(vectors, anchors, others)
        ctx.squared = squared
        return torch.from_numpy(
            _measure(to_array(vectors), to_array(anchors), to_array(others), squared)
        )

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        vectors, anchors, others = map(to_array, ctx.saved_tensors)
        total = gradient.new_zeros(vectors.shape)
        _add_gradient(vectors, anchors, others, to_array(gradient), total.numpy(), ctx.squared)
        return total, None, None, None


@compiled(fastmath=True)
def _sum_rows(vectors: Floats, rows: Ints, total: Floats) -> None:
    total[:] = 0
    for row in rows:
        for axis in range(len(total)):
            total[axis] += vectors[row, axis]


@compiled(fastmath=True)
def _measure(vectors: Floats, anchors: Ints, others: Ints, squared: bool) -> Floats:
    distances = np.empty(others.shape, vectors.dtype)
    anchor = np.empty(vectors.shape[1], vectors.dtype)
    for row in range(len(anchors)):
        _sum_rows(vectors, anchors[row], anchor)
        for column in range(others.shape[1]):
            other, total = vectors[others[row, column]], np.float32(0)
            for axis in range(len(anchor)):
                gap = anchor[axis] - other[axis]
                total += gap * gap if squared else abs(gap)
            distances[row, column] = total
    return distances


@compiled(fastmath=True)
def _add_gradient(
    vectors: Floats, anchors: Ints, others: Ints, gradient: Floats, total: Floats, squared: bool
) -> None:
    anchor, at_anchor = np.empty_like(total[0]), np.empty_like(total[0])
    for row in range(len(anchors)):
        _sum_rows(vectors, anchors[row], anchor)
        at_anchor[:] = 0
        for column in range(others.shape[1]):
            scale = gradient[row, column]
            # Under a margin loss, most negatives are far enough already.
            if scale == 0:
                continue
            other, at_other = vectors[others[row, column]], total[others[row, column]]
            for axis in range(len(anchor)):
                gap = anchor[axis] - other[axis]
                slope = gap + gap if squared else np.float32(gap > 0) - np.float32(gap < 0)
                at_anchor[axis] += scale * slope
                at_other[axis] -= scale * slope
        for term in anchors[row]:
            for axis in range(len(anchor)):
                total[term, axis] += at_anchor[axis]
