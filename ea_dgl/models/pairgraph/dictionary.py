"""Puts the left names into the right graph's words or letters, as the links so far suggest."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from ea_dgl.common.arrays import Ints
from ea_dgl.common.sparse import Rows

_FOLDS = 4


def translate(words: Rows, tokens: Rows, links: Ints, least_lift: float) -> csr_array:
    """For each left name, the right `tokens` that its `words` make likely, by their rarity.

    A name goes through a dictionary from other entities' links, or a link would vouch for itself.
    """
    has_word, has_token = (rows.holding(rows.values > 0).matrix() for rows in (words, tokens))
    rarity = np.log((has_token.shape[0] + 1) / (has_token.sum(axis=0) + 1)) / 5
    fold = np.arange(has_word.shape[0]) % _FOLDS
    parts = []
    for held_out in range(_FOLDS):
        others = links[fold[links[:, 0]] != held_out]
        sources, targets = has_word[others[:, 0]], has_token[others[:, 1]]
        together = Rows.of(sources.T @ targets)
        word, token = together.owners(), together.columns
        usual = targets.sum(axis=0) / max(len(others), 1)
        lift = together.values / (sources.sum(axis=0)[word] + 2) - usual[token]
        dictionary = together.holding((lift > least_lift) * lift * rarity[token]).merged().matrix()
        chosen = diags_array((fold == held_out).astype(np.float32))
        parts.append(chosen @ words.matrix() @ dictionary)
    return sum(parts[1:], parts[0])
