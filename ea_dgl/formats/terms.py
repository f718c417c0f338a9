"""What ids look like: IRIs, blank nodes and their local names."""

from collections.abc import Iterable
from urllib.parse import quote

import polars as pl

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"

BLANK = "_:"
IRI = r"^<?(?:[A-Za-z][A-Za-z0-9+.\-]*://|(?i:urn|mailto|tag|doi|info):)"
_PREFIXED = r"^(?:(?:[A-Za-z][\w.\-]*:)+|[:#])([^\s_:]\S*)$"


def unbracketed(term: pl.Expr) -> pl.Expr:
    is_bracketed = term.str.starts_with("<") & term.str.ends_with(">")
    return pl.when(is_bracketed).then(term.str.slice(1).str.head(-1)).otherwise(term)


def local_name(term: pl.Expr) -> pl.Expr:
    """What follows the namespace of an IRI or a prefixed name. Other text stays whole."""
    bare = unbracketed(term)
    end_of_path = bare.str.strip_chars_end("/#").str.replace_all("#", "/", literal=True)
    return (
        pl.when(bare.str.contains("://", literal=True))
        .then(end_of_path.str.split("/").list.last())
        .otherwise(pl.coalesce(bare.str.extract(_PREFIXED), bare))
    )


def called(terms: pl.Series, names: Iterable[str]) -> pl.Series:
    """Those of `terms` that are among `names`, in any case.

    A name is a whole term or a local name. Prefixes are unknown, so `foaf:Person` is `Person`.
    """
    term, name = pl.col("term"), pl.col("name")
    wanted = pl.DataFrame({"name": list(names)}, schema={"name": pl.String}).select(
        pl.when(name.str.contains(IRI)).then(unbracketed(name)).otherwise(local_name(name))
    )
    spellings = wanted.to_series().str.to_lowercase().implode()
    forms = (unbracketed(term), local_name(term))
    is_wanted = pl.any_horizontal(form.str.to_lowercase().is_in(spellings) for form in forms)
    return terms.to_frame("term").filter(is_wanted).to_series()


def same_ids(left: pl.DataFrame, right: pl.DataFrame) -> pl.DataFrame:
    """The indexes, as `left` and `right`, of the ids that stand in both vocabularies."""
    return left.join(right, on="id").select(left="index", right="index_right")


def same_iris(left: pl.DataFrame, right: pl.DataFrame) -> pl.DataFrame:
    """Two graphs may well both call unrelated things `r1`, but not by one IRI."""
    return same_ids(*(side.filter(pl.col("id").str.contains(IRI)) for side in (left, right)))


def escaped_iri(term: pl.Expr) -> pl.Expr:
    """An IRI with the characters that RDF forbids percent-encoded. Real dumps do hold them."""
    forbidden = [chr(code) for code in (*range(0x21), *b'<>"{}|^`\\', *range(0x7F, 0xA0))]
    odd = pl.when(term.str.contains_any([*forbidden, *"%[]"])).then(term)
    escaped = unbracketed(odd).str.replace_many(forbidden, [quote(mark) for mark in forbidden])
    # No look-ahead in this regex engine: escape every %, then restore the proper ones.
    escaped = escaped.str.replace_all("%", "%25", literal=True)
    escaped = escaped.str.replace_all("%25([0-9A-Fa-f]{2})", "%${1}")
    has_ipv6_host = escaped.str.contains("://[", literal=True)
    without_brackets = escaped.str.replace_many(["[", "]"], ["%5B", "%5D"])
    return pl.coalesce(pl.when(has_ipv6_host).then(escaped).otherwise(without_brackets), term)
