"""The state of an alignment, and the round that improves it."""

import math
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np

from ea_dgl.common.arrays import Bools, Floats, Ints
from ea_dgl.common.heap import trim_heap
from ea_dgl.common.workers import on_worker
from ea_dgl.decode.propagation import matching_marginals
from ea_dgl.models.pairgraph.beliefs import Beliefs
from ea_dgl.models.pairgraph.learned import Learned
from ea_dgl.models.pairgraph.problem import FEW_ENTITIES, Problem
from ea_dgl.models.pairgraph.relations import learn_correspondence
from ea_dgl.models.pairgraph.rounds import Round
from ea_dgl.models.pairgraph.shortlists import Ranked, Shortlists, rank
from ea_dgl.models.pairgraph.snapshot import Snapshot, anchors_of, score_rows
from ea_dgl.models.pairgraph.structure_learning import teach_structure, unmatched_share
from ea_dgl.models.pairgraph.value_learning import learn_values
from ea_dgl.models.pairgraph.values import Values
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.train.model import Task

_BEYOND_DOUBT, _CERTAIN = 0.9999, 0.99999
_FEW_SURE = 0.01
_MOSTLY, _USUAL_SHARE = 0.7, 0.4
_FEWEST_LINKS = 20


class Search:
    def __init__(self, task: Task, problem: Problem, pool: Executor) -> None:
        self.problem, self.pool, settings = problem, pool, problem.settings
        self.learned = Learned.untaught(problem, task.features)
        self.beliefs = Beliefs.none(problem.shape, problem.exclusive, settings)
        self.shortlists = Shortlists(problem.shape[0])
        self._moved: Floats = np.zeros(problem.shape[0])
        self._unmatched = 1.0
        self.doubt = 0.0
        """From 0 to 1: how far the links have spread on weights that no seeds have checked."""
        self.history: list[dict[str, float]] = []
        self.snapshot: Snapshot

    def start_from_values(self, task: Task, values: Values) -> None:
        problem, nobody = self.problem, np.zeros((0, 2), np.int64)
        start = self.take_snapshot(Round(nobody, nobody, relearn=False))
        self.learned, scores = learn_values(task, start, self.shortlists, self.pool)
        likely = scores.where(scores.score > 0)
        crosses = self.learned.names and self.learned.names.cross_scripts
        # Where most nearest records are chance, they have shown what chance is like, not links.
        if _FEWEST_LINKS <= len(likely) < _MOSTLY * values.mutual_count and not crosses:
            values.take_as_usual(np.stack([likely.left, likely.right], axis=1), _USUAL_SHARE)
            overlap = start.learned.overlap._replace(fewest=self.learned.overlap.links / 2)
            self.learned = replace(start.learned, overlap=overlap)
            start = self.take_snapshot(Round(nobody, nobody, relearn=False))
            self.learned, scores = learn_values(task, start, self.shortlists, self.pool)
        self.beliefs = Beliefs(scores, problem.shape, problem.exclusive, problem.settings)
        self.history.append({"step": 1, "confident_pairs": len(self.beliefs.above(0.9))})

    def step(self, round_: Round) -> None:
        snapshot, learned = self.take_snapshot(round_), self.learned
        # What these two learn serves the next round, so that they can run beside the scoring.
        teaching = self.pool.submit(
            teach_structure, snapshot, round_.hidden, round_.from_beliefs, round_.optimistic
        )
        sure = self._sure_links(round_.given)[: None if round_.relearn and round_.retype else 0]
        types = learned.types
        typing = self.pool.submit(lambda: types and types.taught_by(sure))
        if len(round_.hidden) >= _FEWEST_LINKS and self.history:
            self._unmatched = unmatched_share(snapshot, round_.hidden)
        due, boost = self._due(round_), self._prior_boost(round_)
        fresh = self._score(due, round_, boost)
        structure, curves = teaching.result()
        self.learned = replace(learned, structure=structure, types=typing.result())

        earlier, kept = self.beliefs, snapshot.open_left & ~due
        self.beliefs = earlier.updated(fresh, kept, snapshot.open_right, boost)
        self._moved = self.beliefs.moved_since(earlier, self.problem.settings.least_change)
        confident = len(round_.given) + len(self.beliefs.above(0.9))
        self.history.append({"step": len(self.history) + 1, **curves, "confident_pairs": confident})

    def take_snapshot(self, round_: Round) -> Snapshot:
        """Count what the round asks for, and fix the state that it scores against."""
        problem, learned, settings = self.problem, self.learned, self.problem.settings
        # The last one's arrays make room for the new.
        vars(self).pop("snapshot", None)
        if problem.is_large:
            trim_heap()
        anchors = anchors_of(problem, round_.given, self.beliefs)
        if problem.structure and round_.relearn:
            graphs = problem.structure.left, problem.structure.right
            self.learned = learned = replace(learned, relations=None)
            relations = on_worker(partial(learn_correspondence, *graphs, anchors, settings))
            learned = replace(learned, relations=relations)
        if learned.names and round_.new_dictionary and "dictionary" not in settings.without:
            names = on_worker(partial(learned.names.taught_by, self._sure_links(round_.given)))
            learned = replace(learned, names=names)
        if round_.new_overlap:
            learned = self._with_new_overlap(learned, round_.given)
        if self.history and not round_.optimistic:
            learned = self._wary(learned)
        self.learned = learned
        self.snapshot = Snapshot(problem, learned, round_.given, self.beliefs, anchors)
        return self.snapshot

    def stop_scoring(self) -> None:
        """Frees the neighbours' evidence, which is most of a snapshot."""
        self.snapshot = self.snapshot.without_neighbours()
        trim_heap()

    @property
    def found_too_little(self) -> bool:
        """Whether so few entities have a sure partner that chance alone could give as many."""
        open_left = self.snapshot.open_left
        unseeded = min(open_left.sum(), self.snapshot.open_right.sum())
        return bool(open_left[self.beliefs.above(0.9).left].sum() < _FEW_SURE * unseeded)

    def _wary(self, learned: Learned) -> Learned:
        problem, settings = self.problem, self.problem.settings
        # The first weights were made for the prior of spreading, and overrate a higher one.
        # That shows most in graphs of a few thousand: smaller ones have few look-alikes, and
        # larger ones have a lower prior anyway.
        excess = max(learned.overlap.match_prior - problem.spreading_prior + 0.5, 0)
        ratio = max(problem.shape) / FEW_ENTITIES
        size = min(ratio, 1, (2.5 / ratio) ** 0.75)
        lowered = math.sqrt(self.doubt) * settings.wariness * size * excess
        structure = learned.structure and learned.structure.doubting_neighbours(lowered)
        # Entities with no partner find look-alikes, and neighbouring look-alikes hold each other
        # up. No example shows that. It matters only where few have a partner.
        # Values catch about half of them.
        most = min(2 * self.doubt, 1) * settings.chance_discount / (2 if problem.values else 1)
        return replace(learned, structure=structure, discount=1 - most * learned.overlap.scarcity)

    def _sure_links(self, given: Ints) -> Ints:
        likely = self.beliefs.above(self.problem.settings.sure)
        return np.concatenate([given, np.stack([likely.left, likely.right], axis=1)])

    def _with_new_overlap(self, learned: Learned, given: Ints) -> Learned:
        """The number of links and the match prior, each found from the other."""
        overlap, scored_by = learned.overlap, learned.overlap.match_prior
        scores = self.beliefs.scores.where(~np.isin(self.beliefs.scores.left, given[:, 0]))
        for _ in range(3 if self.doubt else 1):
            rise = min(overlap.match_prior, self.problem.spreading_prior) - scored_by
            moved = scores.rescored(scores.score + self.doubt**2 * max(rise, 0))
            found = matching_marginals(moved, overlap.right, exclusive=overlap.exclusive, sweeps=3)
            overlap = overlap.counting(moved.score, found.probability, len(given))
        # As far as it is trusted, the structure network has measured the prior in its bias.
        structure = learned.structure and learned.structure.shifted(scored_by - overlap.match_prior)
        return replace(learned, overlap=overlap, structure=structure)

    def _due(self, round_: Round) -> Bools:
        """The entities to score again: all, or those whose neighbours' beliefs have moved."""
        due, structure = self.snapshot.open_left, self.problem.structure
        if self.problem.is_large and not self.doubt:
            due = due & (self.beliefs.matched_share(_CERTAIN) == 0)
        if round_.everyone:
            return due
        moved = self._moved + (structure.left.steps @ self._moved if structure else 0)
        return due & (moved > self.problem.settings.least_change)

    def _settled(self, round_: Round) -> Bools:
        """The entities that get no new candidates."""
        least = _BEYOND_DOUBT if round_.second_look else self.problem.settings.settled
        return self.beliefs.matched_share(least) > 0

    def _score(self, due: Bools, round_: Round, boost: float) -> list[ScoredPairs]:
        settled, damped = self._settled(round_), len(self.history) > 1
        search = partial(_search_rows, self.snapshot, damped, boost * round_.optimistic)
        confirm = partial(score_rows, self.snapshot, settled=True, damped=damped)
        searched = self.pool.map(search, self.problem.in_chunks(due & ~settled))
        confirmed = self.pool.map(confirm, self.problem.in_chunks(due & settled, light=True))
        return [*map(self.shortlists.update, searched), *confirmed]

    def _prior_boost(self, round_: Round) -> float:
        """Links spread further under a prior that is too high. Later rounds take it back."""
        structure, settings = self.snapshot.learned.structure, self.problem.settings
        if not structure:
            return 0
        # Where nearly all have a partner, the entities that are left over should take each other.
        boost = structure.trust * settings.overlap_boost * max(1 - 4 * self._unmatched, 0)
        if round_.optimistic:
            lack = self.problem.spreading_prior - self.learned.overlap.match_prior
            boost += (1 - structure.trust) * settings.sharpness * max(lack, 0)
        return boost


def _search_rows(snapshot: Snapshot, damped: bool, prior_boost: float, rows: Ints) -> Ranked:
    scores = score_rows(snapshot, rows, settled=False, damped=damped)
    return rank(rows, scores, snapshot.beliefs, snapshot.learned.overlap.match_prior, prior_boost)
