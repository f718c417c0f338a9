"""One round's state, and the scoring of pairs against it.

A snapshot is never changed, and its bulk is plain arrays. So scoring some rows is a pure function,
which any thread can run, or any process that maps those arrays into its memory.
"""

from copy import copy
from typing import NamedTuple, Self

import numpy as np

from ea_dgl.common.arrays import Floats, Ints, membership
from ea_dgl.common.sorted_keys import equal_keys
from ea_dgl.models.pairgraph.anchors import Anchors, gather_anchors
from ea_dgl.models.pairgraph.beliefs import Beliefs
from ea_dgl.models.pairgraph.learned import Learned
from ea_dgl.models.pairgraph.problem import Problem
from ea_dgl.models.pairgraph.structure import Neighbourhoods
from ea_dgl.models.pairgraph.value_scorer import Terms
from ea_dgl.models.pairgraph.values import ValueEvidence
from ea_dgl.scoring.pairs import ScoredPairs, pair_keys

_LEAST_CARRIED = 0.001


class Examined(NamedTuple):
    """Pairs, sorted, with their evidence and its match weights."""

    left: Ints
    right: Ints
    structure: Floats | None
    structure_weight: Floats
    compared: ValueEvidence | None
    values: Terms | None
    value_weight: Floats
    name_weight: Floats
    match_prior: float

    def scores(self) -> ScoredPairs:
        """The log-odds against both ends staying unmatched."""
        log_odds = self.match_prior + self.structure_weight + self.value_weight + self.name_weight
        return ScoredPairs(self.left, self.right, log_odds.astype(np.float32))


def anchors_of(problem: Problem, given: Ints, beliefs: Beliefs) -> Anchors:
    believed = beliefs.above(problem.settings.least_anchor)
    taken = (membership(given[:, at], problem.shape[at]) for at in (0, 1))
    is_free = ~next(taken)[believed.left] & ~(next(taken)[believed.right] & problem.exclusive)
    certain = ScoredPairs(given[:, 0], given[:, 1], np.ones(len(given)))
    return gather_anchors([certain, believed.where(is_free)], problem.shape[0])


class Snapshot:
    def __init__(
        self, problem: Problem, learned: Learned, given: Ints, beliefs: Beliefs, anchors: Anchors
    ) -> None:
        """The `given` links are certain, and their entities are no candidates."""
        self.problem, self.learned, self.beliefs = problem, learned, beliefs
        self.open_left = ~membership(given[:, 0], problem.shape[0])
        self.open_right = ~(membership(given[:, 1], problem.shape[1]) & problem.exclusive)
        carried = beliefs.above(_LEAST_CARRIED)
        self._carried = carried.where(self.open_left[carried.left] & self.open_right[carried.right])
        self._neighbourhoods = None
        if problem.structure and learned.relations and learned.types:
            self._neighbourhoods = Neighbourhoods(
                problem.structure,
                anchors,
                learned.relations,
                learned.types.vectors,
                self.open_right,
                beliefs.demand,
                problem.settings,
            )

    def without_neighbours(self) -> Self:
        other = copy(self)
        other._neighbourhoods = None
        return other

    def candidates(self, rows: Ints, *, taken_too: bool = False) -> Ints:
        """The pair keys of these sorted left entities, with the open right ones or with all."""
        rows = rows.astype(np.int32)
        weak: Ints = rows
        proposals = [self._carried_for(rows)]
        if self._neighbourhoods:
            # The first round has no beliefs for the other routes to go by.
            widely = len(self.beliefs.scores) > 0
            walked, weak = self._neighbourhoods.propose(rows, taken_too=taken_too, widely=widely)
            proposals += walked
        if self.problem.values and self.learned.names:
            proposals += self.problem.values.propose(rows) + self.learned.names.propose(rows, weak)
        keys = np.sort(np.concatenate([pair_keys(*pairs) for pairs in proposals]))
        is_open = self.open_right[keys.astype(np.int32)] | taken_too
        keys = keys[(np.diff(keys, prepend=-1) > 0) & is_open]
        return keys[~np.isin(keys, self.problem.rejected)]

    def carried(self, rows: Ints) -> Ints:
        """Only the candidates that these entities already have."""
        return pair_keys(*self._carried_for(rows))

    def examine(self, keys: Ints) -> Examined:
        left, right = (keys >> 32).astype(np.int32), keys.astype(np.int32)
        learned, values = self.learned, self.problem.values
        structure = evidence = terms = None
        structure_weight = value_weight = name_weight = np.zeros(len(keys), np.float32)
        if values and learned.values and learned.names:
            evidence = values.of(left, right)
            terms = learned.values.terms(values, evidence)
            value_weight = learned.values.bounded(learned.values.total(terms))
            gain = learned.names.gain(left, right, evidence.record("cosine"))
            name_weight = self.problem.settings.weight_dictionary * gain
        if self._neighbourhoods and learned.structure:
            cosine = evidence.record("cosine") if evidence else value_weight
            alike = {
                "for": value_weight.clip(0, 15) / 4,
                "against": -value_weight.clip(max=0) / 3,
                "cosine": 2 * cosine,
                "high_cosine": 2 * np.square(np.square(cosine)),
                "names": name_weight / 4,
            }
            structure = self._neighbourhoods.of(left, right, alike)
            structure_weight = learned.structure.total(structure, learned.discount)
        prior = learned.overlap.match_prior
        return Examined(
            left,
            right,
            structure,
            structure_weight,
            evidence,
            terms,
            value_weight,
            name_weight,
            prior,
        )

    def _carried_for(self, rows: Ints) -> tuple[Ints, Ints]:
        # Of the same type, or the search would convert the whole table for each chunk.
        own = equal_keys(self._carried.left, rows.astype(self._carried.left.dtype))[1]
        return self._carried.left[own], self._carried.right[own]


def score_rows(snapshot: Snapshot, rows: Ints, *, settled: bool, damped: bool) -> ScoredPairs:
    """The log-odds of these entities' candidates. If they are `settled`, they get no new ones."""
    keys = snapshot.carried(rows) if settled else snapshot.candidates(rows)
    scores = snapshot.examine(keys).scores()
    return snapshot.beliefs.damped(scores) if damped else scores
