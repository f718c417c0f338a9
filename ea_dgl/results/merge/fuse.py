"""A run's artifacts to the complete link table and the fused graph."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.ids import indexes_of, with_ids
from ea_dgl.common.settings import SIDES, Side
from ea_dgl.data_contracts import (
    AttributeNames,
    Attributes,
    Entities,
    Relations,
    Triples,
)
from ea_dgl.data_contracts.graphs import WITHHELD
from ea_dgl.results.all_links import read_all_links
from ea_dgl.results.merge.canonical import with_canonical_ids

_SOURCES = pl.Series(["left", "both", "right"])
"""By the sum of the first and the last side that state a row."""


@dataclass(frozen=True)
class Fused:
    """The tables of `data_contracts.merged`, sorted."""

    links: pl.DataFrame
    entities: pl.DataFrame
    triples: pl.DataFrame
    attributes: pl.DataFrame


@dataclass(frozen=True)
class _Numbering:
    """Numbers for both graphs' ids that sort as the ids do, only much faster."""

    ids: pl.Series
    places: dict[Side, pl.Series]
    """Where each of a graph's own indexes stands in `ids`."""

    @classmethod
    def of(cls, own: dict[Side, pl.Series]) -> "_Numbering":
        ids = pl.concat(own.values()).unique().sort()
        return cls(ids, {side: indexes_of(texts, ids) for side, texts in own.items()})


def fuse(artifact: Callable[[str], Artifact]) -> Fused:
    """`artifact` gives a run's artifacts by name."""
    folders = {side: artifact(side).folder for side in SIDES}
    given = {side: Entities.read(folder) for side, folder in folders.items()}
    links = read_all_links(artifact).drop("left_name", "right_name")
    entities = with_canonical_ids(given, links)
    canonical = _Numbering.of({side: entities.filter(side=side)["canonical"] for side in SIDES})
    relations, names = (
        _Numbering.of({side: contract.read(folder)["id"] for side, folder in folders.items()})
        for contract in (Relations, AttributeNames)
    )
    triples = {side: Triples.read(folder) for side, folder in folders.items()}
    attributes = {
        side: pl.concat(Attributes.read(at) for at in (folder, folder / WITHHELD) if at.exists())
        for side, folder in folders.items()
    }
    lefts = entities.filter(side="left").select("canonical", left="id")
    return Fused(
        links.join(lefts, on="left").sort(SIDES),
        entities.select("side", "id", "canonical", "name", "own").sort("side", "id"),
        _each_once(triples, head=canonical, relation=relations, tail=canonical),
        _each_once(attributes, entity=canonical, attribute=names),
    )


def _each_once(tables: dict[Side, pl.DataFrame], **numberings: _Numbering) -> pl.DataFrame:
    """Both graphs' rows, sorted, with their `source`, and with ids in the named columns."""
    columns = tables["left"].columns
    renumbered = (
        with_ids(table, **{name: of.places[side] for name, of in numberings.items()})
        for side, table in tables.items()
    )
    rows = pl.concat(table.with_columns(side=side) for side, table in enumerate(renumbered))
    repeats = pl.all_horizontal(pl.col(name).eq_missing(pl.col(name).shift()) for name in columns)
    rows = rows.sort(rows.columns).with_columns(repeats=repeats)
    side = pl.col("side")
    last_side = pl.when(~pl.col("repeats").shift(-1, fill_value=False)).then(side).backward_fill()
    rows = rows.with_columns(source=side + last_side).filter(~pl.col("repeats"))
    ids = {name: of.ids for name, of in numberings.items()}
    return with_ids(rows, **ids, source=_SOURCES).select(*columns, "source")
