"""The two back ends of message passing: DGL's kernels, and torch's for a GPU that DGL cannot use.

Features have shape (nodes, dim), and there is at least one edge.
"""

from functools import cache

import dgl
import torch
from torch import Tensor

from ea_dgl.nn.edges import Edges

_STRIP_WIDTH = 32
_MOST_EDGES_IN_STRIPS = 2**21
_GATHERED_VALUES = 2**24


class DglKernels:
    @staticmethod
    def sum(edges: Edges, features: Tensor, weights: Tensor | None) -> Tensor:
        summed: Tensor
        if weights is None:
            summed = dgl.ops.copy_u_sum(edges.graph, features.contiguous())
            return summed
        column = edges.sort(weights)[:, None].contiguous()
        wide = features.shape[1] >= 3 * _STRIP_WIDTH
        if not (wide and features.is_cpu and len(edges) <= _MOST_EDGES_IN_STRIPS):
            summed = dgl.ops.u_mul_e_sum(edges.graph, features.contiguous(), column)
            return summed
        # DGL's vectorised CPU kernel cannot broadcast a weight. It is twice as fast to repeat
        # the weights to the width of a strip of columns, and go strip by strip.
        repeated = column.repeat(1, _STRIP_WIDTH)
        strips = [
            dgl.ops.u_mul_e_sum(
                edges.graph,
                strip.contiguous(),
                repeated if strip.shape[1] == _STRIP_WIDTH else column,
            )
            for strip in features.split(_STRIP_WIDTH, dim=1)
        ]
        return torch.cat(strips, dim=1)

    @staticmethod
    def dot(edges: Edges, at_sources: Tensor, at_targets: Tensor) -> Tensor:
        dots = dgl.ops.u_dot_v(edges.graph, at_sources.contiguous(), at_targets.contiguous())
        return edges.unsort(dots[:, 0])

    @staticmethod
    def softmax(edges: Edges, logits: Tensor) -> Tensor:
        return edges.unsort(dgl.ops.edge_softmax(edges.graph, edges.sort(logits).contiguous()))


class TorchKernels:
    @staticmethod
    def sum(edges: Edges, features: Tensor, weights: Tensor | None) -> Tensor:
        return torch.nn.functional.embedding_bag(
            edges.sorted_sources,
            features.detach().contiguous(),
            edges.starts[:-1],
            mode="sum",
            per_sample_weights=None if weights is None else edges.sort(weights.detach()),
        )

    @staticmethod
    def dot(edges: Edges, at_sources: Tensor, at_targets: Tensor) -> Tensor:
        step = max(_GATHERED_VALUES // at_sources.shape[1], 1)
        ends = zip(edges.sources.split(step), edges.targets.split(step), strict=True)
        return torch.cat([(at_sources[start] * at_targets[end]).sum(1) for start, end in ends])

    @staticmethod
    def softmax(edges: Edges, logits: Tensor) -> Tensor:
        blank = logits.new_zeros(edges.target_count, logits.shape[1])
        index = edges.targets[:, None].expand_as(logits)
        highest = blank.scatter_reduce(0, index, logits.detach(), "amax", include_self=False)
        powers = (logits - highest[edges.targets]).exp()
        return powers / blank.index_add(0, edges.targets, powers).index_select(0, edges.targets)


@cache
def kernels_for(device: torch.device) -> type[DglKernels | TorchKernels]:
    """The DGL in our wheel was built without CUDA. A user's own build may have it."""
    try:
        dgl.graph(([0], [0])).to(device)
    except dgl.DGLError:
        return TorchKernels
    return DglKernels
