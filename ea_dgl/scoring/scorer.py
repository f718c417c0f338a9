"""All that `align` and `evaluate` need from a trained model."""

from abc import ABC, abstractmethod
from typing import Self

from ea_dgl.common.arrays import Arrays, Floats, Ints
from ea_dgl.common.errors import InputError
from ea_dgl.scoring.distance import Distance
from ea_dgl.scoring.pairs import ScoredPairs


class Scorer(ABC):
    """Entities are indexes into their own side. A higher score is a better pair.

    No method may hold an entities x entities matrix.
    """

    @abstractmethod
    def best(self, left: Ints, right: Ints, k: int) -> ScoredPairs:
        """The best `k` partners among `right` of each of `left`, and the reverse, together."""

    @abstractmethod
    def score(self, left: Ints, right: Ints) -> Floats:
        """The score of each pair (left[i], right[i])."""

    @abstractmethod
    def places(self, left: Ints, right: Ints, among: Ints) -> tuple[Ints, Ints]:
        """For each pair, the first and last place, from 1, that right[i] shares among `among`."""

    def measured_by(self, distance: Distance) -> Self:
        """The same model under another distance between its embeddings."""
        raise InputError("This model has no embeddings, so the setting `distance` does not apply.")

    @abstractmethod
    def state(self) -> Arrays:
        """Everything that `from_state` needs."""

    @classmethod
    @abstractmethod
    def from_state(cls, state: Arrays) -> Self: ...
