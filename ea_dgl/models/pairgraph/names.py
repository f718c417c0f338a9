"""Names in different languages: through a dictionary learned from the links, and by meaning."""

from copy import copy
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ea_dgl.common.arrays import Arrays, Floats, Ints
from ea_dgl.common.settings import SIDES
from ea_dgl.common.sorted_keys import spans
from ea_dgl.common.sparse import Index, Rows, listed_pairs, row_dots, unit_rows
from ea_dgl.models.pairgraph.comparison import NAME, Cells
from ea_dgl.models.pairgraph.dictionary import learn_dictionary, translate

_NEAREST = 5
# By the tokens that a word is put into: how much of the name's own tokens is kept, and the least
# by which a word must raise the chance of a token.
_TARGETS = {"words": (1.0, 0.15), "trigrams": (0.25, 0.04)}


class Names:
    def __init__(self, arrays: Arrays, vectors: Arrays | None, left_count: int) -> None:
        cells = Cells.of(arrays)
        words = name_words(cells)
        self._tokens = {"words": _tf_idf(words, cells.word_rarity, left_count)}
        scripts = [part[part > 0] for part in np.split(arrays["script"], [left_count])]
        if not all(map(len, scripts)):
            self._tokens = {}
        # Across scripts, a word's spelling has to be learned too.
        elif np.bincount(scripts[0]).argmax() != np.bincount(scripts[1]).argmax():
            letters = np.ones(len(cells.trigram)), cells.trigram, cells.trigram_starts
            spelling = csr_array(letters, (len(cells.word_rarity), len(cells.trigram_rarity)))
            self._tokens["trigrams"] = _tf_idf(words @ spelling, cells.trigram_rarity, left_count)
        self.cross_scripts = "trigrams" in self._tokens
        self._indexes = {kind: Index(right) for kind, (_, right) in self._tokens.items()}
        self._translated: dict[str, Rows] = {}
        self.dictionaries: dict[str, list[csr_array]] = {}
        self._meanings = [_centred(vectors[side]) for side in SIDES] if vectors else []
        if self._meanings:
            self._by_meaning = _nearest_meanings(*self._meanings)

    def taught_by(self, links: Ints) -> Self:
        """A copy with the dictionaries that these links suggest."""
        return self.with_dictionaries(
            {
                kind: learn_dictionary(self._tokens["words"][0], right, links, _TARGETS[kind][1])
                for kind, (_, right) in self._tokens.items()
            }
        )

    def with_dictionaries(self, dictionaries: dict[str, list[csr_array]]) -> Self:
        """By the kind of token: a table for each fold of the left entities, or one for all."""
        other = copy(self)
        other.dictionaries, other._translated = dictionaries, {}
        for kind in filter(dictionaries.__contains__, self._tokens):
            words, own, tables = self._tokens["words"][0], self._tokens[kind][0], dictionaries[kind]
            learned = translate(words, tables) if len(tables) > 1 else words.matrix() @ tables[0]
            other._translated[kind] = unit_rows(_TARGETS[kind][0] * own.matrix() + learned)
        return other

    def propose(self, rows: Ints, weak: Ints) -> list[tuple[Ints, Ints]]:
        """The translations are searched only for the `weak` rows."""
        pairs = [listed_pairs(rows, self._by_meaning[rows])] if self._meanings else []
        for kind, translated in self._translated.items():
            found = self._indexes[kind].nearest(Rows.of(translated.matrix()[weak]), _NEAREST, 1000)
            pairs.append(listed_pairs(weak, found))
        return pairs

    def gain(self, left: Ints, right: Ints, cosine: Floats) -> Floats:
        """By how much a translation or the meaning beats both the plain words and `cosine`."""
        if self._tokens:
            cosine = np.maximum(cosine, row_dots(*self._tokens["words"], left, right))
        found = [
            row_dots(translated, self._tokens[kind][1], left, right)
            for kind, translated in self._translated.items()
        ]
        if self._meanings:
            found.append(np.einsum("ij,ij->i", self._meanings[0][left], self._meanings[1][right]))
        return sum(((column - cosine).clip(0) for column in found), np.zeros_like(cosine))


def name_words(cells: Cells) -> csr_array:
    named = np.flatnonzero(cells.attribute == NAME)
    owners = np.searchsorted(cells.cell_starts, named, "right") - 1
    cell, at = spans(cells.word_starts[named], np.diff(cells.word_starts)[named])
    shape = len(cells.cell_starts) - 1, len(cells.word_rarity)
    return csr_array((np.ones(len(at), np.float32), (owners[cell], cells.word[at])), shape)


def _tf_idf(holds: csr_array, rarity: Floats, left_count: int) -> tuple[Rows, Rows]:
    rows = Rows.of(holds)
    weighted = unit_rows(rows.holding(rarity[rows.columns] + 0.02).matrix()).matrix()
    return Rows.of(weighted[:left_count]), Rows.of(weighted[left_count:])


def _nearest_meanings(left: Floats, right: Floats) -> Ints:
    # Imported here, so that `ea-dgl match` starts without PyTorch.
    import torch

    from ea_dgl.scoring.similarity import nearest

    ends = torch.from_numpy(left), torch.from_numpy(right)
    return nearest(*ends, 2 * _NEAREST, "cosine").partners.numpy()


def _centred(vectors: Floats) -> Floats:
    """Without what all names of a language share, unrelated names have a cosine near 0."""
    named = vectors.any(axis=1, keepdims=True)
    centred = (vectors - vectors.sum(axis=0) / max(int(named.sum()), 1)) * named
    unit: Floats = centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-9)
    return unit
