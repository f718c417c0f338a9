"""The scorer of a model that gives every entity a vector."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ea_dgl.common.arrays import Arrays, Floats, Ints
from ea_dgl.scoring.distance import DISTANCES, Distance
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.scoring.scorer import Scorer
from ea_dgl.scoring.similarity import (
    nearest_both_ways,
    paired_similarity,
    partner_places,
    scored_one_by_one,
)

_PAIRS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class EmbeddingScorer(Scorer):
    """`left` and `right` have shape (entities, dim)."""

    left: Floats
    right: Floats
    distance: Distance

    def measured_by(self, distance: Distance) -> Self:
        return replace(self, distance=distance)

    def best(self, left: Ints, right: Ints, k: int) -> ScoredPairs:
        found = nearest_both_ways(self._left[left], self._right[right], k, self.distance)
        return scored_one_by_one(found, left, right, self.score)

    @torch.no_grad()
    def score(self, left: Ints, right: Ints) -> Floats:
        ends = [torch.tensor(end, dtype=torch.long) for end in (left, right)]
        # Filled in place: a list of small results would pin the heap between the large gathers.
        scores = torch.empty(len(left))
        for ours, theirs, part in zip(
            *(t.split(_PAIRS_AT_ONCE) for t in (*ends, scores)), strict=True
        ):
            part.copy_(self._score_pairs(ours, theirs))
        return scores.numpy()

    def places(self, left: Ints, right: Ints, among: Ints) -> tuple[Ints, Ints]:
        first, last = partner_places(
            self._left[left], self._right[right], self._right[among], self.distance
        )
        return first.numpy(), last.numpy()

    def state(self) -> Arrays:
        distance = np.array([DISTANCES.index(self.distance)])
        return {"left": self.left, "right": self.right, "distance": distance}

    @classmethod
    def from_state(cls, state: Arrays) -> Self:
        return cls(state["left"], state["right"], DISTANCES[state["distance"][0]])

    def _score_pairs(self, left: Tensor, right: Tensor) -> Tensor:
        vectors = (
            self._left.vectors.index_select(0, left),
            self._right.vectors.index_select(0, right),
        )
        return paired_similarity(*vectors, self.distance)

    @cached_property
    def _left(self) -> "_Rows":
        return _Rows(self.left, self.distance)

    @cached_property
    def _right(self) -> "_Rows":
        return _Rows(self.right, self.distance)


class _Rows:
    """One side's vectors, as the distance needs them."""

    def __init__(self, vectors: Floats, distance: Distance) -> None:
        self.vectors = torch.as_tensor(vectors, dtype=torch.float32)
        if distance == "cosine":
            self.vectors = torch.nn.functional.normalize(self.vectors)

    def __getitem__(self, entities: Ints) -> Tensor:
        return self.vectors.index_select(0, torch.tensor(entities, dtype=torch.long))
