"""The scored pairs of two units, or of one, read back for clustering."""

from typing import NamedTuple

import numpy as np
from scipy.special import logit

from ea_dgl.common.arrays import Floats, Ints, load_arrays
from ea_dgl.common.ids import with_indexes
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts import Entities
from ea_dgl.decode.propagation import matching_marginals
from ea_dgl.scoring.pairs import pair_keys
from ea_dgl.scoring.table import ScoreTable
from ea_dgl.stages.linkage.unit import Compared
from ea_dgl.stages.train.stored import load_scorer
from ea_dgl.train.exports import read_export

OWN_SCORES = "own_scores.safetensors"
_NEGLIGIBLE = 0.005


class Scores(NamedTuple):
    left: Ints
    right: Ints
    log_odds: Floats
    """Of being the same thing. Between two units, they allow for each end's rivals."""
    key: Ints
    """Of the pair's match weights."""


def read_scores(compared: Compared) -> Scores:
    folder = compared.scores.folder
    if compared.is_within:
        arrays = load_arrays(folder / OWN_SCORES)
        return Scores(arrays["left"], arrays["right"], arrays["score"], arrays["key"])
    table = load_scorer("ea_dgl.scoring.table:ScoreTable", folder)
    assert isinstance(table, ScoreTable)
    found = matching_marginals(table.pairs, compared.right.graph.summary["entities"]).probability
    pairs = table.pairs.rescored(logit(found.clip(max=1 - 1e-9))).where(found > _NEGLIGIBLE)
    return Scores(pairs.left, pairs.right, pairs.score, pairs.keys)


def doubted_seeds(compared: Compared) -> Scores:
    """Those that the graphs speak against. They still hold, until an answer overrules them."""
    table = read_export(compared.scores.folder, "suspect_seeds", *SIDES, "score")
    if table is None or table.is_empty():
        none = np.zeros(0, np.int64)
        return Scores(none, none, np.zeros(0), none)
    units = compared.left, compared.right
    graphs = {side: Entities.read(at.graph.folder) for side, at in zip(SIDES, units, strict=True)}
    left, right, score = (column.to_numpy() for column in with_indexes(table, **graphs))
    return Scores(left, right, logit(score.clip(1e-9)), pair_keys(left, right))
