"""Which pairs of one source's records are scored, and their log-odds of being one thing."""

from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import expit

from ea_dgl.common.arrays import Floats, Ints, offsets
from ea_dgl.common.sorted_keys import equal_keys, is_among
from ea_dgl.models.clustering.average_linkage import LIMITS, AverageLinkage, Edges
from ea_dgl.models.pairgraph.itemised import with_cells
from ea_dgl.models.pairgraph.within.prior import Pairs, Sample, WithinPrior, sampled_pairs
from ea_dgl.models.pairgraph.within.values import OwnValues
from ea_dgl.scoring.match_weights import TERMS, MatchWeights
from ea_dgl.scoring.pairs import ScoredPairs, grouped, pair_keys, places_within

_MOST_SAMPLED = 5000
_PAIRS_AT_ONCE = 10_000
_HOPELESS = -4.0
"""Log-odds. Pairs under it keep no match weights."""
_COSINE_MARGIN = 0.1
_FOLLOWED, _FOLLOWED_LOG_ODDS = 4, -1.0
_CROWDED, _SEARCHES, _PAIRS_PER_TWO = 5, 3, 6
_STATED_SHARE, _MOST_STATED_RISE = 0.02, 3.0


class OwnLinks(NamedTuple):
    """By record, with the smaller end first."""

    scores: ScoredPairs
    weights: MatchWeights


def own_links(values: OwnValues, copied: Ints, stated: bool, pool: Executor) -> OwnLinks:
    """The `copied` records have equal copies. If duplicates are `stated`, some are expected."""
    search = _Search(values, copied, stated, pool)
    search.score(copied, copied)
    search.score_neighbours()
    for _ in range(2):
        search.score(*search.neighbours_of_neighbours())
    for _ in range(_SEARCHES):
        search.score(*search.between_crowds())
    return OwnLinks(search.scores, MatchWeights.joined(search.weights))


class _Search:
    def __init__(self, values: OwnValues, copied: Ints, stated: bool, pool: Executor) -> None:
        self.values, self.pool, self.prior = values, pool, WithinPrior.trained()
        none = np.zeros(0, np.int32)
        self.scores = ScoredPairs(none, none, np.zeros(0, np.float32))
        self.weights: list[MatchWeights] = []
        # Records are numbered by a hash, so the first ones are a random sample.
        described = np.flatnonzero(values.described)
        rows = described[:_MOST_SAMPLED]
        left, right = sampled_pairs(values, rows, copied)
        pairs = Pairs.of(values, left, right, values.of(left, right))
        row = torch.from_numpy(np.searchsorted(rows, left))
        sample = Sample(pairs, row, len(rows), values.slot_count, values.log_count)
        self.context, log_odds = self.prior.passes(sample)[-1]
        self.rise = _rise(log_odds.numpy(), len(rows)) if stated else 0
        hopeful = pairs.records[log_odds + self.rise > _HOPELESS, 0].numpy()
        self.least_cosine = hopeful.min(initial=0.8) - _COSINE_MARGIN

    def score_neighbours(self) -> None:
        """Those that read far less alike than any hopeful pair of the sample are left out."""
        values = self.values
        left, right = values.neighbours(np.flatnonzero(values.best_cosine > self.least_cosine))
        near = values.cosines(left, right) > self.least_cosine
        self.score(left[near], right[near])

    def neighbours_of_neighbours(self) -> tuple[Ints, Ints]:
        """These pairs tell a cluster from a chain."""
        likely = self.scores.where(self.scores.score > _FOLLOWED_LOG_ODDS)
        middle, end = np.append(likely.left, likely.right), np.append(likely.right, likely.left)
        followed = np.flatnonzero(places_within(middle, np.tile(likely.score, 2)) < _FOLLOWED)
        followed = followed[grouped(middle[followed])]
        first, second = equal_keys(middle[followed], middle)
        one, other = end[first], end[followed][second]
        return one[one != other], other[one != other]

    def between_crowds(self) -> tuple[Ints, Ints]:
        """A thing with many copies falls into parts, whose records are nearest only to their own
        part. So one record of each large cluster looks for the other large clusters."""
        scores, count = self.scores, len(self.values.described)
        edges = Edges.of(scores.left, scores.right, scores.score.clip(*LIMITS))
        label = AverageLinkage().cluster(edges, np.arange(count))
        size = np.bincount(label, minlength=count)
        crowds = np.flatnonzero(size >= _CROWDED)
        if len(crowds) < 2:
            return crowds[:0], crowds[:0]
        one, other = self.values.nearest_among(crowds, _CROWDED)
        near = self.values.cosines(one, other) > self.least_cosine
        members, starts = grouped(label), offsets(label, count)
        rng = np.random.default_rng(len(scores))
        one, other = (np.repeat(end[near], _PAIRS_PER_TWO) for end in (one, other))
        one, other = (members[starts[end] + rng.integers(size[end])] for end in (one, other))
        return one, other

    def score(self, one: Ints, other: Ints) -> None:
        keys = np.unique(pair_keys(np.minimum(one, other), np.maximum(one, other)))
        keys = keys[~is_among(self.scores.keys, keys)]
        chunks = np.array_split(keys, len(keys) // _PAIRS_AT_ONCE + 1)
        log_odds, weights = zip(*self.pool.map(self._weigh, chunks), strict=True)
        self.weights += weights
        keys = np.append(self.scores.keys, keys)
        order = np.argsort(keys, kind="stable")
        ends = (keys[order] >> 32).astype(np.int32), keys[order].astype(np.int32)
        self.scores = ScoredPairs(*ends, np.concatenate([self.scores.score, *log_odds])[order])

    def _weigh(self, keys: Ints) -> tuple[Floats, MatchWeights]:
        values, left, right = self.values, keys >> 32, keys.astype(np.int32)
        found = values.of(left, right)
        weighed = self.prior(Pairs.of(values, left, right, found), self.context, values.log_count)
        cells, log_odds = weighed[0].numpy(), weighed[1].numpy() + np.float32(self.rise)
        terms = np.zeros((len(keys), len(TERMS)), np.float32)
        terms[:, TERMS.index("prior")] = prior = self.rise - values.log_count
        by_cells = np.bincount(found.cells.pair, cells, len(keys))
        terms[:, TERMS.index("records")] = log_odds - prior - by_cells
        weights = with_cells(keys, terms, values.cells, found.cells, cells)
        return log_odds, weights.only(log_odds > _HOPELESS)


def _rise(log_odds: Floats, rows: int) -> float:
    """What the log-odds need so that a usual share of the records has a duplicate."""
    rises = np.linspace(0, _MOST_STATED_RISE, 13)
    expected = expit(log_odds + rises[:, None]).sum(axis=1)
    return float(rises[np.searchsorted(expected[:-1], _STATED_SHARE * rows)])
