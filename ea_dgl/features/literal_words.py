"""Literals and descriptions as words with vectors. Empty unless both graphs have literals."""

from pathlib import Path

import numpy as np
import polars as pl

from ea_dgl.common.arrays import Arrays, Ints
from ea_dgl.features.facts import Facts
from ea_dgl.features.name_vectors import name_vectors
from ea_dgl.features.settings import FeatureSettings

_WORDS = 24


def build(left: Path, right: Path, settings: FeatureSettings, device: str = "cpu") -> Arrays:
    """`literals` has each literal's first words, and `descriptions` each entity's: its name, and
    then its values from the longest down. Word 0 is padding. A rare word has a longer vector."""
    facts = Facts(left, right)
    if not facts.on_both_sides:
        return {}
    words = facts.texts.str.split(" ").list.head(_WORDS).to_frame("word").with_row_index("literal")
    words = words.explode("word").with_columns(
        pl.col("literal").cast(pl.Int64), number=pl.col("word").rank("dense")
    )
    stated = facts.table.sort(
        "entity",
        pl.col("attribute") != facts.name_attribute,
        -pl.col("text").str.len_chars().cast(pl.Int64),
        "literal",
    ).join(words, on="literal", maintain_order="left_right")
    users = np.bincount(stated.unique(["entity", "number"])["number"].to_numpy())[1:]
    rarity = np.log1p(sum(facts.entity_counts) / users) / np.log1p(sum(facts.entity_counts))
    vocabulary = words["word"].unique().sort().to_list()
    vectors = name_vectors(vocabulary, settings, device) * rarity[:, None]
    return {
        "vectors": np.pad(vectors.astype(np.float32), ((1, 0), (0, 0))),
        "literals": _padded(words, "literal", len(facts.texts)),
        "descriptions": _padded(stated, "entity", sum(facts.entity_counts)),
    }


def _padded(words: pl.DataFrame, owner: str, count: int) -> Ints:
    placed = words.select(owner, "number", place=pl.int_range(pl.len()).over(owner))
    rows, numbers, places = placed.filter(pl.col("place") < _WORDS).to_numpy().T
    table = np.zeros((count, places.max() + 1), np.int32)
    table[rows, places] = numbers
    return table
