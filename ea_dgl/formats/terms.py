"""What ids look like: IRIs, blank nodes and their local names."""

from collections.abc import Callable, Iterable
from urllib.parse import quote

import polars as pl

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"

BLANK = "_:"
IRI = r"^<?(?:[A-Za-z][A-Za-z0-9+.\-]*://|(?i:urn|mailto|tag|doi|info):)"
_PATH = r"(?:[A-Za-z0-9\-._~!$&'()*+,;=:@/?\xa0-\x{d7ff}]|%[0-9A-Fa-f]{2})*"
PLAIN_IRI = (
    rf"[A-Za-z][A-Za-z0-9+.\-]*:(?://[A-Za-z0-9.\-]*(?::[0-9]*)?(?:/{_PATH})?|[A-Za-z0-9]{_PATH})"
    rf"(?:#{_PATH})?"
)
"""Nearly every valid IRI, and no invalid one."""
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


def is_strict_iri(iris: pl.Series) -> pl.Series:
    """Whether a strict parser accepts each. Only the unusual ones are put to the parser."""
    from pyoxigraph import NamedNode

    verdicts = iris.str.contains(f"^{PLAIN_IRI}$")
    unusual = (~verdicts).arg_true()
    accepted = [_is_accepted(NamedNode, iri) for iri in iris.gather(unusual)]
    return verdicts.scatter(unusual, pl.Series(accepted, dtype=pl.Boolean))


def is_language_tag(tag: str) -> bool:
    from pyoxigraph import Literal

    return _is_accepted(lambda own: Literal("", language=own), tag)


def _is_accepted(make: Callable[[str], object], text: str) -> bool:
    try:
        make(text)
    except ValueError:
        return False
    return True


def strict_iri(term: pl.Expr) -> pl.Expr:
    """`escaped_iri`, with further escapes where a strict parser would still refuse it."""

    def mended(iris: pl.Series) -> pl.Series:
        refused = (~is_strict_iri(iris)).arg_true()
        return iris.scatter(refused, pl.Series(map(_quoted, iris.gather(refused)), dtype=pl.String))

    return escaped_iri(term).map_batches(mended, pl.String, is_elementwise=True)


def _quoted(iri: str) -> str:
    """Escapes a second `#` and what is not ASCII, and if that is too little, the host's marks."""
    from pyoxigraph import NamedNode

    scheme, _, rest = iri.partition(":")
    body, mark, fragment = rest.partition("#")
    for safe in ("%/:?@!$&'()*+,;=", "%/"):
        quoted = f"{scheme}:{quote(body, safe)}{mark}{quote(fragment, safe)}"
        if _is_accepted(NamedNode, quoted):
            return quoted
    return f"urn:iri:{quote(iri, '')}"
