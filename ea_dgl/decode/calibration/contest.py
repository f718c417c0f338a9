"""How each pair's score stands against the other candidates of its two entities."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ea_dgl.common.arrays import Bools, Floats, Ints
from ea_dgl.decode.overlap import Overlap
from ea_dgl.scoring.pairs import ScoredPairs, places_within

RIVALS = 10
"""The least that `top_k` may be, so that probabilities do not depend on that setting."""
_CONTENDERS = 4


@dataclass(frozen=True)
class End:
    """The pairs as their left entities see them, or their right ones."""

    entity: Ints
    place: Ints
    """From 0, among that entity's candidates."""
    best: Floats
    """Shape (entities, RIVALS): falling scores. Short rows end in the lowest score of all."""

    @classmethod
    def of(cls, entity: Ints, score: Floats) -> Self:
        entity, place = np.unique(entity, return_inverse=True)[1], places_within(entity, score)
        best = np.full((entity.max() + 1, RIVALS), score.min())
        near = place < RIVALS
        best[entity[near], place[near]] = score[near]
        return cls(entity, place, best)

    def where(self, mask: Bools) -> "End":
        return End(self.entity[mask], self.place[mask], self.best)

    def rivals(self, first: int, last: int) -> Floats:
        """The mean of the entity's other scores from the `first` best to the `last`, from 1."""
        places = range(first - 1, last)
        total = sum(self.best[self.entity, place + (place >= self.place)] for place in places)
        mean: Floats = np.divide(total, len(places))
        return mean


@dataclass(frozen=True)
class Contest:
    """The pairs that are among the best few of either entity."""

    pairs: ScoredPairs
    ends: tuple[End, End]
    """Where a right entity may be shared, its other pairs are no rivals, so both are the left."""
    overlap: Overlap
    """A first guess, among the entities that have a candidate: the others cannot be linked."""

    @classmethod
    def of(cls, pairs: ScoredPairs, *, exclusive: bool) -> Self:
        score = pairs.score.astype(np.float64)
        left = End.of(pairs.left, score)
        right = End.of(pairs.right, score) if exclusive else left
        least = np.minimum(*(end.best[end.entity, _CONTENDERS - 1] for end in (left, right)))
        kept = score >= least
        counts = len(left.best), len(np.unique(pairs.right))
        overlap = Overlap(min(counts) / 2, *counts, exclusive)
        return cls(
            pairs.rescored(score).where(kept), (left.where(kept), right.where(kept)), overlap
        )

    def leads(self, first: int, last: int) -> list[Floats]:
        """For each end, how far the pair is ahead of those rivals."""
        return [self.pairs.score - end.rivals(first, last) for end in self.ends]

    def above_usual(self) -> Floats:
        """The score less its entities' mean best scores, which marks down hubs as CSLS does."""
        left, right = (end.best.mean(1)[end.entity] for end in self.ends)
        above: Floats = self.pairs.score - (left + right) / 2
        return above

    def columns(self) -> Floats:
        """Shape (pairs, 9). Shifting or scaling all scores changes none of them."""
        best = np.concatenate([end.best for end in self.ends])
        # The unit is how fast the runners-up fall off, as they are nearly all wrong.
        unit = np.mean(best[:, 1] - best[:, -1]) + 1e-3 * np.mean(best[:, 0] - best[:, -1]) or 1
        narrow, far = self.leads(1, 1), self.leads(RIVALS - 1, RIVALS - 1)
        by_end = [
            [np.arcsinh(4 * lead / unit) for lead in narrow],
            [np.arcsinh(lead / unit) for lead in self.leads(2, 3)],
            [np.arcsinh(lead / unit) for lead in self.leads(4, RIVALS - 1)],
            [
                lead / (whole - np.minimum(lead, 0) + unit / 20)
                for lead, whole in zip(narrow, far, strict=True)
            ],
        ]
        height = (self.pairs.score - np.median(best[:, 1])) / (best[:, 1].std() + unit)
        symmetric = [part / 2 for one, other in by_end for part in (one + other, abs(one - other))]
        return np.stack([*symmetric, np.arcsinh(height)], axis=1, dtype=np.float32)
