"""The scores so far, and the matching probabilities that follow from them."""

import numpy as np

from ea_dgl.common.arrays import Bools, Floats, Ints
from ea_dgl.decode.propagation import matching_marginals
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.scoring.pairs import ScoredPairs

_SWEEPS = 10


class Beliefs:
    def __init__(
        self,
        scores: ScoredPairs,
        shape: tuple[int, int],
        exclusive: bool,
        settings: PairGraphSettings,
        prior_boost: float = 0,
    ) -> None:
        """These probabilities are warier than the scores, as they serve as evidence in turn."""
        self.scores, self._shape, self._exclusive = scores, shape, exclusive
        self.settings, self.prior_boost = settings, prior_boost
        felt = scores.rescored(settings.sharpness * scores.score + prior_boost)
        marginals = matching_marginals(felt, shape[1], exclusive=exclusive, sweeps=_SWEEPS)
        self.probabilities = scores.rescored(marginals.probability)
        self._claims = scores.rescored(marginals.claim)
        self.demand = marginals.demand * exclusive

    @classmethod
    def none(
        cls, shape: tuple[int, int], exclusive: bool, settings: PairGraphSettings
    ) -> "Beliefs":
        nobody = np.zeros(0, np.int32)
        return cls(ScoredPairs(nobody, nobody, np.zeros(0, np.float32)), shape, exclusive, settings)

    def firmer_half(self) -> "Beliefs":
        """Of the pairs that are all but certain, only those with the higher scores."""
        sure = self.scores.where(self.probabilities.score > 0.99)
        firm = sure.where(sure.score >= (np.median(sure.score) if len(sure) else 0))
        return Beliefs(firm, self._shape, self._exclusive, self.settings, self.prior_boost)

    def above(self, probability: float) -> ScoredPairs:
        return self.probabilities.where(self.probabilities.score > probability)

    def matched_share(self, least: float) -> Floats:
        """Per left entity, the sum of its probabilities above `least`."""
        likely = self.above(least)
        return np.bincount(likely.left, likely.score, self._shape[0]).astype(np.float32)

    def log_free(self, left: Ints, right: Ints) -> Floats:
        """The log chance that no other left entity takes each pair's right entity."""
        rivals: Floats = (self.demand[right] - self._claims.lookup(left, right, 0)).clip(0)
        return -np.log1p(rivals)

    def moved_since(self, earlier: "Beliefs", least: float) -> Floats:
        """Per left entity, how much probability its pairs above `least` have gained or lost."""
        moved = np.zeros(self._shape[0])
        for one, other in ((self, earlier), (earlier, self)):
            likely = one.above(least)
            gain = likely.score - other.probabilities.lookup(likely.left, likely.right, 0)
            moved += np.bincount(likely.left, gain.clip(0), len(moved))
        return moved

    def damped(self, fresh: ScoredPairs) -> ScoredPairs:
        """Neighbours that all change their minds at once would swing to and fro."""
        earlier = self.scores.lookup(fresh.left, fresh.right, np.nan)
        step = np.nan_to_num(self.settings.damping * (earlier - fresh.score))
        return fresh.rescored((fresh.score + step).astype(np.float32))

    def updated(
        self, fresh: list[ScoredPairs], kept_left: Bools, open_right: Bools, prior_boost: float
    ) -> "Beliefs":
        """The `fresh` scores, together with the earlier ones of the entities in `kept_left`."""
        kept = self.scores.where(kept_left[self.scores.left] & open_right[self.scores.right])
        return Beliefs(
            ScoredPairs.merged([kept, *fresh]),
            self._shape,
            self._exclusive,
            self.settings,
            prior_boost,
        )
