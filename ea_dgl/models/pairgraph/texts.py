"""What names and values say of a pair, apart from the values that it shares."""

from collections.abc import Mapping

import numpy as np
import torch

from ea_dgl.common.arrays import Arrays, Floats, Ints
from ea_dgl.common.settings import SIDES
from ea_dgl.common.sparse import Index, Rows, listed_pairs, row_dots, unit_rows
from ea_dgl.models.pairgraph.dictionary import translate
from ea_dgl.models.pairgraph.evidence import Columns
from ea_dgl.scoring.similarity import nearest

_NEAREST = 5
# The views that are learned from the links: the view that each starts from, how much of that it
# keeps, and the least by which a word must raise the chance of a token.
_LEARNED = {
    "name.translated": ("name.words", 1.0, 0.15),
    "name.transcribed": ("name.trigrams", 0.25, 0.04),
}


class Texts:
    def __init__(self, features: Mapping[str, Arrays]) -> None:
        self._views: dict[str, tuple[Rows, ...]] = {}
        self._nearest: dict[str, Ints] = {}
        for source, kind, tokens in [
            ("name", "name_tokens", "trigrams"),
            ("name", "name_tokens", "words"),
            ("values", "values", "words"),
        ]:
            arrays = features[kind]
            if "nearest" in arrays:
                sides = tuple(Rows.stored(arrays, f"{side}.{tokens}") for side in SIDES)
                self._views[f"{source}.{tokens}"], self._nearest[source] = sides, arrays["nearest"]
        if "name" in self._nearest:
            self._views["name.translated"] = self._views["name.words"]
        self._scripts = [
            features["name_tokens"][f"{side}.script"] for side in SIDES if features["name_tokens"]
        ]
        if (
            len(
                {
                    np.bincount(scripts[scripts > 0], minlength=1).argmax()
                    for scripts in self._scripts
                }
            )
            > 1
        ):
            self._views["name.transcribed"] = self._views["name.trigrams"]
        self._indexes = {
            view: Index(self._views[view][1]) for view in _LEARNED if view in self._views
        }
        self._meanings = []
        if vectors := features.get("name_vectors"):
            self._meanings = [_centred(vectors[side]) for side in SIDES]
            left, right = map(torch.from_numpy, self._meanings)
            self._nearest["meaning"] = nearest(left, right, 2 * _NEAREST, "cosine").partners.numpy()

    def propose(self, rows: Ints, weak: Ints) -> list[tuple[Ints, Ints]]:
        """Pairs that read alike. The learned views are searched only for the `weak` rows."""
        pairs = [listed_pairs(rows, table[rows]) for table in self._nearest.values()]
        for view, index in self._indexes.items():
            names = Rows.of(self._views[view][0].matrix()[weak])
            pairs.append(listed_pairs(weak, index.nearest(names, _NEAREST, budget=1000)))
        return pairs

    def of(self, left: Ints, right: Ints) -> Columns:
        columns: Columns = {}
        cosines = {}
        for view, (at_left, at_right) in self._views.items():
            cosines[view] = row_dots(at_left, at_right, left, right)
            if view in ("name.trigrams", "values.words"):
                both = at_left.has_any(left) & at_right.has_any(right)
                columns[f"{view}.comparable"] = both.astype(np.float32)
                columns[f"{view}.same"] = (cosines[view] > 0.999).astype(np.float32)
        if self._scripts:
            script, other = self._scripts[0][left], self._scripts[1][right]
            same = (script == other) & (script > 0)
            columns["name.same_script"] = same.astype(np.float32)
            columns["name.spelling"] = 2 * same * cosines["name.trigrams"]
        if self._meanings:
            dots = np.einsum("ij,ij->i", self._meanings[0][left], self._meanings[1][right])
            cosines["name.meaning"] = dots.clip(0)
        for view, cosine in cosines.items():
            columns[view], columns[f"{view}.high"] = 2 * cosine, 2 * np.square(np.square(cosine))
        return columns

    def learn_dictionary(self, links: Ints) -> None:
        for view, (source, kept, least_lift) in _LEARNED.items():
            if view in self._views:
                own, right = self._views[source]
                learned = translate(self._views["name.words"][0], right, links, least_lift)
                names = unit_rows(kept * own.matrix() + learned)
                self._views[view] = names, right


def _centred(vectors: Floats) -> Floats:
    """Without what all names of a language share, unrelated names have a cosine near 0."""
    named = vectors.any(axis=1, keepdims=True)
    centred = (vectors - vectors.sum(axis=0) / max(int(named.sum()), 1)) * named
    unit: Floats = centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-9)
    return unit
