"""The relations and the attributes of the two graphs whose names are spelt alike."""

from pathlib import Path

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process

from ea_dgl.common.arrays import Arrays, Floats, Ints
from ea_dgl.data_contracts import AttributeNames, Relations
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.features.text import plain_words
from ea_dgl.formats.terms import local_name, same_iris
from ea_dgl.scoring.best import mutual_best

LEAST_SIMILARITY = 0.6


def build(left: Path, right: Path, settings: FeatureSettings) -> Arrays:
    arrays: Arrays = {}
    for kind, contract in (("relation", Relations), ("attribute", AttributeNames)):
        found = alike_names(contract.read(left), contract.read(right))
        arrays[f"{kind}_pairs"], arrays[f"{kind}_similarity"] = found
    return arrays


def alike_names(left: pl.DataFrame, right: pl.DataFrame) -> tuple[Ints, Floats]:
    """The pairs that are each other's only best, with the right ones numbered after the left."""
    name = plain_words(local_name(pl.col("id"))).str.replace_all(" ", "")
    # Codes such as `r1` are no words.
    worded = [
        side.with_columns(name=name).filter(pl.col("name").str.contains(r"\p{L}\p{L}$"))
        for side in (left, right)
    ]
    scores = np.zeros((len(left), len(right)), np.uint8)
    scores[np.ix_(*(side["index"].to_numpy() for side in worded))] = process.cdist(
        *(side["name"].to_list() for side in worded), scorer=fuzz.ratio, dtype=np.uint8
    )
    same = same_iris(left, right)
    scores[same["left"].to_numpy(), same["right"].to_numpy()] = 101
    rows, columns = np.nonzero(scores >= 100 * LEAST_SIMILARITY)
    similarity = scores[rows, columns].astype(np.float32) / 100
    best = mutual_best(rows, columns, similarity)
    return np.stack([rows, columns + len(left)], axis=1)[best], similarity[best].clip(max=1)
