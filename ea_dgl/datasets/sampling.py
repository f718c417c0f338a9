"""Chooses links so that the triples among their entities make a smaller pair.

Iterative degree-based sampling (IDS) is from Sun et al., A Benchmarking Study of Embedding-based
Entity Alignment for Knowledge Graphs, PVLDB 13(11), 2020. It deletes linked pairs step by step:
the source's degree distribution Q and the sample's P set a quota for each degree, and within a
degree, entities of low PageRank are likelier to go.

Departures: a degree's quota is in proportion to its surplus, P(x) - Q(x), where the paper's
μ (1 + P(x) - Q(x)) takes about as many from each degree, rare or common. Degrees from 10 up are
pooled in bands. A pair with an isolated end always goes first. One pass is made, and its divergence
is reported. The dense variant deletes the lowest degrees first, since an even draw among those up
to 5 makes a sparse graph sparser still.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ea_dgl.common.arrays import Bools, Floats, Ints
from ea_dgl.datasets.statistics import adjacency, shares_by_degree
from ea_dgl.scoring.pairs import places_within

_DAMPING = 0.85
_STEP = 0.005
"""The share of the remaining links that one step deletes."""
_LOW_DEGREE = 5
_BANDS = (*range(10), 10, 12, 15, 20, 30)
"""Rare degrees are pooled. Alone, every hub would be a surplus at its own degree, and go."""


@dataclass(frozen=True)
class LinkGraph:
    """One side's triples among its linked entities, which are numbered by their link."""

    triples: csr_array

    @classmethod
    def of(cls, edges: Ints, entity_count: int, linked: Ints) -> Self:
        return cls(adjacency(edges, entity_count)[linked][:, linked])

    def degrees(self, kept: Bools) -> Ints:
        """Among the kept entities; 0 for the others."""
        degree: Ints = ((self.triples @ kept) * kept).astype(np.int64)
        return degree

    def pagerank(self, kept: Bools, start: Floats | None = None, rounds: int = 50) -> Floats:
        """With triples read both ways, scaled to a mean of about 1."""
        outgoing = kept / self.degrees(kept).clip(1)
        rank = np.ones(len(kept)) if start is None else start
        for _ in range(rounds):
            rank = 1 - _DAMPING + _DAMPING * (self.triples @ (rank * outgoing))
        return rank


def connected(graphs: Sequence[LinkGraph], kept: Bools) -> Bools:
    """The kept links, less those with an isolated end, and those that this isolates in turn."""
    while len(isolated := _isolated(graphs, kept)):
        kept = kept.copy()
        kept[isolated] = False
    return kept


def densified(
    graphs: Sequence[LinkGraph], kept: Bools, size: int, random: np.random.Generator
) -> Bools:
    """The source of a V2 sample: links of low degree go until the mean degree has doubled. If it
    never does with `size` links left, the densest state on the way."""
    densest, highest = kept, mean_degree(graphs, kept)
    wanted = 2 * highest
    while highest < wanted:
        low = np.flatnonzero(kept & (_least_degree(graphs, kept) <= _LOW_DEGREE))
        order = sum(graph.degrees(kept)[low] for graph in graphs) + random.random(len(low))
        kept = kept.copy()
        kept[low[np.argsort(order)[: _step_size(kept, size)]]] = False
        kept = connected(graphs, kept)
        if not len(low) or kept.sum() < size:
            break
        if (degree := mean_degree(graphs, kept)) > highest:
            densest, highest = kept, degree
    return densest


def mean_degree(graphs: Sequence[LinkGraph], kept: Bools) -> float:
    return float(np.mean([graph.degrees(kept)[kept] for graph in graphs]))


def by_degree(
    graphs: Sequence[LinkGraph], source: Bools, size: int, random: np.random.Generator
) -> Bools:
    kept = source.copy()
    wanted = [shares_by_degree(_bands(graph.degrees(kept)[kept]), len(_BANDS)) for graph in graphs]
    ranks = [graph.pagerank(kept) for graph in graphs]
    turn = 0
    while (spare := kept.sum() - size) > 0:
        going = _isolated(graphs, kept)[:spare]
        if not len(going):
            turn = (turn + 1) % len(graphs)
            graph, step = graphs[turn], _step_size(kept, size)
            # A step changes little, so the last ranks are a close start.
            ranks[turn] = graph.pagerank(kept, ranks[turn], rounds=3)
            # Near the end, no deletions may be left for the neighbours that one would isolate.
            free = kept & ~_sole_neighbours(graphs, kept) if step == 1 else kept
            degree = _bands(graph.degrees(kept))
            surplus = shares_by_degree(degree[kept], len(_BANDS)) - wanted[turn]
            going = _draw(free if free.any() else kept, degree, surplus, ranks[turn], step, random)
        kept[going] = False
    return kept


def at_random(
    graphs: Sequence[LinkGraph], source: Bools, size: int, random: np.random.Generator
) -> Bools:
    return _highest(random.random(len(source)), source, size)


def by_pagerank(
    graphs: Sequence[LinkGraph], source: Bools, size: int, random: np.random.Generator
) -> Bools:
    """The left entities of highest PageRank, and their partners."""
    return _highest(graphs[0].pagerank(source), source, size)


def _draw(
    free: Bools, degree: Ints, surplus: Floats, rank: Floats, step: int, random: np.random.Generator
) -> Ints:
    entities = np.flatnonzero(free)
    own = degree[entities]
    sizes = np.bincount(own, minlength=len(surplus))
    weights = (surplus.clip(0) + 1e-9 * sizes / len(own)) * (sizes > 0)
    quotas = random.multinomial(step, weights / weights.sum())
    # The shortest of exponential waits are a draw without replacement, at odds of 1 / rank.
    waits = random.exponential(rank[entities])
    return entities[places_within(own, -waits) < quotas[own]]


def _bands(degree: Ints) -> Ints:
    return np.searchsorted(_BANDS, degree, side="right") - 1


def _step_size(kept: Bools, size: int) -> int:
    return max(1, min(int(_STEP * kept.sum()), int(kept.sum() - size) // 20))


def _least_degree(graphs: Sequence[LinkGraph], kept: Bools) -> Ints:
    least: Ints = np.stack([graph.degrees(kept) for graph in graphs]).min(axis=0)
    return least


def _isolated(graphs: Sequence[LinkGraph], kept: Bools) -> Ints:
    return np.flatnonzero(kept & (_least_degree(graphs, kept) == 0))


def _sole_neighbours(graphs: Sequence[LinkGraph], kept: Bools) -> Bools:
    needed = np.zeros(len(kept), bool)
    for graph in graphs:
        joined = graph.triples.sign()
        needed |= joined @ (kept & (joined @ kept == 1)) > 0
    return needed


def _highest(scores: Floats, source: Bools, size: int) -> Bools:
    kept = np.zeros_like(source)
    kept[np.argsort(np.where(source, -scores, np.inf), kind="stable")[:size]] = True
    return kept
