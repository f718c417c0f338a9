"""Ranking and matching metrics. Tied scores share their places, so no order can earn a hit."""

import numpy as np
import polars as pl
from scipy.special import digamma

from ea_dgl.common.arrays import Ints
from ea_dgl.common.settings import SIDES
from ea_dgl.scoring.pairs import ScoredPairs, shared_places
from ea_dgl.scoring.scorer import Scorer


def gold_places(ranked: ScoredPairs, scorer: Scorer, gold: Ints, among: Ints) -> tuple[Ints, Ints]:
    """The first and last place that each gold partner shares.

    The decoder's candidates come first, in its order. The rest follow in the model's order.
    """
    left, right = gold.T
    score = ranked.lookup(left, right, -np.inf)
    first, last = shared_places(ranked, left, score)
    outside = np.isneginf(score)
    if outside.any():
        model_first, model_last = scorer.places(left[outside], right[outside], among)
        first[outside] = np.maximum(first[outside], model_first)
        last[outside] = np.maximum(first[outside], model_last)
    return first, last


def hits_at(k: int, first: Ints, last: Ints) -> float:
    return float(np.clip((k + 1 - first) / (last + 1 - first), 0, 1).mean())


def ranking_metrics(first: Ints, last: Ints) -> dict[str, float]:
    """The expected values, were every tie broken at random."""
    # digamma(last + 1) - digamma(first) is the sum of 1/place from first to last.
    reciprocal = (digamma(last + 1) - digamma(first)) / (last + 1 - first)
    hits = {f"hits@{k}": hits_at(k, first, last) for k in (1, 5, 10)}
    return hits | {"mr": float((first + last).mean() / 2), "mrr": float(reciprocal.mean())}


def judge(pairs: pl.DataFrame, gold: pl.DataFrame, *, complete: bool = False) -> pl.DataFrame:
    """The pairs of which the gold knows either end, with whether each is `correct`.

    A `complete` gold judges every pair.
    """
    known = [pl.col(side).is_in(gold[side].drop_nulls().implode()) for side in SIDES]
    return (
        pairs.filter(known[0] | known[1] | complete)
        .join(gold.with_columns(correct=True), on=SIDES, how="left", maintain_order="left")
        .with_columns(pl.col("correct").fill_null(False))
    )


def matching_metrics(
    matches: pl.DataFrame, gold: pl.DataFrame, *, complete: bool = False
) -> dict[str, float]:
    judged = judge(matches, gold, complete=complete)
    correct, wanted = int(judged["correct"].sum()), len(gold.drop_nulls())
    return {
        "precision": correct / max(len(judged), 1),
        "recall": correct / max(wanted, 1),
        "f1": 2 * correct / max(len(judged) + wanted, 1),
        "judged": len(judged),
        "links": len(matches),
    }
