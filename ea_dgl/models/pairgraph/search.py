"""The state of an alignment, and the round that improves it."""

from concurrent.futures import Executor
from functools import partial
from typing import Literal

import numpy as np

from ea_dgl.common.arrays import Arrays, Floats, Ints
from ea_dgl.models.pairgraph.beliefs import Beliefs
from ea_dgl.models.pairgraph.ground import Ground
from ea_dgl.models.pairgraph.kinds import Kinds
from ea_dgl.models.pairgraph.lessons import drawn_links, examples_of, unmatched_like
from ea_dgl.models.pairgraph.round import Examined, Round
from ea_dgl.models.pairgraph.scorer import PairScorer
from ea_dgl.models.pairgraph.shortlists import Shortlists
from ea_dgl.models.pairgraph.suspects import suspect_seeds
from ea_dgl.scoring.pairs import ScoredPairs

_SETTLED = 0.995
_BEYOND_DOUBT = 0.9999
_STIRRED = 0.05
_SURE = 0.85
_HOPELESS = 0.25
"""The share of entities without a partner at which no hope is left."""
_FEWEST_EXAMPLES = 10


class Search:
    def __init__(self, ground: Ground, pool: Executor, seed: int, hope: float) -> None:
        self.ground, self._pool, self._seed = ground, pool, seed
        self._hope, self._unmatched = hope, 0.0
        self._rng = np.random.default_rng(seed)
        self.beliefs = Beliefs.none(ground.shape, ground.exclusive)
        self._shortlists = Shortlists(ground.shape[0])
        self._kinds = Kinds(ground.left, ground.right, seed)
        self._moved: Floats = np.zeros(ground.shape[0])
        self.history: list[dict[str, float]] = []
        self.round: Round
        self._scorer: PairScorer

    def step(
        self,
        given: Ints,
        teacher: Ints | Literal["itself"] | None,
        *,
        everyone: bool,
        settled_too: bool = False,
    ) -> None:
        """One round from the `given` links. The scorer also learns from the `teacher`: links
        hidden from the round, or its own beliefs.

        Unless `everyone` is wanted, only entities whose neighbours' beliefs moved are rescored.
        Those that are all but sure of their partner get no new candidates, unless `settled_too`.
        """
        number, likely = len(self.history), self.beliefs.above(_SURE)
        sure = np.concatenate([given, np.stack([likely.left, likely.right], axis=1)])
        relearn = everyone or number % 2 == 0
        if number % 3 == 0:
            self.ground.texts.learn_dictionary(sure)
        known = None if relearn else self.round.relations
        self.round = round_ = Round(self.ground, given, self.beliefs, self._kinds.vectors, known)
        rows = np.flatnonzero(round_.open_left)
        if not number:
            columns = round_.weigh(rows[:0], rows[:0]).columns
            self._scorer = PairScorer(columns, max(self.ground.shape), self._seed)

        due = round_.open_left.copy()
        if not everyone:
            due &= self.ground.left.steps @ self._moved + self._moved > _STIRRED
        settled = self.beliefs.matched_share(_BEYOND_DOUBT if settled_too else _SETTLED) > 0
        # What is learned serves the next round, so that both can run at once.
        scorer = self._scorer.frozen()
        lesson = self._pool.submit(self._learn, teacher, rows)
        kinds = self._pool.submit(self._kinds.learn, sure if relearn else sure[:0])
        jobs = [
            partial(self._search, chunk, scorer) for chunk in self.ground.in_chunks(due & ~settled)
        ]
        jobs += [
            partial(self._confirm, chunk, scorer) for chunk in self.ground.in_chunks(due & settled)
        ]
        fresh = list(self._pool.map(lambda job: job(), jobs))
        record = {"step": number + 1} | lesson.result()
        kinds.result()

        earlier = self.beliefs
        # The first round cannot tell how many entities have no partner.
        hope = self._hope * max(1 - self._unmatched / _HOPELESS, 0) if number else 0
        self.beliefs = earlier.updated(fresh, round_.open_left & ~due, round_.open_right, hope)
        self._moved = self.beliefs.moved_since(earlier, _STIRRED)
        self.history.append(record | {"confident_pairs": len(given) + len(self.beliefs.above(0.9))})

    def forget_weaker_half(self) -> None:
        """Early guesses hold each other up. Made again, they profit from what is now known."""
        self.beliefs = self.beliefs.firmer_half()

    def scores(self) -> ScoredPairs:
        """The log-odds of the pairs in play, and of the runners-up."""
        return self._shortlists.around(self.beliefs, self.round.open_left, self.round.open_right)

    def allow_for_unmatched(self) -> None:
        """Links spread under a hopeful prior. Lower it to fit the share that found no partner."""
        rows = np.flatnonzero(self.round.open_left)
        self._scorer.expect(drawn_links(rows, self.beliefs, self._rng)[1])

    def _learn(self, teacher: Ints | Literal["itself"] | None, rows: Ints) -> dict[str, float]:
        if teacher is None:
            return {}
        if isinstance(teacher, str):
            links, unmatched = drawn_links(rows, self.beliefs, self._rng)
        else:
            links = teacher
            unmatched = unmatched_like(teacher, rows, self.ground.left, self.beliefs)
        self._unmatched = unmatched
        if len(links) < _FEWEST_EXAMPLES:
            return {}
        examples = examples_of(links, self.round, self.beliefs, self._scorer)
        return {"loss": self._scorer.learn(examples, unmatched)}

    def suspects(self, seeds: Ints) -> Arrays:
        return suspect_seeds(seeds, self.round, self._scorer, self._pool)

    def _search(self, rows: Ints, scorer: PairScorer) -> ScoredPairs:
        scores = self._scored(self.round.examine(rows), scorer)
        return self._shortlists.update(
            rows, scores, self.beliefs.log_free(scores.left, scores.right)
        )

    def _confirm(self, rows: Ints, scorer: PairScorer) -> ScoredPairs:
        return self._scored(self.round.reexamine(rows), scorer)

    def _scored(self, pairs: Examined, scorer: PairScorer) -> ScoredPairs:
        scores = ScoredPairs(pairs.left, pairs.right, scorer.log_odds(pairs.evidence))
        return self.beliefs.damped(scores) if len(self.history) > 1 else scores
