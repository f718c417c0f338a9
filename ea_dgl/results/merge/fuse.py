"""Any number of graphs to one, in which each group of linked entities is one entity."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ea_dgl.common.ids import indexes_of, with_ids
from ea_dgl.data_contracts import AttributeNames, Relations, Triples
from ea_dgl.results.merge.statements import read_values


@dataclass(frozen=True)
class Fused:
    """Sorted. The last two tables list the `sources` that state each row."""

    entities: pl.DataFrame
    triples: pl.DataFrame
    attributes: pl.DataFrame


@dataclass(frozen=True)
class _Numbering:
    """Numbers for all the graphs' ids that sort as the ids do, only much faster."""

    ids: pl.Series
    places: dict[str, pl.Series]
    """Where each of a graph's own indexes stands in `ids`."""

    @classmethod
    def of(cls, own: dict[str, pl.Series]) -> "_Numbering":
        together = pl.concat(own.values())
        ids = together.unique().sort()
        places, start, parts = indexes_of(together, ids), 0, {}
        for source, texts in own.items():
            parts[source] = places.slice(start, len(texts))
            start += len(texts)
        return cls(ids, parts)


def fuse(sources: Mapping[str, Path], entities: pl.DataFrame) -> Fused:
    """`entities` are those of `with_canonical_ids`."""
    folders = dict(sorted(sources.items()))
    canonical = _Numbering.of({name: entities.filter(source=name)["canonical"] for name in folders})
    relations, names = (
        _Numbering.of({name: contract.read(folder)["id"] for name, folder in folders.items()})
        for contract in (Relations, AttributeNames)
    )
    triples = {name: Triples.read(folder) for name, folder in folders.items()}
    attributes = {name: read_values(folder).collect() for name, folder in folders.items()}
    return Fused(
        entities.sort("source", "id"),
        _each_once(triples, head=canonical, relation=relations, tail=canonical),
        _each_once(attributes, entity=canonical, attribute=names),
    )


def _each_once(tables: dict[str, pl.DataFrame], **numberings: _Numbering) -> pl.DataFrame:
    """All the graphs' rows, sorted, with their `sources`, and with ids in the named columns."""
    renumbered = (
        with_ids(table, **{name: of.places[source] for name, of in numberings.items()})
        for source, table in tables.items()
    )
    rows = pl.concat(table.with_columns(sources=at) for at, table in enumerate(renumbered))
    stated = pl.exclude("sources")
    rows = rows.sort(rows.columns).filter(_differs_from_the_row_before(pl.all()))
    is_new = rows.select(_differs_from_the_row_before(stated)).to_series()
    rows = with_ids(rows, sources=pl.Series(list(tables)))
    sources = rows.group_by(is_new.cum_sum().set_sorted().alias("row"), maintain_order=True)
    rows = rows.filter(is_new).with_columns(sources.agg("sources")["sources"])
    return with_ids(rows, **{name: of.ids for name, of in numberings.items()})


def _differs_from_the_row_before(columns: pl.Expr) -> pl.Expr:
    return pl.any_horizontal(columns.ne_missing(columns.shift()))
