"""Learns the overlap and the evidence by expectation-maximisation, with no labels.

A pair's log-odds are the match prior plus its evidence, and belief propagation turns them into
probabilities. The overlap and the evidence are then fitted to those, and so on in turn.

Seeds count only as linked neighbours. The model was trained on them, so their scores say little
of other links.
"""

import math

import numpy as np
from scipy.special import expit

from ea_dgl.common.arrays import Arrays, Floats
from ea_dgl.decode.calibration.contest import Contest
from ea_dgl.decode.calibration.neighbours import Neighbours
from ea_dgl.decode.calibration.score_prior import prior_evidence, prior_inputs
from ea_dgl.decode.newton import newton_step
from ea_dgl.decode.overlap import Overlap
from ea_dgl.decode.propagation import matching_marginals
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.scoring.table import UNSCORED

_ESTIMATES, _STEPS, _NEWTON_STEPS, _SWEEPS = 12, 6, 3, 8
_LEARNED_SHARE = (0.125, 0.5)
"""With hardly a likely link, and once half of the entities have one. Learned evidence alone drifts:
look-alikes compete more often than chance would have it."""
_LEARNED_SHARE_WITH_NAMES = (0.9, 0.75)
"""The prior does not read names. Where links are rare, little else tells them from look-alikes."""
_FEW_LINKS = 50
"""With so many likely links, the learned evidence gets half of its share."""
_HEAD_START = 2
"""For a pair with a limit. Evidence learned from such pairs would mark them down a second time."""
_PRECISION = 0.05
_KNOTS = (0, 0.4, 0.7, 0.8, 0.87, 0.93, 0.97, 0.995)
"""As quantiles. Most pairs are wrong, so the best ones need the finest steps."""
_PAIRS_AT_ONCE = 4096


def calibrated(
    pairs: ScoredPairs,
    neighbours: Neighbours,
    names: Arrays | None = None,
    *,
    exclusive: bool = True,
    limits: ScoredPairs | None = None,
) -> Floats:
    """Each pair's probability. `names` are each side's name vectors, if the model read them.

    No pair becomes more probable than its score in `limits`. That holds in every step, or such
    pairs would still swell the overlap and vouch for their neighbours.
    """
    scored = pairs.where(pairs.score != UNSCORED)
    if not len(scored):
        return np.zeros(len(pairs))
    contest = Contest.of(scored, exclusive=exclusive)
    prior = prior_evidence(prior_inputs(contest, neighbours)) + log_count(contest.overlap)
    most = limits.lookup(contest.pairs.left, contest.pairs.right, 1) if limits else 1
    believed, overlap = with_overlap(contest.pairs, prior, contest.overlap, _ESTIMATES, most)

    # Not how far a pair leads its rivals: that would tell which pairs compete, whatever they are.
    curves = [contest.pairs.score, contest.above_usual()]
    curves += [_name_cosines(contest.pairs, names)] if names else []
    design = np.hstack([*map(_splines, curves), neighbours.columns(contest.pairs, believed)])
    weights, precision = np.zeros(design.shape[1], np.float32), np.full(design.shape[1], _PRECISION)
    share = _learned_share(believed, overlap, has_names=bool(names))
    for step in range(_STEPS):
        for _ in range(_NEWTON_STEPS * (1 if step else 3)):
            weights = newton_step(weights, design, believed, expit(design @ weights), precision)
        learned = design @ weights - overlap.link_rate
        evidence = prior + share * (learned - prior) + _HEAD_START * (most < 1)
        believed, overlap = with_overlap(contest.pairs, evidence, overlap, most=most)
    return contest.pairs.rescored(believed).lookup(pairs.left, pairs.right, 0)


def log_count(overlap: Overlap) -> float:
    return math.log(max(overlap.left, overlap.right))


def with_overlap(
    pairs: ScoredPairs,
    evidence: Floats,
    overlap: Overlap,
    estimates: int = 1,
    most: Floats | float = 1,
) -> tuple[Floats, Overlap]:
    """The probabilities, none above `most`, and the overlap that they add up to."""
    for _ in range(estimates):
        log_odds = pairs.rescored(evidence + overlap.match_prior)
        believed = matching_marginals(
            log_odds, pairs.right.max() + 1, exclusive=overlap.exclusive, sweeps=_SWEEPS
        ).probability.clip(max=most)
        overlap = overlap._replace(links=float(believed.sum()))
    return believed, overlap


def _learned_share(believed: Floats, overlap: Overlap, *, has_names: bool) -> float:
    """Wrong pairs are known by their competing with likely links, so many of those are needed."""
    likely = np.count_nonzero(believed > 0.5)
    shares = _LEARNED_SHARE_WITH_NAMES if has_names else _LEARNED_SHARE
    share = np.interp(likely / min(overlap.left, overlap.right), (0, 0.5), shares)
    return float(share * likely / (likely + _FEW_LINKS))


def _splines(values: Floats) -> Floats:
    """Shape (values, knots). Their weighted sums are the curves that bend only at the knots."""
    knots = np.unique(np.quantile(values, _KNOTS))
    hats = [np.interp(values, knots, peak) for peak in np.eye(len(knots))]
    return np.stack(hats, axis=1, dtype=np.float32)


def _name_cosines(pairs: ScoredPairs, names: Arrays) -> Floats:
    parts = (slice(at, at + _PAIRS_AT_ONCE) for at in range(0, len(pairs), _PAIRS_AT_ONCE))
    ends = ((names["left"][pairs.left[at]], names["right"][pairs.right[at]]) for at in parts)
    return np.concatenate([np.einsum("ij,ij->i", *both) for both in ends])
