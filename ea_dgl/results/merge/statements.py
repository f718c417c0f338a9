"""What all the sources say about the members of the clusters, in one long table.

A property is an attribute or a relation, under the name that the sources share for it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import polars as pl

from ea_dgl.common.ids import indexes_of
from ea_dgl.data_contracts import AttributeNames, Attributes, Entities, Relations, Triples
from ea_dgl.data_contracts.clusters import Clusters
from ea_dgl.data_contracts.graphs import WITHHELD
from ea_dgl.data_contracts.linkage import SharedAttributes, SharedRelations

_PROPERTY = ["is_relation", "shared"]
_SAMPLED_NAMES = 100


@dataclass(frozen=True)
class Clustered:
    """Sources whose entities have been grouped, by `align` or by `resolve`."""

    sources: Mapping[str, Path]
    """The ingested folders, by name."""
    members: pl.DataFrame
    """`source`, `id` and `cluster`."""
    attributes: pl.DataFrame
    """`source`, `attribute` and `shared`. One that is not listed goes by its own id."""
    relations: pl.DataFrame
    """`source`, `relation`, `shared` and `inverse`."""

    @classmethod
    def of(cls, sources: Mapping[str, Path], linkage: Path, clusters: Path) -> Self:
        """From the artifacts of `resolve`."""
        shared = SharedAttributes.read(linkage), SharedRelations.read(linkage)
        return cls(sources, Clusters.read(clusters), *shared)


@dataclass(frozen=True)
class Statements:
    clusters: pl.DataFrame
    """`cluster` and `size`, sorted."""
    entities: pl.DataFrame
    """`source` and `id`, source by source."""
    properties: pl.DataFrame
    """`is_relation` and `shared`, sorted."""
    values: pl.DataFrame
    """`value` and `language`, and row numbers of the other tables as `cluster`, `entity` and
    `property`. A relation's value is the neighbour's cluster, or its id if it is in none."""
    unclustered: int
    """How many statements are about entities in no cluster, such as classes."""


def read_values(folder: Path) -> pl.LazyFrame:
    """With the names that were withheld from the model."""
    return pl.concat(Attributes.scan(at) for at in (folder, folder / WITHHELD) if at.exists())


def read_statements(clustered: Clustered, order: list[str]) -> Statements:
    """`order` lists all the sources."""
    members = clustered.members.select("source", "id", "cluster")
    if not members["cluster"].is_sorted():
        members = members.sort("cluster")
    members = members.with_columns(place=pl.col("cluster").rle_id())
    clusters = members["cluster"].rle().struct.unnest().select(cluster="value", size="len")
    entities: list[pl.DataFrame] = []
    parts = []
    for source in order:
        own = Entities.read(clustered.sources[source])
        listed = members.filter(source=source)
        at = indexes_of(own["id"], listed["id"])
        own = own.with_columns(listed["cluster", "place"][at], source=pl.lit(source))
        first = sum(map(len, entities))
        for properties, rows in _stated(clustered, source, own):
            numbers = {"cluster": own["place"].gather(rows["entity"])}
            parts.append((properties, rows.with_columns(pl.col("entity") + first, **numbers)))
        entities.append(own.select("source", "id"))
    properties = pl.concat(names for names, _ in parts).unique().sort(_PROPERTY).with_row_index()
    values = pl.concat(
        rows.with_columns(
            property=names.join(properties, _PROPERTY, maintain_order="left")["index"].gather(
                rows["property"]
            )
        )
        for names, rows in parts
    )
    unclustered = values["cluster"].null_count()
    if unclustered or values["value"].has_nulls():
        values = values.drop_nulls(["cluster", "value"])
    return Statements(
        clusters.cast({"size": pl.Int64}),
        pl.concat(entities, rechunk=True),
        properties.drop("index"),
        values.rechunk(),
        unclustered,
    )


def _stated(
    clustered: Clustered, source: str, entities: pl.DataFrame
) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """Properties, and rows of `entity`, `property`, `value` and `language` that refer to them."""
    folder, no_language = clustered.sources[source], pl.lit(None, pl.String)
    stated = read_values(folder).select("entity", "value", "language", property="attribute")
    values = stated.collect()
    attributes = _shared(AttributeNames.read(folder), clustered.attributes, source, "attribute")
    yield attributes.select(is_relation=False, shared="shared"), values

    if _has_names_of_its_own(entities, values):
        names = entities.select(entity="index", value="name", language=no_language, property=0)
        yield pl.DataFrame({"is_relation": False, "shared": "name"}), names.drop_nulls("value")

    relations = _shared(Relations.read(folder), clustered.relations, source, "relation")
    triples = Triples.read(folder)
    is_inverse = relations["inverse"].fill_null(False).gather(triples["relation"])
    called = entities["cluster"].cast(pl.String).fill_null(entities["id"])
    edges = triples.select(
        entity=pl.when(is_inverse).then("tail").otherwise("head"),
        value=pl.lit(called).gather(pl.when(is_inverse).then("head").otherwise("tail")),
        language=no_language,
        property="relation",
    )
    yield relations.select(is_relation=pl.repeat(True, pl.len()), shared="shared"), edges


def _shared(own: pl.DataFrame, shared: pl.DataFrame, source: str, column: str) -> pl.DataFrame:
    table = own.join(
        shared.filter(source=source),
        left_on="id",
        right_on=column,
        how="left",
        maintain_order="left",
    )
    return table.with_columns(pl.coalesce("shared", "id"))


def _has_names_of_its_own(entities: pl.DataFrame, values: pl.DataFrame) -> bool:
    """Whether the names mostly come from the ids, and so stand in no attribute."""
    # Indexes follow a hash, so the first rows are a fair sample.
    named = entities.filter(pl.col("name").is_not_null()).head(_SAMPLED_NAMES)
    own = values.filter(pl.col("entity").is_in(named["index"].implode()))
    return 2 * named["name"].is_in(own["value"].str.strip_chars().implode()).sum() < len(named)
