"""The relations and attributes that are known to mean the same in both graphs.

Each array has one row per pair: the left graph's index, and the right graph's.
"""

from pathlib import Path

import polars as pl

from ea_dgl.common.arrays import Arrays, Ints
from ea_dgl.common.errors import InputError
from ea_dgl.common.ids import with_indexes
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts import AttributeNames, Relations
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.formats.links import read_links
from ea_dgl.formats.terms import same_ids, same_iris, unbracketed


def build(left: Path, right: Path, settings: FeatureSettings) -> Arrays:
    relations = Relations.read(left), Relations.read(right)
    pairs = same_iris(*relations)
    if path := settings.relation_seeds:
        given = _given(path, *relations)
        for side in SIDES:
            pairs = pairs.join(given, on=side, how="anti")
        pairs = pl.concat([pairs, given])
    attributes = same_ids(AttributeNames.read(left), AttributeNames.read(right))
    return {"relations": _array(pairs), "attributes": _array(attributes)}


def _given(path: Path, left: pl.DataFrame, right: pl.DataFrame) -> pl.DataFrame:
    links = read_links(path)
    rows = links.rows.drop_nulls(SIDES).with_columns(unbracketed(pl.col(side)) for side in SIDES)
    if links.is_unordered:
        turned = ~pl.col("left").is_in(left["id"].implode())
        rows = rows.with_columns(
            left=pl.when(turned).then("right").otherwise("left"),
            right=pl.when(turned).then("left").otherwise("right"),
        )
    for side, known in zip(SIDES, (left, right), strict=True):
        if len(unknown := rows.filter(~pl.col(side).is_in(known["id"].implode()))):
            problem = f"the {side} graph has no relation {unknown[side][0]!r}."
            raise InputError(problem, path, unknown["line"][0])
    return with_indexes(rows.select(SIDES), left=left, right=right)


def _array(pairs: pl.DataFrame) -> Ints:
    return pairs.unique().sort(SIDES).cast(pl.Int64).to_numpy()
