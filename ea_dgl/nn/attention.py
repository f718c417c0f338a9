"""Attention over an entity's neighbours and over its relations."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from ea_dgl.nn.choosers import Chooser
from ea_dgl.nn.edges import Edges
from ea_dgl.nn.ops import edge_softmax, weighted_sum

_SLOPE = 0.2


class GraphAttention(Chooser):
    """One head of graph attention (Velickovic et al., 2018), without an activation.

        output[i] = W sum over j of softmax(logit[i, j]) x[j]
        logit[i, j] = LeakyReLU(a . [W x[i] | W x[j]])

    Given relations, the logit gains LeakyReLU(a . [W x[i] | W r[i, j]]). With `own_transforms`,
    the logit sees the centre and the neighbour through two matrices of their own, not through W.

    `start` fills W, by default with a random rotation, which keeps distances. Only with
    `own_transforms` may the output have another width than the input. `a` is stored divided by
    `gain`, so under Adam it learns that many times as fast.
    """

    def __init__(
        self,
        dim: int,
        output_dim: int | None = None,
        *,
        own_transforms: bool = False,
        gain: float = 1,
        start: Callable[[Tensor], Tensor] = nn.init.orthogonal_,
    ) -> None:
        super().__init__()
        self.weight = nn.Parameter(start(torch.empty(dim, output_dim or dim)))
        self.attention = nn.Parameter(nn.init.xavier_uniform_(torch.empty(2, dim)) / gain)
        self.gain = gain
        self.transforms = nn.Parameter(torch.eye(dim).repeat(2, 1, 1)) if own_transforms else None

    def forward(
        self,
        edges: Edges,
        sources: Tensor,
        targets: Tensor,
        relations: tuple[Tensor, Tensor] | None = None,
    ) -> Tensor:
        """Features (sources, dim) and (targets, dim) give (targets, dim). `relations` holds the
        vectors (relations, dim) and each edge's relation (edges,)."""
        shares = self.shares(edges, sources, targets, relations)
        return weighted_sum(edges, sources, shares) @ self.weight

    def shares(
        self,
        edges: Edges,
        sources: Tensor,
        targets: Tensor,
        relations: tuple[Tensor, Tensor] | None = None,
    ) -> Tensor:
        transforms = self.weight if self.transforms is None else self.transforms
        # a . W x is (a W) . x, so no transformed copy of the features is needed.
        of_centre, of_other = (transforms @ (self.gain * self.attention[:, :, None])).squeeze(2)
        centre = (targets @ of_centre).index_select(0, edges.targets)
        logits = leaky_relu(centre + (sources @ of_other).index_select(0, edges.sources), _SLOPE)
        if relations is not None:
            vectors, ids = relations
            logits = logits + leaky_relu(centre + (vectors @ of_other).index_select(0, ids), _SLOPE)
        return edge_softmax(edges, logits)

    def choice_weights(self) -> list[nn.Parameter]:
        return [self.attention]


class AttentivePooling(Chooser):
    """output[i] = sum over j of softmax(u . x[j]) x[j]: a logit depends on the source alone."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.attention = nn.Parameter(torch.zeros(dim))

    def forward(self, edges: Edges, sources: Tensor) -> Tensor:
        """Features (sources, dim) give (targets, dim)."""
        return weighted_sum(edges, sources, self.shares(edges, sources))

    def shares(self, edges: Edges, sources: Tensor) -> Tensor:
        return edge_softmax(edges, (sources @ self.attention).index_select(0, edges.sources))
