"""What the scores and the neighbours say of a pair before anything is learned from the data.

A small network gives a log-likelihood ratio. It reads nothing that depends on the scale of a
model's scores. benchmarks/score_prior.py trains it, on generated data alone.
"""

from pathlib import Path

import numpy as np
from scipy.special import expit

from ea_dgl.common.arrays import Arrays, Bools, Floats, load_arrays
from ea_dgl.decode.calibration.contest import Contest
from ea_dgl.decode.calibration.neighbours import Neighbours
from ea_dgl.scoring.best import sole_best

WEIGHTS = Path(__file__).with_name("score_prior.safetensors")


def prior_inputs(contest: Contest, neighbours: Neighbours) -> Floats:
    """A row for each pair: its own columns, then its rivals' and the whole run's."""
    left, right = contest.ends
    scores, usual = contest.columns(), contest.above_usual()
    lead = scores[:, 0]
    # A first guess at the links, from which to count shared neighbours.
    guess = sole_best(left.entity, usual) * sole_best(right.entity, usual) * expit(2 * lead)
    around = neighbours.columns(contest.pairs, guess)
    rare, agreeing = around[:, 2], around[:, -1]
    # Some models score by neighbours, so that all their candidates share some.
    of_rivals = [_mean_of_rivals(contest, column) for column in (agreeing, rare)]
    firsts, others = (left.place == 0) & (right.place == 0), (left.place > 0) & (right.place > 0)
    of_run = [
        guess.sum() / contest.overlap.left,
        _mean(agreeing, firsts),
        _mean(agreeing, others),
        _mean(lead, firsts) / 2,
    ]
    whole = np.broadcast_to(of_run, (len(lead), len(of_run)))
    return np.column_stack([scores, around, *of_rivals, whole]).astype(np.float32)


def prior_evidence(inputs: Floats, weights: Arrays | None = None) -> Floats:
    """Less the log of the number of entities, which it takes to single one out."""
    weights = weights or load_arrays(WEIGHTS)
    hidden = np.tanh(inputs @ weights["hidden"] + weights["hidden_bias"])
    ratios: Floats = hidden @ weights["out"] + inputs @ weights["direct"] + weights["bias"]
    return ratios


def _mean_of_rivals(contest: Contest, values: Floats) -> Floats:
    left, right = (
        (np.bincount(end.entity, values)[end.entity] - values)
        / (np.bincount(end.entity)[end.entity] - 1).clip(1)
        for end in contest.ends
    )
    means: Floats = (left + right) / 2
    return means


def _mean(values: Floats, mask: Bools) -> float:
    return float(values[mask].sum() / max(int(mask.sum()), 1))
