"""Names that do not stand under a usual attribute: behind a node, or under one of another name."""

import polars as pl

from ea_dgl.formats.statements import ATTRIBUTE, BatchedStatements, no_rows
from ea_dgl.formats.streams.batches import Batches
from ea_dgl.formats.streams.buckets import grouped, spans
from ea_dgl.formats.tables.headings import words
from ea_dgl.formats.terms import RDF, SKOS, called, local_name

_XL = "http://www.w3.org/2008/05/skos-xl#"
_NAME_WORDS = (
    "name label title appellation nom titre titel nombre titulo nome naam navn namn nazwa "
    "bezeichnung fullname название имя 名称 姓名 名前"
)
_OF_A_PART = (
    "first last given family middle sur maiden user file host street city country state alt "
    "alternative hidden"
)
"""With one of these, a name is a part of the name, or that of something else."""
_TEXTS = ("literalForm", "P190_has_symbolic_content", f"{RDF}value")
SAMPLE = 200_000
"""About this many values show which attributes hold names."""


def own_labels(
    graph: BatchedStatements, relations: pl.Series, attributes: pl.Series
) -> tuple[BatchedStatements, Batches]:
    """The text of each entity's label nodes, as SKOS-XL has them. And the ids of those nodes."""
    attribute, relation = pl.col("attribute"), pl.col("relation")
    holders = called(attributes, _TEXTS)
    if holders.is_empty():
        return BatchedStatements(), Batches.of(no_rows("id"))
    texts = graph.attributes.filter(attribute.is_in(holders.implode()))
    naming = [
        own
        for own, parts in _words_of(relations).items()
        if _has(parts, f"{_NAME_WORDS} identified")
    ]
    edges, nodes = (
        grouped(graph.triples.filter(relation.is_in(naming)), "tail"),
        grouped(texts, "entity"),
    )
    found = Batches.of(
        edges.rows(span).join(nodes.rows(span), left_on="tail", right_on="entity")
        for span in spans(edges.weights + nodes.weights)
    )
    labels = found.with_columns(
        entity=pl.col("head"), attribute=relation.str.replace(_XL, SKOS, literal=True)
    )
    forms = texts.filter(local_name(attribute) == "literalForm")
    ids = Batches.chain([found.select(id="tail"), forms.select(id="entity")])
    return BatchedStatements(attributes=labels.select(*ATTRIBUTE)), ids


def other_name_attributes(
    values: pl.DataFrame, names: pl.Series, usual: dict[str, int]
) -> dict[str, int]:
    """The attributes that name the entities without `names`, each with its place in the order.

    Names are short words that mostly differ. An attribute that is not called a name must look
    even more like one. `values` are those of the first entities, by index.
    """
    if not names.has_nulls():
        return {}
    value, entity = pl.col("value"), pl.col("entity")
    rows = values.drop_nulls("value").remove(pl.col("attribute").is_in(list(usual)))
    rows = rows.unique(ATTRIBUTE[:3])
    rows = rows.with_columns(unnamed=names.gather(rows["entity"]).is_null())
    is_text = value.str.contains(r"\p{L}") & ~value.str.contains(r"://|@\S+\.")
    is_proper = value.str.contains(r"^[\p{Lu}\p{Lo}][^0-9]{1,150}$")
    facts = rows.group_by("attribute").agg(
        owners=entity.n_unique(),
        count=pl.len(),
        variety=value.n_unique() / pl.len(),
        unnamed=pl.col("unnamed").mean(),
        text=(is_text & (value.str.len_chars() <= 200)).mean(),
        proper=(is_text & is_proper).mean(),
        is_short=value.str.len_chars().median() <= 40,
    )
    parts = _words_of(facts["attribute"])
    facts = facts.filter(pl.col("unnamed") > 0.5, pl.col("text") > 0.8).with_columns(
        says_so=pl.col("attribute").is_in([own for own in parts if _has(parts[own], _NAME_WORDS)]),
        is_part=pl.col("attribute").is_in([own for own in parts if _has(parts[own], _OF_A_PART)]),
    )
    variety, owners = pl.col("variety"), pl.col("owners")
    looks_so = (
        (pl.col("proper") > 0.8)
        & (variety > 0.8)
        & (owners >= 10)
        & (pl.col("count") < 1.5 * owners)
    )
    facts = facts.filter(~pl.col("is_part"), (pl.col("says_so") & (variety > 0.5)) | looks_so)
    ranked = facts.sort(
        "says_so", "is_short", owners * variety, "attribute", descending=[True, True, True, False]
    )
    chosen: dict[str, int] = {}
    waiting = rows.filter("unnamed")
    for attribute, count in ranked.select("attribute", "owners").rows():
        # Each kind of entity is named by one attribute.
        own = waiting.filter(attribute=attribute)["entity"].unique()
        if 2 * len(own) > count:
            chosen[attribute] = len(chosen)
            waiting = waiting.remove(entity.is_in(own.implode()))
    return chosen


def _words_of(terms: pl.Series) -> dict[str, list[str]]:
    ends = terms.to_frame("term").select(local_name(pl.col("term"))).to_series()
    return dict(zip(terms, map(words, ends), strict=True))


def _has(parts: list[str], choices: str) -> bool:
    return not {*choices.split()}.isdisjoint(parts)
