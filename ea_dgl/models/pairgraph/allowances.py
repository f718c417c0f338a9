"""What is taken off the last scores: for duplicates, and for conflicts that many links share."""

from concurrent.futures import Executor
from functools import partial

import numpy as np
from scipy.special import expit, logit

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.settings import SIDES, Side
from ea_dgl.decode.propagation import matching_marginals
from ea_dgl.models.pairgraph.duplicates import find_duplicates
from ea_dgl.models.pairgraph.last_scores import Scored
from ea_dgl.models.pairgraph.patterns import Agreements, Pattern, find_patterns
from ea_dgl.models.pairgraph.problem import Problem
from ea_dgl.models.pairgraph.values import Values
from ea_dgl.scoring.pairs import ScoredPairs, pair_keys

_PAIRS_AT_ONCE = 50_000
_IMPOSSIBLE = -8.0


class Allowances:
    """Each step lowers the `scores`, and enters that among the match weights."""

    def __init__(self, problem: Problem, values: Values, scored: Scored) -> None:
        self._problem, self._values = problem, values
        self.scores, self._structure_weight, self._weights = scored
        self._probability = self._probabilities(self.scores)

    def for_duplicates(self) -> dict[Side, int]:
        """Gives the number of copies in each source that has some."""
        copies = {}
        for side in SIDES if self._problem.exclusive else SIDES[1:]:
            found = find_duplicates(self.scores, self._probability, self._values, side)
            if found.copies:
                copies[side] = found.copies
                self._lower("duplicate", found.weight)
                self._probability = self._probabilities(self.scores)
        return copies

    def for_patterns(self, labelled: Ints, pool: Executor) -> list[Pattern]:
        """Gives the patterns, with their pairs numbered as in `scores`."""
        scores, probability = self.scores, self._probability
        if not (patterns := self._patterns(labelled, pool)):
            return []
        log_odds, lowered = logit(probability.clip(max=1 - 1e-13)), np.zeros_like(scores.score)
        for pattern in patterns:
            own = pattern.weights(log_odds, self._structure_weight)
            # The probabilities stop at the odds that a double can hold, and the scores do not.
            own -= (own < 0) * (scores.score[pattern.pairs] - 30).clip(0)
            lowered[pattern.pairs] = np.minimum(lowered[pattern.pairs], own)
        if (at := np.flatnonzero(lowered)).size:
            # Two such pairs may be each other's rivals. Lowered together, they would swap partners.
            wanted = np.minimum(probability[at], expit(log_odds[at] + lowered[at]))
            reached = self._probabilities(scores.rescored(scores.score + lowered))[at]
            lowered[at[(wanted > 0.5) & (reached < wanted - 0.1)]] = 0
            self._lower("pattern", lowered)
        return patterns

    def _patterns(self, labelled: Ints, pool: Executor) -> list[Pattern]:
        likely = np.flatnonzero(self._probability > 0.5)
        keys = np.append(pair_keys(self.scores.left[likely], self.scores.right[likely]), labelled)
        starts = range(0, max(len(keys), 1), _PAIRS_AT_ONCE)
        chunks = [keys[start : start + _PAIRS_AT_ONCE] for start in starts]
        parts = pool.map(partial(_agreements, self._values), chunks, starts)
        found = Agreements._make(map(np.concatenate, zip(*parts, strict=True)))
        is_likely = np.arange(len(keys)) < len(likely)
        is_refused = np.isin(keys, self._problem.rejected)
        doubt = self._problem.settings.pattern_doubt
        patterns = find_patterns(found, is_likely, ~is_likely & ~is_refused, is_refused, doubt)
        return [own._replace(pairs=likely[own.pairs]) for own in patterns if len(own.pairs)]

    def _lower(self, term: str, weights: Floats) -> None:
        scores, at = self.scores, np.flatnonzero(weights)
        self._weights.add(term, pair_keys(scores.left[at], scores.right[at]), weights[at])
        self.scores = scores.rescored(scores.score + weights)

    def _probabilities(self, scores: ScoredPairs) -> Floats:
        """Pairs that are all but impossible change no other pair, and are most of the table."""
        possible, count = scores.score > _IMPOSSIBLE, self._problem.shape[1]
        found = matching_marginals(
            scores.where(possible), count, exclusive=self._problem.exclusive, sweeps=10
        )
        probability = np.zeros(len(scores))
        probability[possible] = found.probability
        return probability


def _agreements(values: Values, keys: Ints, first: int) -> Agreements:
    found = Agreements.of(values.of(keys >> 32, keys.astype(np.int32)))
    return found._replace(pair=found.pair + first)
