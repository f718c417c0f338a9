"""The scorer of a model that ranks its candidates by a classifier of topic graphs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ea_dgl.common.arrays import Arrays
from ea_dgl.nn.topic_matching import TopicMatcher, Topics
from ea_dgl.scoring.embeddings import EmbeddingScorer
from ea_dgl.scoring.shortlist import ShortlistScorer

_DECIMALS = 3
"""Coarser than the rounding that depends on a pair's place in its batch, so equal pairs tie."""


@dataclass(frozen=True, eq=False)
class TopicScorer(ShortlistScorer):
    """A pair's score is the classifier's log-odds. The vectors are those of the names."""

    topics: Arrays
    """The fields of `Topics`, for the left and then the right entities."""
    weights: Arrays

    def state(self) -> Arrays:
        weights = {f"weights.{name}": value for name, value in self.weights.items()}
        return super().state() | self.topics | weights

    @classmethod
    def from_state(cls, state: Arrays) -> Self:
        plain = EmbeddingScorer.from_state(state)
        topics = {name: state[name] for name in Topics._fields}
        weights = {key.removeprefix("weights."): state[key] for key in state if "." in key}
        return cls(
            plain.left, plain.right, plain.distance, state["candidates"].item(), topics, weights
        )

    def _score_pairs(self, left: Tensor, right: Tensor) -> Tensor:
        topics = Topics(**{name: torch.as_tensor(array) for name, array in self.topics.items()})
        ends = topics.of(left), topics.of(right + len(self.left))
        return self._matcher.forward(self._inputs, *ends).round(decimals=_DECIMALS)

    @cached_property
    def _matcher(self) -> TopicMatcher:
        sizes = *self.weights["projection"].shape, self.weights["perspectives.weight"].shape[1]
        # On this device, no random weights are drawn.
        with torch.device("meta"):
            matcher = TopicMatcher(*sizes)
        weights = {name: torch.tensor(array) for name, array in self.weights.items()}
        matcher.load_state_dict(weights, assign=True)
        return matcher

    @cached_property
    def _inputs(self) -> Tensor:
        return torch.as_tensor(np.concatenate([self.left, self.right])) @ self._matcher.projection
