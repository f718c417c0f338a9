"""Learns the overlap, and corrects the value weights, by expectation-maximisation.

No labels are needed, since an entity has at most one partner. A kind of pair that is mostly right
seldom competes with a sure link, and a kind that is mostly chance does so all the time. Seeds and
answers are pairs whose outcome is known. They stand among the others in their true proportion, so
seeds that are the easy cases cannot bend the weights.
"""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ea_dgl.common.arrays import Bools, Floats, Ints
from ea_dgl.decode.newton import newton_step
from ea_dgl.decode.overlap import Overlap
from ea_dgl.decode.propagation import matching_marginals
from ea_dgl.models.pairgraph.learned import Learned
from ea_dgl.models.pairgraph.shortlists import Ranked, Shortlists, rank
from ea_dgl.models.pairgraph.snapshot import Snapshot
from ea_dgl.models.pairgraph.value_scorer import RECORD_TERMS, Terms, ValueScorer
from ea_dgl.scoring.pairs import ScoredPairs, pair_keys
from ea_dgl.train.model import Task

_STEPS, _FEWEST_STEPS, _PAIRS_IN_ALL = 25, 4, 6_000_000
_MOST_ESTIMATES = 20
_NEGLIGIBLE = 0.05
_CONVERGED = 0.002
_MOST_TEACHING = 40_000
_HOPELESS = -8.0
"""The log-odds under which a pair is left out. To choose by rank would favour the uncontested."""
_ANSWER_TRUST = 25.0


class _Part(NamedTuple):
    """The pairs of some left entities that stand a chance."""

    keys: Ints
    terms: Terms
    name_weight: Floats
    reads_alike: Bools
    """Other pairs are here for their label alone, and are no fair sample to learn from."""


def learn_values(
    task: Task, snapshot: Snapshot, shortlists: Shortlists, pool: Executor
) -> tuple[Learned, ScoredPairs]:
    """From the values alone: the `snapshot` has no links and no structure. Also gives the
    log-odds of the pairs that read alike, and lists them."""
    problem, learned = snapshot.problem, snapshot.learned
    scorer, overlap = learned.values, learned.overlap
    assert scorer
    labelled = np.concatenate([pair_keys(*task.seeds.T), problem.rejected])
    count = problem.shape[0]
    chunks = np.array_split(np.arange(count), len(problem.in_chunks(np.ones(count, bool))))
    parts = []
    for part, ranked in pool.map(partial(_plausible, snapshot, np.sort(labelled)), chunks):
        parts.append(part)
        shortlists.update(ranked)
    keys = np.concatenate([part.keys for part in parts])
    left, right = (keys >> 32).astype(np.int32), keys.astype(np.int32)
    # A seed may be wrong, so it only raises the odds. An answer settles them.
    known = 2.0 * problem.settings.seed_trust * np.isin(keys, pair_keys(*task.seeds.T))
    known += _ANSWER_TRUST * np.isin(keys, pair_keys(*task.confirmed.T))
    known -= _ANSWER_TRUST * np.isin(keys, problem.rejected)

    def weights(by: ValueScorer) -> Floats:
        return np.concatenate([by.total(part.terms) + part.name_weight for part in parts])

    # Entities are numbered by a hash, so the first ones are a random sample.
    enough = np.searchsorted(np.cumsum([len(part.keys) for part in parts]), _MOST_TEACHING) + 1
    design = np.concatenate(
        [scorer.design(p.terms) * p.reads_alike[:, None] for p in parts[:enough]]
    )
    evidence = weights(scorer)
    earlier: Floats = np.zeros(len(keys))
    for step in range(np.clip(_PAIRS_IN_ALL // max(len(keys), 1), _FEWEST_STEPS, _STEPS)):
        # The overlap settles first, or the weights would learn to suit a wrong one.
        for _ in range(2 if step else _MOST_ESTIMATES):
            pairs = ScoredPairs(left, right, evidence + known + overlap.match_prior)
            found = matching_marginals(
                pairs, problem.shape[1], exclusive=problem.exclusive, sweeps=6
            )
            before, overlap = overlap.links, overlap.counting(pairs.score, found.probability)
            if abs(overlap.links - before) < 0.01 * before:
                break
        if np.abs(found.probability - earlier).sum() < _CONVERGED * overlap.links:
            break
        earlier = found.probability
        if not step:
            deviation = _deviation(snapshot, overlap)
        if deviation < _NEGLIGIBLE:
            break
        alone = expit(evidence[: len(design)] + overlap.link_rate)
        scorer = _newton_step(scorer, design, earlier[: len(design)], alone, deviation)
        evidence = weights(scorer)
    scores = ScoredPairs(left, right, (evidence + overlap.match_prior).astype(np.float32))
    return replace(learned, values=scorer, overlap=overlap), scores.where(known >= 0)


def _deviation(snapshot: Snapshot, overlap: Overlap) -> float:
    """How far the weights may move. Where entities have aligned neighbours, the structure network
    corrects them instead. Across scripts, most links do not read alike yet."""
    problem, names = snapshot.problem, snapshot.learned.names
    if "learning" in problem.settings.without or (names and names.cross_scripts):
        return 0
    isolated = float(np.mean(problem.structure.left.degree == 0)) if problem.structure else 1
    return problem.settings.value_deviation * max(isolated, overlap.scarcity)


def _plausible(snapshot: Snapshot, labelled: Ints, rows: Ints) -> tuple[_Part, Ranked]:
    """The `rows` follow each other, and the `labelled` pairs are sorted."""
    own = labelled[slice(*np.searchsorted(labelled, [int(rows[0]) << 32, int(rows[-1] + 1) << 32]))]
    alike = snapshot.candidates(rows)
    keys = np.union1d(alike, own)
    pairs = snapshot.examine(keys)
    assert pairs.values
    scores = pairs.scores()
    kept = (scores.score > _HOPELESS) | np.isin(keys, own)
    return _Part(
        keys[kept],
        pairs.values.only(kept),
        pairs.name_weight[kept],
        np.isin(keys[kept], np.append(alike, snapshot.problem.rejected)),
    ), rank(rows, scores, snapshot.beliefs, pairs.match_prior)


def _newton_step(
    scorer: ValueScorer, design: Floats, believed: Floats, alone: Floats, deviation: float
) -> ValueScorer:
    """For the logistic regression of the beliefs on the evidence. `alone` is what it predicts."""
    precision = np.full(len(scorer.corrections), deviation**-2)
    scorer.split(precision)[1][RECORD_TERMS.index("prior")] *= 4
    return replace(
        scorer, corrections=newton_step(scorer.corrections, design, believed, alone, precision)
    )
