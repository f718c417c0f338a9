"""The match prior: what the number of links says of a pair before any evidence is seen."""

import math
from typing import NamedTuple

from ea_dgl.common.arrays import Floats

_LEAST_UNMATCHED = 0.05


class Overlap(NamedTuple):
    links: float
    """How many can be found, seeds included."""
    left: int
    right: int
    exclusive: bool
    fewest: float = 0
    """The count never falls below this."""

    def counting(self, log_odds: Floats, probabilities: Floats, given: int = 0) -> "Overlap":
        """Unlikely pairs are many, so a small error in each would look like a large overlap. They
        may add no more than the likely pairs do."""
        links = min(probabilities.sum(), 2 * probabilities[log_odds > 0].sum())
        return self._replace(links=max(given + float(links), self.fewest))

    @property
    def scarcity(self) -> float:
        """1 with no links, and near 0 once a third of the entities have one."""
        return max(1 - self.links / min(self.left, self.right), 0) ** 7

    @property
    def link_rate(self) -> float:
        """The log of the share of all pairs that are links."""
        return math.log((self.links + 0.5) / (self.left * self.right))

    @property
    def match_prior(self) -> float:
        """The log-odds of a link between two entities that have no other partner."""
        sizes = (self.left, self.right) if self.exclusive else (self.left,)
        unmatched = (max(1 - self.links / (size + 1), _LEAST_UNMATCHED) for size in sizes)
        return self.link_rate - sum(map(math.log, unmatched))
