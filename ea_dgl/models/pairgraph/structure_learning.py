"""What the structure network learns from: known links, and the share with no partner."""

import numpy as np
import torch

from ea_dgl.common.arrays import Ints, offsets
from ea_dgl.models.pairgraph.shortlists import places_in_rows
from ea_dgl.models.pairgraph.snapshot import Snapshot
from ea_dgl.models.pairgraph.structure_scorer import Examples, StructureScorer
from ea_dgl.models.pairgraph.tuning import PairGraphSettings

_WIDTH = 12
_READS_SAME = 0.8
_MOST_DRAWN, FEWEST_EXAMPLES = 2000, 10
# Learning from less likely pairs would mostly teach the scorer its own noise.
_LEAST_DRAWN = 0.1


def teach_structure(
    snapshot: Snapshot, hidden: Ints, from_beliefs: bool, optimistic: bool
) -> tuple[StructureScorer | None, dict[str, float]]:
    """From seeds that the round does not know of and, as far as those are too few, from links
    that it believes in. Also gives the loss.

    The scorer sees each row again without its link. So it learns what chance looks like, and not
    merely its own opinion.
    """
    scorer = snapshot.learned.structure
    if not scorer or not (len(hidden) or from_beliefs):
        return scorer, {}
    settings, values = snapshot.problem.settings, snapshot.problem.values
    # Seeds from an exact join need no structure, and so cannot show what it is worth.
    telling = int((values.cosines(*hidden.T) < _READS_SAME).sum()) if values else len(hidden)
    share = trust_in(telling, settings)
    drawn, unmatched = _drawn_links(snapshot)
    drawn = drawn[: int((1 - share) * _MOST_DRAWN * from_beliefs)]
    used = hidden[: round(share * len(hidden))]
    drawn = drawn[~np.isin(drawn[:, 0], used[:, 0])]
    links = np.concatenate([used, drawn])
    if len(links) < FEWEST_EXAMPLES:
        return scorer, {}
    examples = _examples(snapshot, links)
    if len(used):
        weights = len(drawn), len(used)
        unmatched = np.average(
            [unmatched, unmatched_share(snapshot, hidden)],
            weights=weights,
        )
    if optimistic:
        # From few examples this share is a rough guess, and must not stop links from spreading.
        unmatched = min(unmatched, max(share**4, 0.3))
    trust = trust_in(telling + len(drawn), settings)
    scorer, loss = scorer.taught(examples, unmatched, trust)
    return scorer, {"loss": loss}


def trust_in(examples: int, settings: PairGraphSettings) -> float:
    return examples**2 / (examples**2 + settings.trusted_examples**2 + 1e-9)


def _drawn_links(snapshot: Snapshot) -> tuple[Ints, float]:
    """At most one partner per left entity, by its probability, and the share that drew none."""
    likely = snapshot.beliefs.above(_LEAST_DRAWN)
    likely = likely.where(snapshot.open_left[likely.left])
    rng = np.random.default_rng(snapshot.problem.settings.seed)
    before = np.cumsum(likely.score) - likely.score
    before -= before[offsets(likely.left, len(snapshot.open_left))[likely.left]]
    luck = rng.random(len(snapshot.open_left))[likely.left]
    drawn = likely.where((before <= luck) & (luck < before + likely.score))
    unmatched = 1 - len(drawn) / max(int(snapshot.open_left.sum()), 1)
    return np.stack([drawn.left, drawn.right], axis=1), float(np.clip(unmatched, 0.01, 0.99))


def _examples(snapshot: Snapshot, links: Ints) -> Examples:
    """Each link's left entity with its partner, if that is proposed, and the strongest others."""
    rows, partners = links[np.argsort(links[:, 0])].T
    pairs = snapshot.examine(snapshot.candidates(rows))
    assert pairs.structure is not None
    row = np.searchsorted(rows, pairs.left)
    is_partner = partners[row] == pairs.right
    offset = pairs.match_prior + pairs.value_weight + pairs.name_weight
    offset += snapshot.beliefs.log_free(pairs.left, pairs.right)
    strength = np.where(is_partner, np.inf, pairs.structure_weight + offset)
    place = places_in_rows(pairs.left, strength.astype(np.float32))[0]
    kept = place < _WIDTH

    evidence = np.zeros((len(rows), _WIDTH, pairs.structure.shape[1]), np.float32)
    others = np.full((len(rows), _WIDTH), -np.inf, np.float32)
    evidence[row[kept], place[kept]] = pairs.structure[kept]
    others[row[kept], place[kept]] = offset[kept]
    partner = np.full(len(rows), _WIDTH)
    partner[row[is_partner]] = 0
    return Examples(*map(torch.from_numpy, (evidence, others, partner)))


def unmatched_share(snapshot: Snapshot, hidden: Ints) -> float:
    """The share with no partner among entities like the `hidden` seeds, which all have one: how
    much less often an entity of the same degree finds a partner than they do."""
    assert snapshot.problem.structure
    found, rows = snapshot.beliefs.matched_share(0.5), np.flatnonzero(snapshot.open_left)
    band = snapshot.problem.structure.left.degree_bands()
    usual = np.bincount(band[rows], found[rows]) / np.bincount(band[rows]).clip(1)
    matched = (usual[band[hidden[:, 0]]].sum() + 1) / (found[hidden[:, 0]].sum() + 1)
    return float(np.clip(1 - matched, 0.01, 0.99))
