"""What the scorer learns from: links unknown to the round, and the share with no partner."""

import numpy as np
import torch

from ea_dgl.common.arrays import Ints
from ea_dgl.models.pairgraph.beliefs import Beliefs
from ea_dgl.models.pairgraph.network import Network
from ea_dgl.models.pairgraph.round import Round
from ea_dgl.models.pairgraph.scorer import Examples, PairScorer
from ea_dgl.models.pairgraph.shortlists import places_in_rows

_WIDTH = 12
_MOST_DRAWN = 3000
# Learning from less likely pairs would mostly teach the scorer its own noise.
_LEAST_DRAWN = 0.1


def examples_of(links: Ints, round_: Round, beliefs: Beliefs, scorer: PairScorer) -> Examples:
    """Each link's left entity with its partner, if that is proposed, and the strongest others."""
    rows, partners = links[np.argsort(links[:, 0])].T
    pairs = round_.examine(rows)
    row = np.searchsorted(rows, pairs.left)
    is_partner = partners[row] == pairs.right
    log_free = beliefs.log_free(pairs.left, pairs.right)
    strength = np.where(is_partner, np.inf, scorer.log_odds(pairs.evidence) + log_free)
    place = places_in_rows(pairs.left, strength.astype(np.float32))[0]
    kept = place < _WIDTH

    evidence = np.zeros((len(rows), _WIDTH, len(pairs.columns)), np.float32)
    free = np.full((len(rows), _WIDTH), -np.inf, np.float32)
    evidence[row[kept], place[kept]] = pairs.evidence[kept]
    free[row[kept], place[kept]] = log_free[kept]
    partner = np.full(len(rows), _WIDTH)
    partner[row[is_partner]] = 0
    return Examples(*map(torch.from_numpy, (evidence, free, partner)))


def unmatched_like(hidden: Ints, rows: Ints, left: Network, beliefs: Beliefs) -> float:
    """The share with no partner among entities like the `hidden` seeds, which all have one: how
    much less often an entity of the same degree finds a partner than they do."""
    found = beliefs.matched_share(0.5)
    band = left.degree_bands()
    usual = np.bincount(band[rows], found[rows]) / np.bincount(band[rows]).clip(1)
    return _bounded(1 - (usual[band[hidden[:, 0]]].sum() + 1) / (found[hidden[:, 0]].sum() + 1))


def drawn_links(rows: Ints, beliefs: Beliefs, rng: np.random.Generator) -> tuple[Ints, float]:
    """With no seeds to hide, links drawn from the beliefs, and the share that drew none.

    The scorer sees each row again without its link, so it learns what a chance resemblance looks
    like, and not merely its own opinion.
    """
    drawn = beliefs.draw(_LEAST_DRAWN, rng)
    links = np.stack([drawn.left, drawn.right], axis=1)[np.isin(drawn.left, rows)]
    return rng.permutation(links)[:_MOST_DRAWN], _bounded(1 - len(links) / max(len(rows), 1))


def _bounded(share: float) -> float:
    return float(np.clip(share, 0.01, 0.9))
