"""Which literals mean the same or nearly so, and each entity's values as a bag of words.

Equal values share a number. An entity's name, and an IRI that both graphs use, count as values.
"""

from pathlib import Path

import numpy as np
import polars as pl

from ea_dgl.common.arrays import Arrays
from ea_dgl.common.ids import indexes_of
from ea_dgl.common.settings import SIDES
from ea_dgl.common.sparse import Index
from ea_dgl.data_contracts import Attributes, Entities
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.features.spelling import compare_spellings
from ea_dgl.features.text import normalised, second_reading
from ea_dgl.features.tokens import halves, in_latin_letters, incidence, plain, tf_idf, words
from ea_dgl.formats.terms import same_iris

_NAME, _IRI = -1, -2
_IS_IRI = (pl.col("attribute") == _IRI).alias("is_iri")
_LONGEST_TEXT = 300
_LEAST_SIMILARITY = 0.5


def build(left: Path, right: Path, settings: FeatureSettings) -> Arrays:
    """Empty unless both graphs have values.

    `left` and `right` have rows of entity, attribute and value, where the attributes -1 and -2
    are the name and the IRI. `similar` has rows of two values, `similarity` their cosine.
    """
    entities = [Entities.read(folder) for folder in (left, right)]
    shared_iris = entities[0]["id"].gather(same_iris(*entities)["left"])
    sides = [
        _stated(table, Attributes.read(folder), shared_iris).with_columns(side=side)
        for side, (table, folder) in enumerate(zip(entities, (left, right), strict=True))
    ]
    if not all(map(len, sides)):
        return {}
    stated = pl.concat(sides)
    texts = stated["text"].unique().sort()
    stated = stated.with_columns(indexes_of(stated["text"], texts))
    readings = _readings(stated, texts)
    facts = _facts(stated, readings)
    arrays: Arrays = {
        name: facts.filter(side=side).select("entity", "attribute", "value").to_numpy()
        for side, name in enumerate(SIDES)
    }
    # Names are compared closely elsewhere.
    described = stated.join(
        stated.filter(pl.col("attribute") < 0), on=["side", "entity", "text"], how="anti"
    )
    key = pl.col("key")
    if described["side"].n_unique() == len(SIDES):
        wordy = readings.join(described, on="text", how="semi").filter(
            key.str.contains(r"\p{L}{3}")
        )
        arrays |= _similar_texts(facts.join(wordy, on=["text", "value"], how="semi"), texts)
    # A lone word, number or date is compared whole, and must not count twice.
    is_phrase = texts.str.contains(r"\p{L}") & texts.str.contains(r"\S\s+\S")
    phrases = described.filter(is_phrase.gather(described["text"])).join(
        readings.filter(key.str.contains(r"^[\d.-]+$")), on="text", how="anti"
    )
    if phrases["side"].n_unique() == len(SIDES):
        arrays |= _bags_of_words(phrases, texts, [len(table) for table in entities])
    return arrays


def _stated(entities: pl.DataFrame, attributes: pl.DataFrame, iris: pl.Series) -> pl.DataFrame:
    own = entities.rename({"index": "entity"})
    return pl.concat(
        [
            attributes.select("entity", "attribute", text="value"),
            own.select("entity", attribute=_NAME, text="name"),
            own.filter(pl.col("id").is_in(iris.implode())).select(
                "entity", attribute=_IRI, text="id"
            ),
        ]
    ).drop_nulls()


def _readings(stated: pl.DataFrame, texts: pl.Series) -> pl.DataFrame:
    """What each `text` may mean, as a `key` and as that key's number, `value`."""
    used = stated.select("text", _IS_IRI).unique()
    spelling, is_iri = pl.col("spelling"), pl.col("is_iri")
    distinct = used.with_columns(spelling=texts.gather(used["text"])).lazy()
    values = distinct.filter(~is_iri)
    readings = [
        values.with_columns(key=normalised(spelling)),
        values.filter(spelling.str.contains(r"\d")).with_columns(key=second_reading(spelling)),
        # IRIs that differ only in case or punctuation are different things.
        distinct.filter(is_iri).with_columns(key=spelling),
    ]
    table = pl.concat(readings).filter(pl.col("key") != "").drop("spelling").collect()
    return table.with_columns(value=pl.col("key").rank("dense").cast(pl.Int32) - 1)


def _facts(stated: pl.DataFrame, readings: pl.DataFrame) -> pl.DataFrame:
    """One row for each value of an entity's attribute, with the first text that reads so."""
    fact = ["side", "entity", "attribute", "value"]
    rows = stated.with_columns(_IS_IRI).join(readings.drop("key"), on=["text", "is_iri"])
    is_new = pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift()) for name in fact)
    return rows.select(*fact, "text").sort(*fact, "text").filter(is_new)


def _similar_texts(wordy: pl.DataFrame, texts: pl.Series) -> Arrays:
    spellings = wordy.group_by("side", "value").agg(pl.col("text").min()).sort("side", "value")
    left_count = len(spellings.filter(side=0))
    if not 0 < left_count < len(spellings):
        return {}
    latin = in_latin_letters(plain(texts.gather(spellings["text"]).str.head(_LONGEST_TEXT)))
    spelt = compare_spellings(latin, left_count, 4)
    rows, places = np.nonzero(spelt.cosines >= _LEAST_SIMILARITY)
    others, similarity = spelt.nearest[rows, places], spelt.cosines[rows, places]
    values = spellings["value"].to_numpy()
    pairs = np.stack([values[rows], values[left_count + others]], axis=1)
    kept = pairs[:, 0] != pairs[:, 1]
    return {"similar": pairs[kept], "similarity": similarity[kept]}


def _bags_of_words(described: pl.DataFrame, texts: pl.Series, counts: list[int]) -> Arrays:
    used, owned = np.unique(described["text"].to_numpy(), return_inverse=True)
    worded = words(plain(texts.gather(used).str.head(10 * _LONGEST_TEXT)))
    owners = (described["entity"] + described["side"] * counts[0]).to_numpy()
    sides = halves(tf_idf(incidence(owners, owned, sum(counts)) @ worded), counts[0])
    nearest = {"nearest": Index(sides[1]).nearest(sides[0], 5)}
    return sides[0].arrays("left.words") | sides[1].arrays("right.words") | nearest
