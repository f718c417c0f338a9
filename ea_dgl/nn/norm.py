"""Scaling to unit length."""

from typing import Any

import torch
from torch import Tensor


def unit(vectors: Tensor) -> Tensor:
    """Each row at unit length. A row of zeros stays, and its gradient passes through unchanged."""
    scaled: Tensor = _Unit.apply(vectors)
    return scaled


class _Unit(torch.autograd.Function):
    """Written out, since autograd's version takes three times the passes over memory."""

    @staticmethod
    def forward(ctx: Any, vectors: Tensor) -> Tensor:
        lengths = torch.linalg.vector_norm(vectors, dim=-1, keepdim=True)
        factors = torch.where(lengths > 1e-12, 1 / lengths, 1)
        scaled = vectors * factors
        ctx.save_for_backward(scaled, factors)
        return scaled

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        scaled, factors = ctx.saved_tensors
        scratch = gradient * scaled
        along = scratch.sum(-1, keepdim=True)
        return torch.addcmul(gradient, scaled, along, value=-1, out=scratch).mul_(factors)
