"""Names for edit distances: in lower case, without accents, spaces or punctuation.

Each side is one array of UTF-8 bytes, with a line per entity.
"""

from pathlib import Path

import numpy as np
import polars as pl

from ea_dgl.common.arrays import Arrays
from ea_dgl.data_contracts import Entities
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.features.text import plain_words

_LONGEST_NAME = 200


def build(left: Path, right: Path, settings: FeatureSettings) -> Arrays:
    letters = plain_words(pl.col("name").fill_null("")).str.replace_all(" ", "")
    lines = letters.str.head(_LONGEST_NAME).str.join("\n")
    return {
        side: np.frombuffer(Entities.read(folder).select(lines).item().encode(), np.uint8)
        for side, folder in (("left", left), ("right", right))
    }
