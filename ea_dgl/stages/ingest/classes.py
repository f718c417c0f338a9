"""Which entities may be linked: instances, and with `--type` only those of some classes."""

from dataclasses import dataclass

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.formats.statements import BatchedStatements, Statements
from ea_dgl.formats.streams.batches import Batches
from ea_dgl.formats.streams.buckets import grouped
from ea_dgl.formats.terms import BLANK, IRI, OWL, RDF, RDFS, XSD, called, local_name, unbracketed

_RDF_TYPE = [f"{RDF}type", f"<{RDF}type>", "rdf:type"]
_TYPE_WORDS = (
    "type",
    "class",
    "a",
    "isA",
    "is_a",
    "instanceOf",
    "instance_of",
    "instance of",
    "P31",
)
_SUBCLASS_WORDS = ("subClassOf", "subclass_of", "subclass of", "P279")
_SCHEMA_RELATIONS = [
    *(RDFS + name for name in ("subClassOf", "subPropertyOf", "domain", "range")),
    *(
        OWL + name
        for name in ("equivalentClass", "equivalentProperty", "disjointWith", "inverseOf")
    ),
]
_SCHEMA_CLASS = rf"^(?:{RDF}|{RDFS}|{OWL})(?:Class|Datatype|Ontology|Restriction|\w*Property)$"
_VOCABULARY = rf"^<?(?:{RDF}|{RDFS}|{OWL}|{XSD})"
_LISTED = 20


@dataclass(frozen=True)
class Selection:
    members: Batches | None
    """None where nothing is left out."""
    classes: list[str]
    """The graph's largest classes."""
    missing: list[str]
    """The wanted classes that it lacks."""


def is_instance(graph: BatchedStatements, relations: pl.Series, attributes: pl.Series) -> pl.Expr:
    """Whether `id` is neither a class nor another vocabulary term."""
    # Only IRIs: a table may well number its relations and its entities alike.
    properties = pl.concat([relations, attributes])
    terms = {*properties.filter(properties.str.contains(IRI))}
    relation, id_ = pl.col("relation"), pl.col("id")
    if relations.is_in(stating := _RDF_TYPE + _SCHEMA_RELATIONS).any():
        for triples in graph.triples.filter(relation.is_in(stating)):
            schema = triples.filter(relation.is_in(_SCHEMA_RELATIONS))
            classes = triples["tail"].unique()
            kinds = classes.to_frame().filter(
                unbracketed(pl.col("tail")).str.contains(_SCHEMA_CLASS)
            )
            declared = triples.filter(pl.col("tail").is_in(kinds["tail"].implode()))
            terms.update(classes, schema["head"], declared["head"])
    return ~id_.str.contains(_VOCABULARY) & ~id_.is_in(
        pl.Series([*terms], dtype=pl.String).implode()
    )


def stands_for_a_thing(graph: Statements) -> pl.Expr:
    """For a blank node: it has a `name`, or it has values and nothing else holds it.

    Other blank nodes, such as an address or a list's cell, are parts of what holds them.
    """
    described = graph.attributes["entity"]
    described = described.filter(described.str.starts_with(BLANK))
    if described.is_empty():
        return pl.lit(False)
    id_, triples = pl.col("id"), graph.triples
    is_schema = pl.col("relation").is_in(_RDF_TYPE) & pl.col("tail").str.contains(_VOCABULARY)
    is_free = id_.is_in(described.implode()) & ~id_.is_in(triples["tail"].implode())
    is_thing = pl.col("name").is_not_null() | is_free
    return is_thing & ~id_.is_in(triples.filter(is_schema)["head"].implode())


def select_members(graph: BatchedStatements, wanted: tuple[str, ...], whose: str) -> Selection:
    """The members of the wanted classes and their subclasses. A graph with no classes is whole."""
    if not wanted:
        return Selection(None, [], [])
    values = graph.attributes.select(head="entity", relation="attribute", tail="value")
    facts = Batches.chain([graph.triples, values.filter(pl.col("tail").is_not_null())])
    relations = facts.distinct("relation")
    typed, subclasses = (
        facts.filter(pl.col("relation").is_in(called(relations, words).implode()))
        for words in (_TYPE_WORDS, _SUBCLASS_WORDS)
    )
    hierarchy = subclasses.whole()
    rows = graph.classes.select(head="entity", relation=pl.lit(""), tail="class")
    tables = rows.distinct("tail")
    if len(called(tables, wanted)):
        # A column called `type` does not add to the table that is named.
        typed = rows
    elif len(tables) > 1:
        typed = Batches.chain([rows, typed])
    sizes = Batches.of(
        own.unique().group_by("tail").len() for own in grouped(typed, "head")
    ).whole()
    if sizes.is_empty():
        return Selection(None, [], list(wanted))
    every = pl.concat([sizes["tail"], hierarchy["tail"]]).unique()
    sizes = sizes.group_by(name=local_name(pl.col("tail"))).agg(pl.col("len").sum())
    largest = sizes.sort("len", "name", descending=[True, False])["name"].head(_LISTED).to_list()
    classes = called(every, wanted)
    if classes.is_empty():
        names = " or ".join(map(repr, wanted))
        raise InputError(
            f"Unknown class: {whose} has no {names}. Its largest classes are "
            f"{', '.join(largest)}. Repeat --type if the graphs name a class differently."
        )
    below = classes
    while len(below):
        is_new = pl.col("tail").is_in(below.implode()) & ~pl.col("head").is_in(classes.implode())
        below = hierarchy.filter(is_new)["head"].unique()
        classes = pl.concat([classes, below])
    members = typed.filter(pl.col("tail").is_in(classes.implode())).select("head")
    return Selection(
        members, largest, [name for name in wanted if called(every, [name]).is_empty()]
    )
