"""The message-passing primitives. Every layer is built from them."""

from typing import Any

import torch
from torch import Tensor

from ea_dgl.nn.edges import Edges
from ea_dgl.nn.kernels import kernels_for


def weighted_sum(edges: Edges, features: Tensor, weights: Tensor | None = None) -> Tensor:
    """For each target, the sum over its edges of the weight times the source's features.

    Shapes: features (sources, dim) and weights (edges,) give (targets, dim). With heads,
    (sources, heads, dim) and (edges, heads) give (targets, heads, dim).
    """
    if weights is not None and weights.dim() == 2:
        heads = zip(features.unbind(1), weights.unbind(1), strict=True)
        return torch.stack([weighted_sum(edges, *head) for head in heads], dim=1)
    if features.dim() > 2:
        return weighted_sum(edges, features.flatten(1), weights).view(
            edges.target_count, *features.shape[1:]
        )
    summed: Tensor = _WeightedSum.apply(edges, features, weights)
    return summed


def edge_dot(edges: Edges, at_sources: Tensor, at_targets: Tensor) -> Tensor:
    """For each edge, the dot product of its source's and its target's features.

    Shapes: (sources, dim) and (targets, dim) give (edges,). With heads, (sources, heads, dim)
    and (targets, heads, dim) give (edges, heads).
    """
    if at_sources.dim() == 3:
        heads = zip(at_sources.unbind(1), at_targets.unbind(1), strict=True)
        return torch.stack([edge_dot(edges, *head) for head in heads], dim=1)
    dots: Tensor = _EdgeDot.apply(edges, at_sources, at_targets)
    return dots


def edge_softmax(edges: Edges, logits: Tensor) -> Tensor:
    """A softmax over the edges of each target. Shape: (edges,) or (edges, heads), in and out."""
    if not len(edges):
        return logits
    columns = logits.reshape(len(edges), -1)
    return kernels_for(logits.device).softmax(edges, columns).view_as(logits)


def neighbour_mean(edges: Edges, features: Tensor) -> Tensor:
    """For each target, the mean of its sources' features (sources, dim), or zeros without any."""
    return weighted_sum(edges, features) / edges.in_degrees.clamp(min=1)[:, None]


def edge_shares(edges: Edges, weights: Tensor) -> Tensor:
    """Non-negative weights (edges,), scaled so that those of each target sum to one."""
    totals = weights.new_zeros(edges.target_count).index_add(0, edges.targets, weights)
    return weights / totals.index_select(0, edges.targets).clamp(min=1e-30)


def _sum(edges: Edges, features: Tensor, weights: Tensor | None) -> Tensor:
    if not len(edges):
        return features.new_zeros(edges.target_count, features.shape[1])
    return kernels_for(features.device).sum(edges, features, weights)


def _dot(edges: Edges, at_sources: Tensor, at_targets: Tensor) -> Tensor:
    if not len(edges):
        return at_sources.new_zeros(0)
    return kernels_for(at_sources.device).dot(edges, at_sources, at_targets)


# Each of the two is the other's gradient, so a back end needs no backward pass of its own.


class _WeightedSum(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, edges: Edges, features: Tensor, weights: Tensor | None) -> Tensor:
        ctx.edges = edges
        ctx.save_for_backward(features if ctx.needs_input_grad[2] else None, weights)
        return _sum(edges, features, weights)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor | None, Tensor | None]:
        features, weights = ctx.saved_tensors
        return (
            None,
            _sum(ctx.edges.reversed, gradient, weights) if ctx.needs_input_grad[1] else None,
            _dot(ctx.edges, features, gradient) if ctx.needs_input_grad[2] else None,
        )


class _EdgeDot(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, edges: Edges, at_sources: Tensor, at_targets: Tensor) -> Tensor:
        ctx.edges = edges
        ctx.save_for_backward(at_sources, at_targets)
        return _dot(edges, at_sources, at_targets)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor | None, Tensor | None]:
        at_sources, at_targets = ctx.saved_tensors
        return (
            None,
            _sum(ctx.edges.reversed, at_targets, gradient) if ctx.needs_input_grad[1] else None,
            _sum(ctx.edges, at_sources, gradient) if ctx.needs_input_grad[2] else None,
        )
