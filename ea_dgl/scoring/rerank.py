"""The scorer of a model that ranks its nearest candidates again, by neighbourhood matching."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ea_dgl.common.arrays import Arrays, Floats, Ints
from ea_dgl.nn.matching import Neighbourhoods
from ea_dgl.scoring.embeddings import EmbeddingScorer
from ea_dgl.scoring.shortlist import ShortlistScorer


@dataclass(frozen=True, eq=False)
class MatchingScorer(ShortlistScorer):
    """A pair's score is that of its embeddings, less the distance between its neighbourhoods."""

    neighbours: Ints
    """Shape (left and then right entities, sample size), in the joint numbering."""
    weight: Floats
    strength: float

    def state(self) -> Arrays:
        names = ("neighbours", "weight", "strength")
        return super().state() | {name: np.atleast_1d(getattr(self, name)) for name in names}

    @classmethod
    def from_state(cls, state: Arrays) -> Self:
        plain = EmbeddingScorer.from_state(state)
        matching = state["neighbours"], state["weight"], state["strength"].item()
        return cls(plain.left, plain.right, plain.distance, state["candidates"].item(), *matching)

    def _score_pairs(self, left: Tensor, right: Tensor) -> Tensor:
        apart = self._neighbourhoods.distance(left, right + len(self.left))
        return super()._score_pairs(left, right) - apart

    @cached_property
    def _neighbourhoods(self) -> Neighbourhoods:
        arrays = np.concatenate([self.left, self.right]), self.neighbours, self.weight
        vectors, neighbours, weight = map(torch.as_tensor, arrays)
        return Neighbourhoods(vectors, neighbours, weight, self.strength)
