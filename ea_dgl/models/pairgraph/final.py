"""The last pass: each entity's listed candidates, scored afresh, with their match weights."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from ea_dgl.common.arrays import Arrays, Bools, Floats, Ints
from ea_dgl.common.settings import SIDES, Side
from ea_dgl.decode.propagation import matching_marginals
from ea_dgl.models.pairgraph.correspondences import field_attributes
from ea_dgl.models.pairgraph.duplicates import find_duplicates
from ea_dgl.models.pairgraph.itemised import itemised
from ea_dgl.models.pairgraph.patterns import Agreements, Pattern, find_patterns
from ea_dgl.models.pairgraph.search import Search
from ea_dgl.models.pairgraph.shortlists import places_in_rows
from ea_dgl.models.pairgraph.snapshot import Snapshot
from ea_dgl.models.pairgraph.values import Values
from ea_dgl.scoring.match_weights import MatchWeights
from ea_dgl.scoring.pairs import ScoredPairs, pair_keys
from ea_dgl.train.model import Task

_MOST_ITEMISED = 2_000_000
_CHANCE_LEVEL = 1.0
_MOST_LABELS = 5000


class Outcome(NamedTuple):
    scores: ScoredPairs
    weights: MatchWeights
    duplicates: dict[Side, int]
    patterns: list[Pattern]


class Standing(NamedTuple):
    """What an earlier run found for the left entities that need no new scores."""

    rows: Bools
    scores: ScoredPairs
    """Before the allowances for duplicates and patterns."""
    structure_weight: Floats
    weights: MatchWeights


def conclude(task: Task, search: Search, standing: Standing | None = None) -> Outcome:
    snapshot, problem = search.snapshot, search.problem
    places = max(_MOST_ITEMISED // problem.shape[0], 1)

    by_chance = bool(problem.structure) and search.found_too_little

    def score(rows: Ints) -> tuple[ScoredPairs, Floats, MatchWeights]:
        keys = np.union1d(search.shortlists.listed(rows), snapshot.carried(rows))
        pairs = snapshot.examine(keys[snapshot.open_right[keys.astype(np.int32)]])
        scores, items = pairs.scores(), itemised(pairs, snapshot)
        if by_chance:
            # Neighbours alone then make no link. A soft limit keeps the order of the pairs.
            most = (pairs.value_weight + pairs.name_weight).clip(0) - _CHANCE_LEVEL
            lowered = -np.logaddexp(0, scores.score - most)
            scores = scores.rescored(scores.score + lowered)
            items.add("scarcity", scores.keys, lowered)
        strength = scores.score + search.beliefs.log_free(scores.left, scores.right)
        shown = places_in_rows(scores.left, strength.astype(np.float32))[0] < places
        return scores, pairs.structure_weight, items.only(shown)

    due = snapshot.open_left & ~standing.rows if standing else snapshot.open_left
    scored = list(search.pool.map(score, problem.in_chunks(due) or [np.zeros(0, np.int64)]))
    if standing:
        scored.append((standing.scores, standing.structure_weight, standing.weights))
    parts, structure, items = zip(*scored, strict=True)
    scores = ScoredPairs.merged(parts)
    given = np.flatnonzero(~snapshot.open_left[task.seeds[:, 0]])[:_MOST_LABELS]
    labelled = np.union1d(pair_keys(*task.seeds[given].T), problem.rejected)
    weights = MatchWeights.joined([*items, itemised(snapshot.examine(labelled), snapshot)])
    if not problem.values:
        return Outcome(scores, weights, {}, [])

    def probabilities() -> Floats:
        count, exclusive = problem.shape[1], problem.exclusive
        return matching_marginals(scores, count, exclusive=exclusive, sweeps=10).probability

    duplicates, probability = {}, probabilities()
    for side in SIDES if problem.exclusive else SIDES[1:]:
        found = find_duplicates(scores, probability, problem.values, side)
        if found.copies:
            duplicates[side], scores = found.copies, scores.rescored(scores.score + found.weight)
            weights.add("duplicate", scores.keys, found.weight)
            probability = probabilities()

    patterns = _patterns(snapshot, scores, probability, labelled)
    log_odds, lowered = logit(probability.clip(max=1 - 1e-13)), np.zeros(len(scores), np.float32)
    order = np.argsort(np.concatenate([part.left for part in parts]), kind="stable")
    structure_weight = np.concatenate(structure)[order]
    for pattern in patterns:
        own = pattern.weights(log_odds, structure_weight)
        # The probabilities stop at the odds that a double can hold, and the scores do not.
        own -= (own < 0) * (scores.score[pattern.pairs] - 30).clip(0)
        lowered[pattern.pairs] = np.minimum(lowered[pattern.pairs], own)
    if lowered.any():
        # Two such pairs may be each other's rivals. Lowered together, they would swap partners.
        before, scores = scores, scores.rescored(scores.score + lowered)
        wanted = np.minimum(probability, expit(log_odds + lowered))
        lowered[(wanted > 0.5) & (probabilities() < wanted - 0.1)] = 0
        scores = before
    weights.add("pattern", scores.keys, lowered)
    return Outcome(scores.rescored(scores.score + lowered), weights, duplicates, patterns)


def _patterns(
    snapshot: Snapshot, scores: ScoredPairs, probability: Floats, labelled: Ints
) -> list[Pattern]:
    """The patterns, with their pairs numbered as in `scores`."""
    values, settings = snapshot.problem.values, snapshot.problem.settings
    assert values
    likely = np.flatnonzero(probability > 0.5)
    keys = np.concatenate([scores.keys[likely], labelled])
    found = Agreements.of(values.of(keys >> 32, keys.astype(np.int32)))
    is_likely, is_refused = (
        np.arange(len(keys)) < len(likely),
        np.isin(keys, snapshot.problem.rejected),
    )
    patterns = find_patterns(
        found, is_likely, ~is_likely & ~is_refused, is_refused, settings.pattern_doubt
    )
    return [
        pattern._replace(pairs=likely[pattern.pairs]) for pattern in patterns if len(pattern.pairs)
    ]


def pattern_table(values: Values, scores: ScoredPairs, patterns: list[Pattern]) -> Arrays:
    pairs = np.concatenate([pattern.pairs for pattern in patterns])
    sizes = [len(pattern.pairs) for pattern in patterns]
    ends = field_attributes(values)[[pattern.field for pattern in patterns]].repeat(sizes, axis=0)
    return {
        "left_entity:left": scores.left[pairs],
        "right_entity:right": scores.right[pairs],
        "left_attribute": ends[:, 0],
        "right_attribute": ends[:, 1],
        "share_right": np.repeat([pattern.share_right for pattern in patterns], sizes),
    }
