"""What the scorers share that rank each entity's nearest candidates again."""

from dataclasses import dataclass

import numpy as np

from ea_dgl.common.arrays import Arrays, Ints
from ea_dgl.scoring.embeddings import EmbeddingScorer
from ea_dgl.scoring.pairs import ScoredPairs


@dataclass(frozen=True, eq=False)
class ShortlistScorer(EmbeddingScorer):
    """The vectors alone choose each entity's `candidates`, and order the pairs beyond them.
    A subclass scores the pairs."""

    candidates: int

    def best(self, left: Ints, right: Ints, k: int) -> ScoredPairs:
        return super().best(left, right, min(k, self.candidates))

    def state(self) -> Arrays:
        return super().state() | {"candidates": np.array([self.candidates])}
