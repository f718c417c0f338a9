"""Several sources as one graph, in which each cluster is an entity with its members' neighbours
and values. It is for matching: `merge` writes the graph that is for people."""

from collections.abc import Collection, Mapping
from pathlib import Path

import polars as pl

from ea_dgl.cache.artifact import Summary
from ea_dgl.common.ids import indexes_of
from ea_dgl.data_contracts import AttributeNames, Attributes, Entities, Relations, Triples
from ea_dgl.data_contracts.linkage import Groups, SharedAttributes, SharedRelations

_MOST_VARIANTS = 2
"""Of one attribute, a cluster keeps this many values more than its fullest member has."""


def groups_among(grouping: Path, sources: Collection[str]) -> pl.DataFrame:
    """These sources' rows of `Groups`, where `group` is the index in their pooled graph."""
    groups = Groups.read(grouping)
    own = groups.filter(pl.col("source").is_in(list(sources)))
    renumbered = pl.col("group").rank("dense").cast(pl.Int32) - 1
    return own if len(own) == len(groups) else own.with_columns(renumbered)


def write_pooled(sources: Mapping[str, Path], grouping: Path, folder: Path) -> Summary:
    """From the ingested `sources` and a folder with their `Groups`, to the tables of `ingest`."""
    groups = groups_among(grouping, sources)
    is_own = pl.col("source").is_in(list(sources))
    attributes = SharedAttributes.read(grouping).filter(is_own)
    relations = SharedRelations.read(grouping).filter(is_own)
    attribute_ids, relation_ids = (own["shared"].unique().sort() for own in (attributes, relations))
    attributes = attributes.with_columns(indexes_of(attributes["shared"], attribute_ids))
    relations = relations.with_columns(indexes_of(relations["shared"], relation_ids))

    entities, values, triples = [], [], []
    for name, source in sorted(sources.items()):
        group = groups.filter(source=name)["group"]
        entities.append(Entities.read(source).with_columns(index=group, source=pl.lit(name)))
        values.append(_values(source, group, attributes.filter(source=name)))
        triples.append(_triples(source, group, relations.filter(source=name)))
    pooled, stated = _entities(pl.concat(entities)), _most_stated(pl.concat(values))
    Entities.write(pooled, folder)
    Attributes.write(stated, folder)
    edges = pl.concat(triples).unique().sort(pl.all())
    Triples.write(edges, folder)
    for table, ids in ((AttributeNames, attribute_ids), (Relations, relation_ids)):
        table.write(ids.to_frame("id").with_row_index(), folder)
    return {
        "entities": len(pooled),
        "named_entities": pooled["name"].count(),
        "triples": len(edges),
        "attribute_values": len(stated),
    }


def _entities(members: pl.DataFrame) -> pl.DataFrame:
    """Each takes the most usual name, and the id of that member."""
    votes = pl.col("name").count().over("index", "name")
    ranked = members.sort("index", votes, descending=[False, True], maintain_order=True)
    chosen = ranked.filter(pl.col("index").is_first_distinct())
    # Two sources may well use the same id. No id holds a tab at its start.
    numbered = pl.format("\t{}", "index")
    return chosen.with_columns(pl.when(pl.col("id").is_unique()).then("id").otherwise(numbered))


def _values(source: Path, group: pl.Series, attributes: pl.DataFrame) -> pl.DataFrame:
    shared = attributes["shared"][
        indexes_of(AttributeNames.read(source)["id"], attributes["attribute"])
    ]
    stated = Attributes.read(source)
    return stated.with_columns(
        entity=group[stated["entity"]],
        attribute=shared[stated["attribute"]],
        own=pl.len().over("entity", "attribute"),
    )


def _most_stated(values: pl.DataFrame) -> pl.DataFrame:
    """A hundred spellings of one title would hide that any of them fits."""
    columns, cell = Attributes.column_names(), ["entity", "attribute"]
    counted = values.group_by(columns).agg(pl.max("own"), votes=pl.len())
    ranked = counted.sort(
        [*cell, "votes", *columns[2:]], descending=[False, False, True] + [False] * 3
    )
    room = pl.col("own").max().over(cell) + _MOST_VARIANTS
    return ranked.filter(pl.int_range(pl.len()).over(cell) < room).select(columns).sort(columns)


def _triples(source: Path, group: pl.Series, relations: pl.DataFrame) -> pl.DataFrame:
    shared = relations[indexes_of(Relations.read(source)["id"], relations["relation"])]
    triples = Triples.read(source)
    relation = shared.select("shared", "inverse")[triples["relation"]]
    head, tail, inverse = group[triples["head"]], group[triples["tail"]], relation["inverse"]
    ends = tail.zip_with(inverse, head), head.zip_with(inverse, tail)
    return pl.DataFrame({"head": ends[0], "relation": relation["shared"], "tail": ends[1]})
