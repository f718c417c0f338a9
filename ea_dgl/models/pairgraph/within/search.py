"""Which pairs of one source's records are scored, and their log-odds of being one thing."""

import math
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import expit

from ea_dgl.common.arrays import Floats, Ints, offsets
from ea_dgl.common.sorted_keys import equal_keys, is_among
from ea_dgl.models.clustering.average_linkage import HOPELESS
from ea_dgl.models.pairgraph.itemised import with_cells
from ea_dgl.models.pairgraph.within.prior import Pairs, Sample, WithinPrior, sampled_pairs
from ea_dgl.models.pairgraph.within.single_differences import corrections, kinds_of
from ea_dgl.models.pairgraph.within.transitivity import MOST_RISE, clusters, shown_rise
from ea_dgl.models.pairgraph.within.values import OwnValues
from ea_dgl.scoring.match_weights import TERMS, MatchWeights
from ea_dgl.scoring.pairs import ScoredPairs, grouped, pair_keys, places_within

_MOST_SAMPLED = 5000
_PAIRS_AT_ONCE = 10_000
_LOST_SHARE, _MARGIN_ROWS, _MARGINS = 0.001, 3000, (0.02, 0.2)
_FOLLOWED, _FOLLOWED_LOG_ODDS = 4, -1.0
_CROWDED, _SEARCHES, _PAIRS_PER_TWO = 5, 3, 6
_STATED_SHARE, _MOST_STATED_RISE = 0.02, 2.0


class OwnLinks(NamedTuple):
    scores: ScoredPairs
    weights: MatchWeights


def own_links(values: OwnValues, stated: bool, pool: Executor) -> OwnLinks:
    """By record, with the smaller end first. If duplicates are `stated`, some are expected."""
    search = _Search(values, stated, pool)
    search.score(values.copied, values.copied)
    search.widen()
    first_rise = search.rise
    search.rise = shown_rise(search.scores, len(values.described), first_rise)
    if search.rise > first_rise + 1:
        search.widen()
    weights = MatchWeights.joined(search.weights)
    weights.terms[:, TERMS.index("prior")] += search.rise
    scores = search.risen()
    corrected = corrections(scores, search.kinds)
    weights.add("records", scores.keys, corrected)
    return OwnLinks(scores.rescored(scores.score + corrected), weights)


class _Search:
    def __init__(self, values: OwnValues, stated: bool, pool: Executor) -> None:
        self.values, self.pool, self.prior = values, pool, WithinPrior.trained()
        none = np.zeros(0, np.int32)
        self.scores = ScoredPairs(none, none, np.zeros(0, np.float32))
        self.kinds = none
        self.weights: list[MatchWeights] = []
        # Records are numbered by a hash, so the first ones are a random sample.
        described = np.flatnonzero(values.described)
        rows = described[:_MOST_SAMPLED]
        left, right = sampled_pairs(values, rows)
        pairs = Pairs.of(values, left, right, values.of(left, right))
        row = torch.from_numpy(np.searchsorted(rows, left))
        sample = Sample(pairs, row, len(rows), values.slot_count, values.log_count)
        self.context, log_odds = self.prior.passes(sample)[-1]
        # Only the sum of a pair's weights is fixed. Each cell is shown against a usual near miss.
        missed = (1.001 - log_odds.sigmoid())[pairs.pair]
        totals = (
            np.bincount(pairs.slot, column, values.slot_count)
            for column in (missed * self.prior(pairs, self.context, values.log_count)[0], missed)
        )
        self.usual = (next(totals) / next(totals).clip(1e-9)).astype(np.float32)
        self.sampled = pairs.records[:, 0].numpy(), log_odds.numpy()
        self.rise = _stated_rise(log_odds.numpy(), len(rows)) if stated else 0
        """What is added to all `scores`."""

    def risen(self) -> ScoredPairs:
        return self.scores.rescored(self.scores.score + np.float32(self.rise))

    def widen(self) -> None:
        values, least = self.values, self._least_cosine()

        def alike(one: Ints, other: Ints) -> tuple[Ints, Ints]:
            near = values.cosines(one, other) > least
            return one[near], other[near]

        self.score(*alike(*values.neighbours(np.flatnonzero(values.best_cosine > least))))
        for _ in range(2):
            self.score(*self.neighbours_of_neighbours())
        # A thing with many copies falls into parts, whose records are nearest only to their own
        # part. So one record of each large cluster looks for the other large clusters.
        for _ in range(_SEARCHES):
            label, before = clusters(self.risen(), len(values.described)), len(self.scores)
            crowds = np.flatnonzero(np.bincount(label) >= _CROWDED)
            if len(crowds) > 1:
                found = alike(*values.nearest_among(crowds, _CROWDED))
                self.score(*_some_members(label, found, before))
            if len(self.scores) < 1.01 * before:
                break

    def _least_cosine(self) -> float:
        """Less alike than this are next to none of the pairs that the sample believes."""
        cosine, log_odds = self.sampled
        order = np.argsort(cosine)
        believed = np.cumsum(expit(log_odds + self.rise)[order] ** 2)
        lowest = cosine[order][believed > _LOST_SHARE * believed.max(initial=1)].min(initial=0.8)
        # A small source has time for a wide margin.
        return float(lowest - np.clip(_MARGIN_ROWS / len(self.values.described), *_MARGINS))

    def neighbours_of_neighbours(self) -> tuple[Ints, Ints]:
        """These pairs tell a cluster from a chain."""
        likely = self.scores.where(self.scores.score + self.rise > _FOLLOWED_LOG_ODDS)
        middle, end = np.append(likely.left, likely.right), np.append(likely.right, likely.left)
        followed = np.flatnonzero(places_within(middle, np.tile(likely.score, 2)) < _FOLLOWED)
        followed = followed[grouped(middle[followed])]
        first, second = equal_keys(middle[followed], middle)
        one, other = end[first], end[followed][second]
        return one[one != other], other[one != other]

    def score(self, one: Ints, other: Ints) -> None:
        keys = np.unique(pair_keys(np.minimum(one, other), np.maximum(one, other)))
        keys = keys[~is_among(self.scores.keys, keys)]
        chunks = np.array_split(keys, len(keys) // _PAIRS_AT_ONCE + 1)
        log_odds, kinds, weights = zip(*self.pool.map(self._weigh, chunks), strict=True)
        self.weights += weights
        keys = np.append(self.scores.keys, keys)
        order = np.argsort(keys, kind="stable")
        self.kinds = np.concatenate([self.kinds, *kinds])[order]
        ends = (keys[order] >> 32).astype(np.int32), keys[order].astype(np.int32)
        self.scores = ScoredPairs(*ends, np.concatenate([self.scores.score, *log_odds])[order])

    def _weigh(self, keys: Ints) -> tuple[Floats, Ints, MatchWeights]:
        values, left, right = self.values, keys >> 32, keys.astype(np.int32)
        found = values.of(left, right)
        pairs = Pairs.of(values, left, right, found)
        weighed = self.prior(pairs, self.context, values.log_count)
        cells, log_odds = weighed[0].numpy() - self.usual[found.slot], weighed[1].numpy()
        log_odds = np.minimum(log_odds, values.most_log_odds[[left, right]].max(axis=0))
        terms = np.zeros((len(keys), len(TERMS)), np.float32)
        terms[:, TERMS.index("prior")] = prior = -values.log_count
        by_cells = np.bincount(found.cells.pair, cells, len(keys))
        terms[:, TERMS.index("records")] = log_odds - prior - by_cells
        weights = with_cells(keys, terms, values.cells, found.cells, cells)
        return log_odds, kinds_of(pairs), weights.only(log_odds + MOST_RISE > HOPELESS)


def _some_members(label: Ints, two: tuple[Ints, Ints], random_seed: int) -> tuple[Ints, Ints]:
    """A few pairs of members for each two clusters."""
    members, starts = grouped(label), offsets(label, len(label))
    rng, ends = np.random.default_rng(random_seed), np.repeat(two, _PAIRS_PER_TWO, axis=1)
    one, other = members[rng.integers(starts[ends], starts[ends + 1])]
    return one, other


def _stated_rise(log_odds: Floats, rows: int) -> float:
    """What the sample's log-odds need so that a usual share of its records has a duplicate."""
    wanted = np.sort(log_odds)[::-1][: math.ceil(_STATED_SHARE * rows)]
    return float(np.clip(0.1 - wanted.min(initial=np.inf), 0, _MOST_STATED_RISE))
