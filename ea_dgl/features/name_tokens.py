"""Names as sparse rows, and each left entity's nearest right entities by name."""

from pathlib import Path

import numpy as np
import polars as pl

from ea_dgl.common.arrays import Arrays, Ints
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts import Entities
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.features.spelling import compare_spellings
from ea_dgl.features.text import NOT_ASCII
from ea_dgl.features.tokens import halves, in_latin_letters, plain, tf_idf, words

_NEAREST = 10
_LONGEST_NAME = 200
_SCRIPTS = "Hiragana Katakana Hangul Han Cyrillic Greek Arabic Hebrew Devanagari Thai"


def build(left: Path, right: Path, settings: FeatureSettings) -> Arrays:
    """Empty unless both graphs have names."""
    sides = [Entities.read(folder)["name"] for folder in (left, right)]
    if not all(names.count() for names in sides):
        return {}
    names, left_count = plain(pl.concat(sides).str.head(_LONGEST_NAME)), len(sides[0])
    spelt = compare_spellings(in_latin_letters(names), left_count, _NEAREST)
    worded = halves(tf_idf(words(names, character_pairs=True)), left_count)
    scripts = np.split(_scripts(names), [left_count])
    arrays: Arrays = {"nearest": spelt.nearest}
    for at, (side, trigrams) in enumerate(zip(SIDES, (spelt.left, spelt.right), strict=True)):
        arrays |= trigrams.arrays(f"{side}.trigrams") | worded[at].arrays(f"{side}.words")
        arrays[f"{side}.script"] = scripts[at]
    return arrays


def _scripts(names: pl.Series) -> Ints:
    """0 for no name, 1 for Latin. Two names in one script that do not resemble each other speak
    against a pair."""
    scripts = (names != "").cast(pl.Int32)
    rows = names.str.contains(NOT_ASCII).arg_true()
    foreign = names[rows]
    found = (
        pl.when(foreign.str.contains(rf"\p{{{script}}}")).then(number)
        for number, script in enumerate(_SCRIPTS.split(), 2)
    )
    return scripts.scatter(rows, pl.select(pl.coalesce(*found, 1)).to_series()).to_numpy()
