"""What differs between two ingested versions of one graph."""

from pathlib import Path

import numpy as np
import polars as pl

from ea_dgl.common.arrays import Ints
from ea_dgl.common.ids import indexes_of
from ea_dgl.data_contracts import (
    AttributeNames,
    Attributes,
    Contract,
    Entities,
    Relations,
    Triples,
)
from ea_dgl.train.earlier import Changes

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def places_now(contract: type[Contract], earlier: Path, now: Path) -> Ints:
    """Each earlier id's index now, or -1."""
    ids = (contract.scan(folder).select("id").collect().to_series() for folder in (earlier, now))
    return indexes_of(*ids).fill_null(-1).to_numpy()


def changes_between(earlier: Path, now: Path) -> Changes:
    places = places_now(Entities, earlier, now)
    before, after = _value_sums(earlier), _value_sums(now)
    stays = places >= 0
    differs = np.ones(len(after), bool)
    differs[places[stays]] = after[places[stays]] != before[stays]
    old, new = (Triples.read(folder).to_numpy() for folder in (earlier, now))
    relations = places_now(Relations, earlier, now)
    old = np.stack([places[old[:, 0]], relations[old[:, 1]], places[old[:, 2]]], axis=1)
    is_removed, is_added = _lacking(_keys(old), _keys(new))
    shares = [
        max(is_added.sum(), is_removed.sum()) / max(len(old), 1),
        max(differs.sum(), len(places) - (~differs).sum()) / len(places),
    ]
    return Changes(places, differs, new[is_added, ::2], old[is_removed, ::2], float(max(shares)))


def _value_sums(graph: Path) -> Ints:
    """For each entity, a hash of all its values under their attributes' ids."""
    entities = Entities.scan(graph).select("name", "linkable").collect()
    values, attributes = Attributes.read(graph), AttributeNames.read(graph)["id"].hash().to_numpy()
    hashes = values["value"].hash().to_numpy() * (attributes[values["attribute"].to_numpy()] | 1)
    sums: Ints = entities.hash_rows().to_numpy(writable=True)
    np.add.at(sums, values["entity"].to_numpy(), hashes)
    return sums


def _keys(triples: Ints) -> pl.Series:
    head, relation, tail = (triples + 1).astype(np.uint64).T
    return pl.Series((head << 32 | tail) + relation * _MIXER)


def _lacking(one: pl.Series, other: pl.Series) -> list[Ints]:
    """For each, which of its keys the other lacks."""
    return [(~own.is_in(rest.implode())).to_numpy() for own, rest in ((one, other), (other, one))]
