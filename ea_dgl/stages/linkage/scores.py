"""The scored pairs of two units, or of one, read back for clustering."""

import numpy as np
from scipy.special import logit

from ea_dgl.common.ids import with_indexes
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts import Entities
from ea_dgl.decode.propagation import matching_marginals
from ea_dgl.models.clustering.average_linkage import HOPELESS
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.scoring.table import ScoreTable
from ea_dgl.stages.linkage.unit import Compared
from ea_dgl.stages.train.stored import load_scorer
from ea_dgl.train.exports import read_export


def read_scores(compared: Compared) -> ScoredPairs:
    """The log-odds of being the same thing. Between two units, they allow for each end's rivals."""
    table = load_scorer("ea_dgl.scoring.table:ScoreTable", compared.scores.folder)
    assert isinstance(table, ScoreTable)
    if compared.is_within:
        return table.pairs
    found = matching_marginals(table.pairs, compared.right.graph.summary["entities"]).probability
    pairs = table.pairs.rescored(logit(found.clip(max=1 - 1e-9)))
    return pairs.where(pairs.score > HOPELESS)


def doubted_seeds(compared: Compared) -> ScoredPairs:
    """Those that the graphs speak against. They still hold, until an answer overrules them."""
    table = read_export(compared.scores.folder, "suspect_seeds", *SIDES, "score")
    if table is None or table.is_empty():
        none = np.zeros(0, np.int64)
        return ScoredPairs(none, none, np.zeros(0))
    units = compared.left, compared.right
    graphs = {side: Entities.read(at.graph.folder) for side, at in zip(SIDES, units, strict=True)}
    left, right, score = (column.to_numpy() for column in with_indexes(table, **graphs))
    return ScoredPairs.collect(left, right, logit(score.clip(1e-9)))
