"""The scorer of a model that compares both vectors and the spelling of names."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist, cpdist
from torch import Tensor

from ea_dgl.common.arrays import Arrays, Floats, Ints
from ea_dgl.common.settings import SIDES
from ea_dgl.scoring.embeddings import EmbeddingScorer
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.scoring.scorer import Scorer
from ea_dgl.scoring.similarity import Blocks, places_in_blocks, scored_one_by_one, search_blocks

_ROUNDING = 4e-6


class Spellings:
    """Levenshtein ratios of names, with a substitution costing two. An empty name scores zero."""

    def __init__(self, lines: Arrays) -> None:
        """From each side's UTF-8 bytes, with a line per entity."""
        self.lines: Arrays = {side: lines[side] for side in SIDES}
        left, right = (lines[side].tobytes().decode().split("\n") for side in SIDES)
        # No name holds a line break, so a missing left name shares nothing with any right one.
        self._left = np.array([name or "\n" for name in left], dtype=object)
        self._right = np.array(right, dtype=object)

    def paired(self, left: Ints, right: Ints) -> Floats:
        return self._ratios(cpdist, left, right).ravel()

    def crossed(self, left: Ints, right: Ints) -> Floats:
        return self._ratios(cdist, left, right)

    def _ratios(self, compare: Callable[..., Floats], left: Ints, right: Ints) -> Floats:
        names = self._left[left].tolist(), self._right[right].tolist()
        return compare(*names, scorer=Indel.normalized_similarity, workers=torch.get_num_threads())


@dataclass(frozen=True, eq=False)
class SpellingScorer(Scorer):
    """A weighted mean of cosines, one per view, and of the names' Levenshtein ratio."""

    views: tuple[EmbeddingScorer, ...]
    spellings: Spellings
    weights: Floats
    """One per view, and then that of the spelling."""

    def best(self, left: Ints, right: Ints, k: int) -> ScoredPairs:
        sizes = torch.empty(len(left)), torch.empty(len(right))
        found = search_blocks(self._blocks(left, right), *sizes, k, k)
        return scored_one_by_one(found, left, right, self.score)

    def similarities(self, left: Ints, right: Ints) -> list[Floats]:
        """Of each pair, before weighting."""
        cosines = [view.score(left, right) for view in self.views]
        return [*cosines, self.spellings.paired(left, right)]

    def score(self, left: Ints, right: Ints) -> Floats:
        total: Floats = (np.stack(self.similarities(left, right)) * self.weights[:, None]).sum(0)
        return total

    def places(self, left: Ints, right: Ints, among: Ints) -> tuple[Ints, Ints]:
        own = torch.from_numpy(self.score(left, right)).float()[:, None]
        slack = torch.full_like(own, _ROUNDING)
        first, last = places_in_blocks(self._blocks(left, among), own, slack, len(among))
        return first.numpy(), last.numpy()

    def state(self) -> Arrays:
        state: Arrays = {"weights": self.weights, **self.spellings.lines}
        for at, view in enumerate(self.views):
            state |= {f"{at}.left": view.left, f"{at}.right": view.right}
        return state

    @classmethod
    def from_state(cls, state: Arrays) -> Self:
        views = tuple(
            EmbeddingScorer(state[f"{at}.left"], state[f"{at}.right"], "cosine")
            for at in range(len(state["weights"]) - 1)
        )
        return cls(views, Spellings(state), state["weights"])

    def _blocks(self, left: Ints, right: Ints) -> Blocks:
        *weights, spelling_weight = self.weights.tolist()

        def block(rows: slice, columns: slice) -> Tensor:
            first, second = left[rows], right[columns]
            if spelling_weight:
                total = torch.from_numpy(self.spellings.crossed(first, second)).mul_(
                    spelling_weight
                )
            else:
                total = torch.zeros(len(first), len(second))
            for view, weight in zip(self.views, weights, strict=True):
                if weight:
                    ends = map(torch.from_numpy, (view.left[first], view.right[second]))
                    lefts, rights = map(torch.nn.functional.normalize, ends)
                    total.addmm_(lefts, rights.T, alpha=weight)
            return total

        return block
