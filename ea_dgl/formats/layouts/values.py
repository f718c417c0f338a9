"""Literal values in tables: their RDF spelling, and telling them from ids."""

import polars as pl

from ea_dgl.formats.rdf import tags
from ea_dgl.formats.streams.batches import Batches, copied
from ea_dgl.formats.streams.distinct import Distinct
from ea_dgl.formats.tables.shapes import WHOLE_NUMBER, shape
from ea_dgl.formats.terms import IRI, called

_TAGGED = r'(?s)^"(.*)"(@[A-Za-z]+(?:-[A-Za-z0-9]+)*|\^\^\S+)$'
_SAMPLE = 2_000_000


def with_tags(attributes: pl.LazyFrame) -> pl.LazyFrame:
    """`"Paris"@fr` becomes the value `Paris` in the language `fr`."""
    value = pl.col("value")
    parts = pl.when(value.str.starts_with('"')).then(value).str.extract_groups(_TAGGED).struct
    table = attributes.with_columns(
        pl.lit(None, pl.String).alias(name)
        for name in ("language", "datatype")
        if name not in attributes.collect_schema()
    )
    found = {"value": parts.field("1"), **tags(parts.field("2"))}
    return table.with_columns(
        pl.coalesce(part, name).alias(name) for name, part in found.items()
    ).with_columns(pl.col("language").str.to_lowercase())


def is_tagged(tail: pl.Expr) -> pl.Expr:
    return tail.str.starts_with('"') & tail.str.contains(_TAGGED)


def value_relations(every: Batches, names: tuple[str, ...], by_shape: bool) -> list[str]:
    """The relations whose tails are values: hardly any is a head, and they look unlike ids."""
    head, tail, relation = pl.col("head"), pl.col("tail"), pl.col("relation")
    if _ids_all_alike(every):
        return []
    triples = _sample(every)
    heads = triples["head"].unique()
    tails = triples.select("relation", "tail", described=Distinct(every.column("head")).holds(tail))
    shares = tails.group_by("relation").agg(pl.col("described").mean())
    naming = called(shares["relation"], names).implode()
    # Where ids are words, `Paris, label, Paris` does not make the label an entity.
    repeats = (
        triples.filter(relation.is_in(naming)).group_by("relation").agg(own=(head == tail).mean())
    )
    shares = shares.join(repeats, on="relation", how="left").fill_null(0)
    leaves = shares.filter(pl.col("described") - pl.col("own") < 0.1)["relation"]
    if leaves.is_empty():
        return []
    counts = heads.to_frame().select(shape=shape(head)).group_by("shape").len()
    id_shapes = ["iri", *counts.filter(pl.col("len") >= 0.05 * len(heads))["shape"]]
    tails = tails.filter(relation.is_in(leaves.implode())).unique(["relation", "tail"])
    looks = shape(tail)
    verdicts = tails.group_by("relation").agg(
        # One word as the only tail is more like a hub than like a column of values.
        unlike_ids=((~looks.is_in(id_shapes)).mean() > 0.5)
        & ((pl.len() > 1) | (looks != "words").all()),
        are_text=(looks == "words").mean() > 0.5,
    )
    is_name = relation.is_in(naming) & (pl.col("are_text") | pl.col("unlike_ids"))
    return sorted(verdicts.filter(is_name | (pl.col("unlike_ids") & by_shape))["relation"])


def _sample(triples: Batches) -> pl.DataFrame:
    """With rows of every relation, however rare it is."""
    if triples.height <= _SAMPLE:
        return triples.whole()
    each = _SAMPLE // len(triples.parts) // len(triples.distinct("relation")) + 1
    place = pl.int_range(pl.len()).shuffle(seed=0).over("relation")
    return pl.concat(copied(rows.filter(place < each)) for rows in triples)


def _ids_all_alike(triples: Batches) -> bool:
    """The usual case, and far quicker to see. The first rows rule most patterns out."""
    rules = [IRI, WHOLE_NUMBER, r"^[A-Za-z][A-Za-z_\-]*[0-9][0-9A-Za-z_\-]*$"]
    for rows in triples.select("head", "tail"):
        for ids in (*rows[:99], *rows):
            rules = [rule for rule in rules if ids.str.contains(rule).all()]
        if not rules:
            return False
    return True
