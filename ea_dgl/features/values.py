"""Which literals mean the same.

Equal values share a number. An entity's name, and an IRI that both graphs use, count as values.
"""

from pathlib import Path

import polars as pl

from ea_dgl.common.arrays import Arrays
from ea_dgl.common.ids import indexes_of
from ea_dgl.common.settings import SIDES
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.features.statements import IRI, stated_values
from ea_dgl.features.text import normalised, second_reading

_IS_IRI = (pl.col("attribute") == IRI).alias("is_iri")


def build(left: Path, right: Path, settings: FeatureSettings) -> Arrays:
    """Empty unless both graphs have values.

    `left` and `right` have rows of entity, attribute and value, where the attributes -1 and -2
    are the name and the IRI.
    """
    stated = stated_values(left, right)[0]
    if stated["side"].n_unique() < len(SIDES):
        return {}
    texts = stated["text"].unique().sort()
    stated = stated.with_columns(indexes_of(stated["text"], texts))
    readings = _readings(stated, texts)
    facts = _facts(stated, readings)
    return {
        name: facts.filter(side=side).select("entity", "attribute", "value").to_numpy()
        for side, name in enumerate(SIDES)
    }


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
