"""Entities whose values are spelt alike, found by aligning entities and attributes in turn.

Attributes start as pairs by their names. Two entities are as alike as their values under paired
attributes, on average, and two attributes as alike as their values on paired entities. No link
is read. Empty unless both graphs have literals.
"""

from pathlib import Path

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process

from ea_dgl.common.arrays import Arrays
from ea_dgl.common.sparse import Index, listed_pairs
from ea_dgl.data_contracts import AttributeNames
from ea_dgl.features.facts import Facts
from ea_dgl.features.predicates import LEAST_SIMILARITY, alike_names
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.features.tokens import halves, in_latin_letters, incidence, tf_idf, trigrams
from ea_dgl.scoring.best import mutual_best

_ROUNDS, _CANDIDATES, _VALUES_PER_ATTRIBUTE, _SAMPLE_SIZE, _LONGEST_TEXT = 3, 5, 5, 2000, 100
_ENTITIES, _ATTRIBUTES = ["entity", "entity_right"], ["attribute", "attribute_right"]


def build(left: Path, right: Path, settings: FeatureSettings) -> Arrays:
    """Candidate pairs as `left`, `right` and `score`, sorted, each numbered within its side."""
    facts = Facts(left, right)
    if not facts.on_both_sides:
        return {}
    texts = in_latin_letters(facts.texts.str.head(_LONGEST_TEXT))
    table = facts.table.filter(
        pl.int_range(pl.len()).over("entity", "attribute") < _VALUES_PER_ATTRIBUTE
    ).select("entity", "attribute", text=pl.lit(texts).gather("literal"))
    others = table.rename(lambda column: f"{column}_right")
    by_name, _ = alike_names(AttributeNames.read(left), AttributeNames.read(right))
    paired = pl.DataFrame(
        np.vstack([by_name, [facts.name_attribute] * 2]), _ATTRIBUTES, orient="row"
    )
    stated = _candidates(facts, texts).join(table, on="entity")
    for _ in range(_ROUNDS):
        values = stated.join(paired, on="attribute")
        values = values.join(others, on=["entity_right", "attribute_right"])
        scored = _mean_similarity(values, _ENTITIES)
        sampled = _best(scored).sample(fraction=1, shuffle=True, seed=0).head(_SAMPLE_SIZE)
        values = sampled.join(table, on="entity").join(others, on="entity_right")
        found = _best(_mean_similarity(values, _ATTRIBUTES)).join(paired, _ATTRIBUTES, how="anti")
        if found.is_empty():
            break
        paired = pl.concat([paired, found])
    return {
        "left": scored["entity"].to_numpy(),
        "right": scored["entity_right"].to_numpy() - facts.entity_counts[0],
        "score": scored["score"].to_numpy(),
    }


def _candidates(facts: Facts, texts: pl.Series) -> pl.DataFrame:
    """For each left entity, the right ones that share the most rare trigrams with it."""
    count, left_count = sum(facts.entity_counts), facts.entity_counts[0]
    owners, literals = facts.table.select("entity", "literal").to_numpy().T
    left, right = halves(tf_idf(incidence(owners, literals, count) @ trigrams(texts)), left_count)
    rows, partners = listed_pairs(np.arange(left_count), Index(right).nearest(left, _CANDIDATES))
    return pl.DataFrame({"entity": rows, "entity_right": partners + left_count}).cast(pl.Int64)


def _mean_similarity(values: pl.DataFrame, pair: list[str]) -> pl.DataFrame:
    """In whole percent until the end, so that the order of a sum cannot break a tie."""
    texts = values["text"].to_list(), values["text_right"].to_list()
    percent = pl.Series(process.cpdist(*texts, scorer=fuzz.ratio, dtype=np.int32))
    best = values.with_columns(score=percent).group_by(_ENTITIES + _ATTRIBUTES).agg(pl.max("score"))
    return best.group_by(pair).agg(pl.sum("score") / (100 * pl.len())).sort(pair)


def _best(scored: pl.DataFrame) -> pl.DataFrame:
    left, right, score = (column.to_numpy() for column in scored)
    chosen = mutual_best(left, right, score) & (score >= LEAST_SIMILARITY)
    return scored.filter(chosen).drop("score")
