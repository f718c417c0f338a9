"""Puts the left names into the right graph's words or letters, as the links so far suggest."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from ea_dgl.common.arrays import Ints
from ea_dgl.common.sparse import Rows

_FOLDS = 4


def learn_dictionary(words: Rows, tokens: Rows, links: Ints, least_lift: float) -> list[csr_array]:
    """How much each left word raises the chance of each right token, times the token's rarity.

    There is one table for each fold of the left entities, learned from the other folds' links.
    Otherwise a link would vouch for itself.
    """
    has_word, has_token = (rows.holding(rows.values > 0).matrix() for rows in (words, tokens))
    rarity = np.log((has_token.shape[0] + 1) / (has_token.sum(axis=0) + 1)) / 5
    tables = []
    for fold in range(_FOLDS):
        others = links[links[:, 0] % _FOLDS != fold]
        sources, targets = has_word[others[:, 0]], has_token[others[:, 1]]
        together = Rows.of(sources.T @ targets)
        word, token = together.owners(), together.columns
        usual = targets.sum(axis=0) / max(len(others), 1)
        lift = together.values / (sources.sum(axis=0)[word] + 2) - usual[token]
        tables.append(
            together.holding((lift > least_lift) * lift * rarity[token]).merged().matrix()
        )
    return tables


def translate(words: Rows, tables: list[csr_array]) -> csr_array:
    folds = np.arange(len(words.starts) - 1) % _FOLDS
    parts = [
        diags_array((folds == fold).astype(np.float32)) @ words.matrix() @ table
        for fold, table in enumerate(tables)
    ]
    return sum(parts[1:], parts[0])
