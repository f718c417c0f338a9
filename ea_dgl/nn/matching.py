"""Neighbourhood matching (Wu et al., 2020): choose a few telling neighbours of each entity, and
compare those of two entities across the graphs."""

import torch
from torch import Tensor, nn

from ea_dgl.nn.choosers import Chooser
from ea_dgl.nn.edges import Edges
from ea_dgl.nn.norm import unit
from ea_dgl.nn.ops import edge_dot, edge_softmax, weighted_sum

NO_NEIGHBOUR = -1
_SHARPNESS = 10
"""Spreads cosines out before a softmax."""


def best_neighbours(edges: Edges, priorities: Tensor, count: int) -> Tensor:
    """Each target's `count` sources of highest priority (edges,), as a table (targets, count).
    Short rows end in `NO_NEIGHBOUR`."""
    order = priorities.argsort(descending=True, stable=True)
    order = order[edges.targets[order].argsort(stable=True)]
    sources, targets = edges.sources[order], edges.targets[order]
    places = torch.arange(len(edges), device=order.device) - edges.starts[targets]
    table = sources.new_full((edges.target_count, count), NO_NEIGHBOUR)
    kept = places < count
    table[targets[kept], places[kept]] = sources[kept]
    return table


def with_directions(neighbours: Tensor, heads: Tensor, tails: Tensor) -> Tensor:
    """A table of neighbours (entities, count) that keeps the direction of the triples. A neighbour
    that is only a tail has the number of entities added, and one that is only a head twice that."""
    size = len(neighbours)
    owners = torch.arange(size, device=neighbours.device)[:, None]
    arcs = heads * size + tails
    is_tail = torch.isin(owners * size + neighbours, arcs)
    is_head = torch.isin(neighbours * size + owners, arcs)
    directions = (is_tail & ~is_head) + 2 * (is_head & ~is_tail)
    return (neighbours + size * directions).masked_fill(neighbours == NO_NEIGHBOUR, NO_NEIGHBOUR)


def with_gumbel_noise(logits: Tensor) -> Tensor:
    """The highest of these are a draw from the softmax, without replacement."""
    return logits - torch.empty(logits.shape).exponential_().log().to(logits.device)


class NeighbourSampler(Chooser):
    """Entity i takes its neighbour j with the probability softmax over j of h[i] W h[j]."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.eye(dim))

    @torch.no_grad()
    def forward(self, edges: Edges, vectors: Tensor, count: int, *, draw: bool) -> Tensor:
        """A table (entities, count): a `draw` without replacement, or else the likeliest."""
        logits = self._logits(edges, unit(vectors), unit(vectors))
        if draw:
            logits = with_gumbel_noise(logits)
        return best_neighbours(edges, logits, count)

    def shares(self, edges: Edges, vectors: Tensor, *_: int, **__: bool) -> Tensor:
        return edge_softmax(edges, self._logits(edges, unit(vectors), unit(vectors)))

    def loss(self, edges: Edges, vectors: Tensor, links: Tensor) -> Tensor:
        """A draw has no gradient. So W learns from the expected neighbour, which should be the
        same at both ends of a link (links, 2)."""
        vectors, rows = unit(vectors.detach()), links.T.flatten()
        into, _ = edges.into(rows)
        chances = edge_softmax(into, self._logits(into, vectors, vectors[rows]))
        left, right = weighted_sum(into, vectors, chances).chunk(2)
        return (left - right).abs().mean()

    def _logits(self, edges: Edges, sources: Tensor, targets: Tensor) -> Tensor:
        return _SHARPNESS * edge_dot(edges, sources, targets @ self.weight)


class CrossGraphMatching(nn.Module):
    """The Manhattan distance between two entities' neighbourhoods, each seen against the other.

        m[x] = h[x] - sum over the other entity's neighbours y of softmax(h[x] . h[y]) h[y]
        z[x] = h[x] | strength x m[x]
        neighbourhood = sum over the neighbours x of sigmoid(z[x] W_gate) * (z[x] W_N)

    Here h has unit length, and the distance is divided by sqrt(dim). No gradient passes through
    the softmax. In a table `with_directions`, x does not attend to a y of the opposite direction.
    """

    def __init__(self, dim: int, output_dim: int, strength: float) -> None:
        super().__init__()
        self.strength = strength
        # Small at first: a few neighbours say less than the embeddings do.
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(dim, 4 * output_dim), 0.2))

    def forward(self, vectors: Tensor, neighbours: Tensor, left: Tensor, right: Tensor) -> Tensor:
        """Vectors (entities, dim), their table of neighbours, and two (pairs,) give (pairs,)."""
        return Neighbourhoods(vectors, neighbours, self.weight, self.strength).distance(left, right)


class Neighbourhoods:
    """What `CrossGraphMatching` needs of each entity. z W is linear in h, so W is applied here
    once per entity, and not once per pair."""

    def __init__(self, vectors: Tensor, neighbours: Tensor, weight: Tensor, strength: float):
        vectors = unit(vectors)
        plain, matched = (vectors @ weight).chunk(2, dim=1)
        present = neighbours.clamp(min=0)
        self._vectors, self._directions = vectors.detach(), present // len(vectors)
        self._neighbours = neighbours - self._directions * len(vectors)
        self._offered = strength * matched
        self._own = plain + self._offered

    def distance(self, left: Tensor, right: Tensor) -> Tensor:
        ours, theirs = self._neighbours[left], self._neighbours[right]
        logits = _SHARPNESS * _rows(self._vectors, ours) @ _rows(self._vectors, theirs).mT
        opposed = self._directions[left][:, :, None] + self._directions[right][:, None, :] == 3
        gap = self._summary(ours, theirs, logits, opposed)
        gap = gap - self._summary(theirs, ours, logits.mT, opposed.mT)
        scaled: Tensor = gap.abs().sum(dim=1) / self._vectors.shape[1] ** 0.5
        return scaled

    def _summary(self, ours: Tensor, theirs: Tensor, logits: Tensor, opposed: Tensor) -> Tensor:
        absent = (theirs == NO_NEIGHBOUR)[:, None, :] | opposed
        attention = logits.masked_fill(absent, -1e9).softmax(dim=2).masked_fill(absent, 0)
        joined = _rows(self._own, ours) - attention @ _rows(self._offered, theirs)
        gate, value = joined.chunk(2, dim=2)
        return (gate.sigmoid() * value * (ours != NO_NEIGHBOUR)[:, :, None]).sum(dim=1)


def _rows(values: Tensor, table: Tensor) -> Tensor:
    return values.index_select(0, table.clamp(min=0).flatten()).view(*table.shape, values.shape[1])
