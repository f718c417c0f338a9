"""The nine ways to score a triple.

Each scores the candidates for one end of a triple, given the other end and the relation. Entities
have unit length, so a squared distance comes down to dot products and no candidate is copied.
A translational score is minus that distance. A product p is reported as 2p - 2, which is the same
for a query of unit length, so that one margin suits all nine.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ea_dgl.models.openea.parts.table import Table
from ea_dgl.nn.norm import unit


@dataclass(frozen=True)
class TripleQueries:
    """Which entity completes (anchor, relation, ?) or, if backwards, (?, relation, anchor)?"""

    anchors: Tensor
    relations: Tensor
    backwards: Tensor
    candidates: Tensor
    """Shape (queries, candidates). The others have shape (queries,)."""

    @property
    def signs(self) -> Tensor:
        return 1 - 2 * self.backwards[:, None].float()


class Embedding(nn.Module, ABC):
    def __init__(self, entity_count: int, relation_count: int, dimensions: int) -> None:
        super().__init__()
        self.relations = Table.random(relation_count, dimensions)

    @abstractmethod
    def forward(self, entities: Table, batch: TripleQueries) -> Tensor:
        """The candidates' scores. Higher is likelier."""

    def translations(self, batch: TripleQueries) -> Tensor:
        return self.relations.sums(batch.relations[:, None], batch.signs)


def closeness(entities: Table, queries: Tensor, candidates: Tensor) -> Tensor:
    """Minus the squared distance from each query to its candidates."""
    return 2 * entities.dots(queries, candidates) - _dot(queries, queries) - 1


def _product(entities: Table, queries: Tensor, candidates: Tensor) -> Tensor:
    return 2 * entities.dots(queries, candidates) - 2


def _dot(first: Tensor, second: Tensor) -> Tensor:
    return (first * second).sum(-1, keepdim=True)


class TransE(Embedding):
    """-|h + r - t|^2. Bordes et al., NIPS 2013."""

    def forward(self, entities: Table, batch: TripleQueries) -> Tensor:
        queries = entities.take(batch.anchors) + self.translations(batch)
        return closeness(entities, queries, batch.candidates)


class TransH(Embedding):
    """TransE within a hyperplane of the relation's own. Wang et al., AAAI 2014."""

    def __init__(self, entity_count: int, relation_count: int, dimensions: int) -> None:
        super().__init__(entity_count, relation_count, dimensions)
        self.normals = Table.random(relation_count, dimensions)

    def forward(self, entities: Table, batch: TripleQueries) -> Tensor:
        normals = self.normals.take(batch.relations)
        moved = entities.take(batch.anchors) + self.translations(batch)
        off_plane = _dot(moved, normals) - entities.dots(normals, batch.candidates)
        return closeness(entities, moved, batch.candidates) + off_plane.square()


class TransR(Embedding):
    """-|unit(h M) + r - unit(t M)|^2, with a matrix M per relation. Lin et al., AAAI 2015."""

    GROUP = 32

    def __init__(self, entity_count: int, relation_count: int, dimensions: int) -> None:
        super().__init__(entity_count, relation_count, dimensions)
        self.matrices = Table(torch.eye(dimensions).flatten().repeat(relation_count, 1), unit=False)

    def forward(self, entities: Table, batch: TripleQueries) -> Tensor:
        ends = entities.take(torch.cat([batch.anchors[:, None], batch.candidates], dim=1))
        ends = unit(self._projected(ends, batch.relations))
        queries = ends[:, :1] + self.translations(batch)[:, None]
        return -(queries - ends[:, 1:]).square().sum(-1)

    def _projected(self, vectors: Tensor, relations: Tensor) -> Tensor:
        """Queries go in padded groups of one relation each, which read its matrix once."""
        _, width, dim = vectors.shape
        ordered, order = relations.sort(stable=True)
        distinct, counts = ordered.unique_consecutive(return_counts=True)
        groups = (counts + self.GROUP - 1) // self.GROUP
        padding = groups * self.GROUP - counts
        shifts = (padding.cumsum(0) - padding).repeat_interleave(counts)
        slots = (torch.arange(len(order), device=order.device) + shifts)[order.argsort()]
        matrices = self.matrices.take(distinct.repeat_interleave(groups)).view(-1, dim, dim)
        padded = vectors.new_zeros(len(matrices) * self.GROUP, width, dim)
        padded = padded.index_copy(0, slots, vectors).view(-1, self.GROUP * width, dim)
        return padded.bmm(matrices).view(-1, width, dim).index_select(0, slots)


class TransD(Embedding):
    """TransE on e + (e' . e) r', where e' and r' are second vectors. Ji et al., ACL 2015."""

    def __init__(self, entity_count: int, relation_count: int, dimensions: int) -> None:
        super().__init__(entity_count, relation_count, dimensions)
        self.entity_axes = Table.random(entity_count, dimensions)
        self.relation_axes = Table.random(relation_count, dimensions)

    def forward(self, entities: Table, batch: TripleQueries) -> Tensor:
        ends = torch.cat([batch.anchors[:, None], batch.candidates], dim=1)
        flat = ends.flatten()
        shifts = self.entity_axes.dots(entities.take(flat), flat[:, None]).view(ends.shape)
        shifts = shifts[:, :1] - shifts[:, 1:]
        axes = self.relation_axes.take(batch.relations)
        moved = entities.take(batch.anchors) + self.translations(batch)
        along = _dot(moved, axes) - entities.dots(axes, batch.candidates)
        return closeness(entities, moved, batch.candidates) - shifts * (2 * along + shifts)


class HolE(Embedding):
    """r . (the circular correlation of h and t). Nickel et al., AAAI 2016."""

    def forward(self, entities: Table, batch: TripleQueries) -> Tensor:
        anchors = entities.take(batch.anchors)
        relations = torch.fft.rfft(self.relations.take(batch.relations))
        relations = torch.complex(relations.real, relations.imag * batch.signs)
        queries = torch.fft.irfft(torch.fft.rfft(anchors) * relations, anchors.shape[1])
        return _product(entities, queries, batch.candidates)


class SimplE(Embedding):
    """<h as head, r, t as tail> + <t as head, inverse of r, h as tail>. An entity's two roles are
    the halves of its vector, as are a relation and its inverse. Kazemi and Poole, NeurIPS 2018."""

    def __init__(self, entity_count: int, relation_count: int, dimensions: int) -> None:
        super().__init__(entity_count, relation_count, dimensions)
        self.relations = Table(1 + 0.1 * torch.randn(relation_count, dimensions), rate_scale=0.2)

    def forward(self, entities: Table, batch: TripleQueries) -> Tensor:
        anchors, relations = entities.take(batch.anchors), self.relations.take(batch.relations)
        dim = anchors.shape[1]
        relations = relations.where(batch.backwards[:, None], relations.roll(dim // 2, 1))
        queries = anchors.roll(dim // 2, 1) * relations * math.sqrt(dim)
        return _product(entities, queries, batch.candidates)


class RotatE(Embedding):
    """-|h r - t|^2, for complex h and t and a vector r of rotations. Sun et al., ICLR 2019, who
    sum the moduli where this sums their squares."""

    def __init__(self, entity_count: int, relation_count: int, dimensions: int) -> None:
        super().__init__(entity_count, relation_count, dimensions)
        angles = 0.1 * torch.randn(relation_count, dimensions // 2)
        self.relations = Table(angles, unit=False, rate_scale=1.5)

    def forward(self, entities: Table, batch: TripleQueries) -> Tensor:
        angles = self.translations(batch)
        anchors = torch.view_as_complex(entities.take(batch.anchors).unflatten(1, (-1, 2)))
        turned = anchors * torch.complex(angles.cos(), angles.sin())
        return _product(entities, torch.view_as_real(turned).flatten(1), batch.candidates)


class _Neural(Embedding):
    """A network turns the anchor and the relation into a query. An inverse has its own vector."""

    def __init__(self, entity_count: int, relation_count: int, dimensions: int) -> None:
        super().__init__(entity_count, 2 * relation_count, dimensions)
        self.relation_count = relation_count

    @abstractmethod
    def combine(self, anchors: Tensor, relations: Tensor) -> Tensor: ...

    def forward(self, entities: Table, batch: TripleQueries) -> Tensor:
        relations = self.relations.take(batch.relations + self.relation_count * batch.backwards)
        queries = unit(self.combine(entities.take(batch.anchors), relations))
        return _product(entities, queries, batch.candidates)


class ProjE(_Neural):
    """t . unit(tanh(D h + D' r + b)), with diagonal D and D'. Shi and Weninger, AAAI 2017."""

    def __init__(self, entity_count: int, relation_count: int, dimensions: int) -> None:
        super().__init__(entity_count, relation_count, dimensions)
        self.diagonals = nn.Parameter(torch.full((2, dimensions), math.sqrt(dimensions) / 2))
        self.bias = nn.Parameter(torch.zeros(dimensions))

    def combine(self, anchors: Tensor, relations: Tensor) -> Tensor:
        mixed = self.bias.addcmul(anchors, self.diagonals[0]).addcmul(relations, self.diagonals[1])
        return mixed.tanh()


class ConvE(_Neural):
    """t . unit(W relu(convolution of h and r, stacked as an image)). Dettmers et al., AAAI 2018.

    It has 4 filters for the paper's 32, and unit length in place of its last ReLU and batch norms.
    """

    FILTERS = 4

    def __init__(self, entity_count: int, relation_count: int, dimensions: int) -> None:
        super().__init__(entity_count, relation_count, dimensions)
        self.width = max(w for w in range(1, math.isqrt(dimensions) + 1) if dimensions % w == 0)
        self.convolution = nn.Conv2d(1, self.FILTERS, 3, padding=1, bias=False)
        self.projection = nn.Linear(2 * dimensions * self.FILTERS, dimensions, bias=False)

    def combine(self, anchors: Tensor, relations: Tensor) -> Tensor:
        image = torch.cat([anchors, relations], dim=1).unflatten(1, (1, -1, self.width))
        queries: Tensor = self.projection(self.convolution(image).relu_().flatten(1))
        return queries


EMBEDDINGS: dict[str, type[Embedding]] = {
    kind.__name__.lower(): kind
    for kind in (TransE, TransH, TransR, TransD, HolE, SimplE, RotatE, ProjE, ConvE)
}
