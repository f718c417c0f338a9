"""A search that starts from an earlier result, and rescores only what the changes reach.

The weights stay as they were learned. A change first reaches the entities that it is about, and
their candidates. A second round scores the neighbours of those whose beliefs have moved.
"""

from concurrent.futures import Executor

import numpy as np

from ea_dgl.common.arrays import Arrays, Bools, Ints, membership
from ea_dgl.models.pairgraph.beliefs import Beliefs
from ea_dgl.models.pairgraph.final import Standing
from ea_dgl.models.pairgraph.learned import Learned
from ea_dgl.models.pairgraph.problem import Problem
from ea_dgl.models.pairgraph.reapplied import restore
from ea_dgl.models.pairgraph.restored import Saved
from ea_dgl.models.pairgraph.rounds import Round
from ea_dgl.models.pairgraph.schedule import without
from ea_dgl.models.pairgraph.search import Search
from ea_dgl.models.pairgraph.shortlists import rank
from ea_dgl.models.pairgraph.suspects import suspect_seeds
from ea_dgl.scoring.match_weights import TERMS
from ea_dgl.scoring.pairs import ScoredPairs, pair_keys
from ea_dgl.train.earlier import Changes, Earlier
from ea_dgl.train.model import Task

_LEAST_MOVE = 0.2
"""Of a belief, for its neighbours to be scored again. Less made no link better."""
_IN_PLAY = 0.01
_NEAREST = 2
_WIDEST_FAN = 50
_ALLOWANCES = [TERMS.index(term) for term in ("duplicate", "pattern")]
_STRUCTURE = [TERMS.index(term) for term in ("prior", "shared", "missing", "two_hop", "types")]


class WarmSearch(Search):
    def __init__(self, task: Task, earlier: Earlier, problem: Problem, pool: Executor) -> None:
        super().__init__(task, problem, pool)
        self._task, self._earlier, saved = task, earlier, Saved(earlier.learned)
        self.learned = restore(self.learned, saved, problem)
        self._scores = _before_allowances(earlier)
        self.beliefs = self._believing(self._scores, saved.number("boost"))
        self._reached, self._afresh = np.zeros((2, problem.shape[0]), bool)
        self.rescored = np.zeros(problem.shape[0], bool)

    def run(self) -> Arrays:
        """Gives the seeds that it doubts."""
        task, earlier, problem = self._task, self._earlier, self.problem
        seeds = without(task.seeds, task.confirmed[:, 0])
        is_old = np.isin(pair_keys(*seeds.T), pair_keys(*earlier.seeds.T))
        doubted = seeds[is_old & np.isin(seeds[:, 0], earlier.doubted)]
        given = without(task.seeds, doubted[:, 0])
        self._find_reach(without(earlier.seeds, earlier.doubted), given)
        names = self.learned.names
        spreads = bool(problem.structure or (names and names.cross_scripts))
        self.step(Round(given, given[:0], retype=False, new_dictionary=spreads))
        task.progress(1, 2)
        is_changed = _touched(earlier.left)[seeds[:, 0]] | _touched(earlier.right)[seeds[:, 1]]
        is_due = ~is_old | is_changed | np.isin(seeds[:, 0], doubted[:, 0])
        suspects = suspect_seeds(seeds[is_due], self.snapshot, self.pool)
        self._reached[np.setdiff1d(suspects["left_entity:left"], doubted[:, 0])] = True
        round_ = Round(without(task.seeds, suspects["left_entity:left"]), given[:0], relearn=False)
        if problem.structure or self._reached.any():
            self.step(round_)
        task.progress(2, 2)
        self.take_snapshot(round_)
        return suspects

    def standing(self) -> Standing:
        """The earlier scores of all that no change has reached."""
        rows, open_right = self.snapshot.open_left & ~self.rescored, self.snapshot.open_right
        scores = self._scores.where(rows[self._scores.left] & open_right[self._scores.right])
        keys = self._earlier.weights.keys
        is_kept = (keys >= 0) & rows[keys >> 32] & open_right[keys.astype(np.int32)]
        # The last pass explains the rejected pairs anew.
        weights = self._earlier.weights.only(is_kept & ~np.isin(keys, self.problem.rejected))
        weights.terms[:, _ALLOWANCES] = 0
        structure = np.zeros(len(scores), np.float32)
        if self.problem.structure:
            summed = weights.terms[:, _STRUCTURE].sum(axis=1) - self.learned.overlap.match_prior
            structure[np.searchsorted(scores.keys, weights.keys)] = summed
        return Standing(rows, scores, structure, weights)

    def _believing(self, scores: ScoredPairs, boost: float) -> Beliefs:
        problem = self.problem
        rows, prior = np.arange(problem.shape[0]), self.learned.overlap.match_prior
        self.shortlists.update(rank(rows, scores, self.beliefs, prior))
        in_play = scores.where(scores.score > -problem.settings.out_of_play - boost)
        return Beliefs(in_play, problem.shape, problem.exclusive, problem.settings, boost)

    def _find_reach(self, given_before: Ints, given: Ints) -> None:
        earlier, (lefts, rights) = self._earlier, self.problem.shape
        differing = np.setxor1d(pair_keys(*given_before.T), pair_keys(*given.T))
        parted = np.append(earlier.bereft[0], differing >> 32)
        freed = membership(np.append(earlier.bereft[1], differing.astype(np.int32)), rights)
        likely = self.beliefs.above(_IN_PLAY)
        pairs = np.concatenate([given, np.stack([likely.left, likely.right], axis=1)])
        self._afresh = earlier.left.values | membership(parted, lefts)
        self._afresh[pairs[earlier.right.values[pairs[:, 1]], 0]] = True
        if self.problem.values:
            # A record that is new or has changed may be the partner of those that it reads like.
            nearest = self._task.features["cells"]["nearest"]
            alike = nearest[lefts:][earlier.right.values | freed, :_NEAREST]
            self._afresh[alike[alike >= 0]] = True
            self._afresh |= earlier.right.values[nearest[:lefts, 0]] & (nearest[:lefts, 0] >= 0)
        self._reached = self._afresh | _touched(earlier.left)
        self._reached[pairs[_touched(earlier.right)[pairs[:, 1]], 0]] = True
        # Where only an unlikely candidate has changed, the last pass is enough.
        rivals = self.beliefs.scores
        self.rescored[rivals.left[earlier.right.values[rivals.right]]] = True
        if structure := self.problem.structure:
            self._moved[parted] = 1
            # A right entity without a sure partner is proposed through its neighbours' partners.
            is_open = self.beliefs.demand < 20
            is_open[given[:, 1]] = not self.problem.exclusive
            ends = np.concatenate([earlier.right.added_edges, earlier.right.added_edges[:, ::-1]])
            via = membership(ends[is_open[ends[:, 0]], 1], rights)
            via |= structure.right.steps @ freed.astype(np.float32) > 0
            via &= structure.right.degree <= _WIDEST_FAN
            through = membership(pairs[via[pairs[:, 1]], 0], lefts).astype(np.float32)
            is_unsettled = self.beliefs.matched_share(self.problem.settings.settled) == 0
            self._reached |= is_unsettled & (structure.left.steps @ through > 0)

    def _wary(self, learned: Learned) -> Learned:
        return learned

    def _prior_boost(self, round_: Round) -> float:
        return self.beliefs.prior_boost

    def _due(self, round_: Round) -> Bools:
        self._moved[self._moved < _LEAST_MOVE] = 0
        due = (super()._due(round_) | self._reached) & self.snapshot.open_left
        self._reached = np.zeros_like(due)
        self.rescored |= due
        return due

    def _settled(self, round_: Round) -> Bools:
        afresh, self._afresh = self._afresh, np.zeros_like(self._afresh)
        return super()._settled(round_) & ~afresh


def _touched(changes: Changes) -> Bools:
    ends = np.append(changes.added_edges, changes.removed_edges)
    return changes.values | membership(ends[ends >= 0], len(changes.values))


def _before_allowances(earlier: Earlier) -> ScoredPairs:
    """The last pass allows for duplicates and patterns, and does so anew."""
    scores, weights = earlier.scores, earlier.weights
    lowered = weights.terms[:, _ALLOWANCES].sum(axis=1) * (weights.keys >= 0)
    raised = scores.score.copy()
    raised[np.searchsorted(scores.keys, weights.keys[lowered != 0])] -= lowered[lowered != 0]
    return scores.rescored(raised)
