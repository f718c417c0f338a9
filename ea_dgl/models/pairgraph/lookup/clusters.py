"""The weights for finding a new entity's cluster.

Clusters come from several runs, none of whose weights fit all sources. But the clusters themselves
say what their members are like. So some members are looked up as if they were new, and the value
weights are corrected until each finds its own cluster, or none if it is alone.
"""

from dataclasses import replace

import numpy as np

from ea_dgl.common.arrays import Arrays, Bools, Floats, Ints
from ea_dgl.decode.newton import newton_step
from ea_dgl.decode.propagation import matching_marginals
from ea_dgl.models.pairgraph.lookup.retrieval import Retrieval
from ea_dgl.models.pairgraph.restored import TaughtValues
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.models.pairgraph.value_scorer import ValueScorer
from ea_dgl.scoring.pairs import ScoredPairs, pair_keys, places_within

_STEPS = 12
_FEWEST_EXAMPLES = 10
_LEAST_SHARE = 0.05


def best_of_clusters(scores: ScoredPairs, cluster: Ints) -> Bools:
    """The pairs that stand for a cluster: each new entity's with the member that fits it best."""
    groups = np.unique(pair_keys(scores.left, cluster[scores.right]), return_inverse=True)[1]
    is_best: Bools = places_within(groups, scores.score) == 0
    return is_best


def cluster_arrays(index: Arrays, sample: Arrays, own: Ints, settings: PairGraphSettings) -> Arrays:
    """`sample` has the cells of the members `own`, read as new entities."""
    retrieval, cluster = Retrieval(index, settings), index["cluster"]
    query = retrieval.query(sample, own)
    is_mate = cluster[query.rights[query.right]] == cluster[own[query.left]]
    has_examples = len(np.unique(query.left[is_mate])) >= _FEWEST_EXAMPLES
    if not has_examples:
        # With hardly a cluster to go by, a new entity must read much like a known one.
        query = retrieval.query(sample)
        is_mate = query.rights[query.right] == own[query.left]
    left, right, values = query.left, query.right, query.values
    nearest = is_mate & (places_within(left, values.cosines(left, right) + is_mate) == 0)
    share = float(nearest.sum() / len(own) if has_examples else 0.5)
    share = min(max(share, _LEAST_SHARE), 1 - _LEAST_SHARE)
    values.take_as_usual(np.stack([left[nearest], right[nearest]], axis=1), share)
    prior = np.log(share / (1 - share) / len(np.unique(cluster)))

    scorer = ValueScorer.untaught(values, settings, cross_scripts=False)
    terms = scorer.terms(values, values.of(left, right))
    design = scorer.design(terms)
    precision = np.full(design.shape[1], settings.value_deviation**-2)
    for _ in range(_STEPS * has_examples):
        scores = ScoredPairs(left, right, scorer.total(terms) + prior)
        best = best_of_clusters(scores, cluster[query.rights])
        wanted, found = is_mate[best].astype(np.float64), _chances(scores.where(best))
        corrections = newton_step(scorer.corrections, design[best], wanted, found, precision)
        scorer = replace(scorer, corrections=corrections)
    return TaughtValues.learned(values, scorer).arrays() | {"match_prior": np.array(prior)}


def _chances(scores: ScoredPairs) -> Floats:
    return matching_marginals(scores, scores.right.max() + 1, exclusive=False).probability
