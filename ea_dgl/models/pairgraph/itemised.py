"""A pair's log-odds as a sum of match weights that a person can read."""

import numpy as np

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.models.pairgraph.comparison import FIRST_ATTRIBUTE, Cells, Compared
from ea_dgl.models.pairgraph.snapshot import Examined, Snapshot
from ea_dgl.models.pairgraph.structure import STRUCTURE_COLUMNS
from ea_dgl.scoring.match_weights import TERMS, MatchWeights
from ea_dgl.scoring.pairs import pair_keys

_TERM_OF_GROUP = {"two_hop": "two_hop", "types": "types", "values": "records"}


def _term_of(column: str) -> str:
    group, name = column.split(".")
    if group != "neighbours":
        return _TERM_OF_GROUP[group]
    if name == "any":
        # Its weight mostly takes back a prior that is too high.
        return "prior"
    return "missing" if name.endswith(("aligned", "missing", "conflict")) else "shared"


def itemised(pairs: Examined, snapshot: Snapshot) -> MatchWeights:
    learned, values = snapshot.learned, snapshot.problem.values
    terms = np.zeros((len(pairs.left), len(TERMS)), np.float32)
    by_name = dict(zip(TERMS, terms.T, strict=True))
    by_name["prior"] += pairs.match_prior
    by_name["names"] += pairs.name_weight
    if learned.structure and pairs.structure is not None:
        parts = learned.discount * learned.structure.by_column(pairs.structure)
        by_name["prior"] += pairs.structure_weight - parts.sum(axis=1)
        for column, part in zip(STRUCTURE_COLUMNS, parts.T, strict=True):
            by_name[_term_of(column)] += part
    keys = pair_keys(pairs.left, pairs.right)
    if not (values and learned.values and pairs.values and pairs.compared):
        none = np.zeros(0, np.float32)
        return MatchWeights(
            keys, terms, np.zeros(0, np.int32), np.zeros((0, 2), np.int32), none, none
        )
    cells, records = learned.values.weights(pairs.values)
    by_name["records"] += records
    by_name["bound"] += pairs.value_weight - records - pairs.values.summed(cells)
    return with_cells(keys, terms, values.cells, pairs.compared.cells, cells)


def with_cells(
    keys: Ints, terms: Floats, cells: Cells, compared: Compared, weights: Floats
) -> MatchWeights:
    ends = np.stack([compared.left_cell, compared.right_cell], axis=1)
    attributes = np.where(ends < 0, MatchWeights.ABSENT, cells.attribute[ends] - FIRST_ATTRIBUTE)
    equal = np.maximum(compared.column("words.low"), compared.column("within_rounding")) > 0.99
    near = np.maximum(compared.column("trigrams.high"), compared.column("closeness")).clip(max=0.99)
    return MatchWeights(keys, terms, compared.pair, attributes, np.where(equal, 1, near), weights)
