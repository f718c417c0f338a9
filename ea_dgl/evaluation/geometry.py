"""What the model's raw scores among the test entities look like, and what decoders make of them."""

from functools import partial
from importlib import import_module
from types import ModuleType

import numpy as np

from ea_dgl.common.arrays import Floats, Ints, offsets
from ea_dgl.common.threads import side_by_side
from ea_dgl.decode.registry import decoder_module
from ea_dgl.decode.settings import DecodeSettings
from ea_dgl.evaluation.metrics import hits_at
from ea_dgl.evaluation.record import CANDIDATES, Place
from ea_dgl.scoring.best import sole_best
from ea_dgl.scoring.pairs import ScoredPairs, grouped, shared_places
from ea_dgl.scoring.table import UNSCORED

_DECODERS = ("greedy", "csls", "sinkhorn", "stable")
"""Beside the run's own: `belief` needs log-odds, and `assignment` is slow."""
_HUB_BANDS = {"0": 0, "1": 1, "2 to 4": 2, "5 or more": 5}


def shortlist(pairs: ScoredPairs) -> tuple[ScoredPairs, Floats]:
    """The pairs among the best of either end, ties included, and each left entity's best scores."""
    pairs = pairs.where(pairs.score != UNSCORED)
    order = np.argsort(-pairs.score)
    left, right = (
        _best_scores(end[order], pairs.score[order]) for end in (pairs.left, pairs.right)
    )
    least = np.minimum(left[:, -1][pairs.left], right[:, -1][pairs.right])
    return pairs.where(pairs.score >= least), left


def _best_scores(groups: Ints, falling: Floats) -> Floats:
    """Shape (groups, CANDIDATES), padded with minus infinity."""
    by_group = grouped(groups)
    starts = offsets(groups, 0)
    places = starts[:-1, None] + np.arange(CANDIDATES)
    return np.where(places < starts[1:, None], falling[by_group.take(places, mode="clip")], -np.inf)


def top_five(best_scores: Floats) -> list[Place]:
    places = []
    for column in best_scores.T[:5]:
        if len(scores := column[np.isfinite(column)].astype(np.float64)):
            low, median, high = np.quantile(scores, (0.25, 0.5, 0.75))
            places.append(
                Place(mean=scores.mean(), lower_quartile=low, median=median, upper_quartile=high)
            )
    return places


def hubness(pairs: ScoredPairs, right: Ints) -> dict[str, float]:
    """A left entity whose best partners tie counts for none of them."""
    best = pairs.right[sole_best(pairs.left, pairs.score)]
    times = np.bincount(best, minlength=right.max() + 1)[right]
    counts, _ = np.histogram(times, [*_HUB_BANDS.values(), np.inf])
    return dict(zip(_HUB_BANDS, (counts / len(right)).tolist(), strict=True))


def directions(pairs: ScoredPairs, gold: Ints) -> dict[str, dict[str, float]]:
    order = grouped(pairs.right)
    turned = ScoredPairs(pairs.right[order], pairs.left[order], pairs.score[order])
    return {
        "left to right": _hits(pairs, gold, 1, 5, 10),
        "right to left": _hits(turned, gold[grouped(gold[:, 1]), ::-1], 1, 5, 10),
    }


def decoders(
    pairs: ScoredPairs, gold: Ints, settings: DecodeSettings, own: str
) -> dict[str, float]:
    settings = settings.model_copy(update={"csls_k": min(settings.csls_k, CANDIDATES)})

    def hits(decoder: ModuleType) -> float:
        return _hits(pairs.rescored(decoder.decode(pairs, settings).score), gold, 1)["hits@1"]

    names = dict.fromkeys([*_DECODERS, own])
    calls = (partial(hits, import_module(decoder_module(name))) for name in names)
    return dict(zip(names, side_by_side(*calls), strict=True))


def _hits(pairs: ScoredPairs, gold: Ints, *ks: int) -> dict[str, float]:
    score = pairs.lookup(gold[:, 0], gold[:, 1], -np.inf)
    first, last = shared_places(pairs, gold[:, 0], score)
    first[np.isneginf(score)] = last[np.isneginf(score)] = CANDIDATES + 1
    return {f"hits@{k}": hits_at(k, first, last) for k in ks}
