"""The last pass: fresh scores with their match weights, and the allowances on them."""

from typing import NamedTuple

import numpy as np

from ea_dgl.common.arrays import Arrays, Bools, Floats, Ints
from ea_dgl.common.settings import Side
from ea_dgl.models.pairgraph.allowances import Allowances
from ea_dgl.models.pairgraph.correspondences import field_attributes
from ea_dgl.models.pairgraph.itemised import itemised
from ea_dgl.models.pairgraph.last_scores import LastScoring, Scored
from ea_dgl.models.pairgraph.patterns import Pattern
from ea_dgl.models.pairgraph.search import Search
from ea_dgl.models.pairgraph.values import Values
from ea_dgl.scoring.match_weights import MatchWeights
from ea_dgl.scoring.pairs import ScoredPairs, pair_keys
from ea_dgl.train.model import Task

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
    problem = search.problem
    seeds = task.seeds[~search.snapshot.open_left[task.seeds[:, 0]]][:_MOST_LABELS]
    labelled = np.union1d(pair_keys(*seeds.T), problem.rejected)
    parts = _last_scores(search, labelled, standing)
    search.stop_scoring()
    scored = Scored.joined(parts)
    del parts
    if not problem.values:
        return Outcome(scored.scores, scored.weights, {}, [])
    allowances = Allowances(problem, problem.values, scored)
    duplicates = allowances.for_duplicates()
    patterns = allowances.for_patterns(labelled, search.pool)
    return Outcome(allowances.scores, scored.weights, duplicates, patterns)


def _last_scores(search: Search, labelled: Ints, standing: Standing | None) -> list[Scored]:
    """The `labelled` pairs get match weights, though they are no candidates."""
    snapshot, problem = search.snapshot, search.problem
    by_chance = bool(problem.structure) and search.found_too_little
    explained = search.pool.submit(lambda: itemised(snapshot.examine(labelled), snapshot))
    due = snapshot.open_left & ~standing.rows if standing else snapshot.open_left
    chunks = problem.in_chunks(due, light=problem.is_large) or [np.zeros(0, np.int64)]
    parts = list(search.pool.map(LastScoring(snapshot, search.shortlists, by_chance), chunks))
    if standing:
        parts.append(Scored(standing.scores, standing.structure_weight, standing.weights))
    nobody = np.zeros(0, np.int32)
    nothing = ScoredPairs(nobody, nobody, np.zeros(0, np.float32))
    parts.append(Scored(nothing, nothing.score, explained.result()))
    return parts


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
