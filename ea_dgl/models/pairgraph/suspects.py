"""Seeds that the rest of the graphs speak against."""

from concurrent.futures import Executor

import numpy as np
from scipy.special import expit

from ea_dgl.common.arrays import Arrays, Ints
from ea_dgl.models.pairgraph.snapshot import Snapshot
from ea_dgl.scoring.pairs import pair_keys

_SEEDS_AT_ONCE = 3000


def suspect_seeds(seeds: Ints, snapshot: Snapshot, pool: Executor) -> Arrays:
    """Those that are more likely wrong than right, worst first, each with a better partner.

    A lack of support is common among right seeds, so it takes a well supported rival as well.
    """
    seeds = seeds[np.argsort(seeds[:, 0])]
    chunks = np.array_split(seeds, len(seeds) // _SEEDS_AT_ONCE + 1)
    found = list(pool.map(lambda chunk: _check(chunk, snapshot), chunks))
    table = {name: np.concatenate([part[name] for part in found]) for name in found[0]}
    worst = np.argsort(table["score"], kind="stable")[: np.count_nonzero(table["score"] < 0.5)]
    return {name: column[worst] for name, column in table.items()}


def _check(seeds: Ints, snapshot: Snapshot) -> Arrays:
    own = snapshot.examine(pair_keys(*seeds.T)).scores().score
    # A seed that the evidence supports stands, whatever else fits too.
    seeds, own = seeds[own <= 0], own[own <= 0]
    pairs = snapshot.examine(snapshot.candidates(seeds[:, 0], taken_too=True)).scores()
    row = np.searchsorted(seeds[:, 0], pairs.left)
    log_odds = pairs.score.astype(np.float64)
    # A rival counts for less if others claim it, and less again if it is another seed's.
    trust = snapshot.problem.settings.seed_trust
    log_odds -= np.log1p(snapshot.beliefs.demand[pairs.right]).clip(max=10)
    log_odds -= trust * ~snapshot.open_right[pairs.right]
    log_odds[seeds[row, 1] == pairs.right] = -np.inf
    rival, better = np.full(len(seeds), -np.inf), np.full(len(seeds), -1)
    np.maximum.at(rival, row, log_odds)
    best = log_odds == rival[row]
    better[row[best]] = pairs.right[best]
    return {
        "left_entity:left": seeds[:, 0],
        "right_entity:right": seeds[:, 1],
        "score": expit(own - rival + trust),
        "right_entity:better_right": better,
    }
