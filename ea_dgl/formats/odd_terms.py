"""IRIs and language tags that RDF forbids and real dumps hold. They are kept as they are spelled.

To get them past the parser, each odd character of an IRI stands in as one of a private-use plane.
"""

import re

import polars as pl

from ea_dgl.formats.statements import Statements
from ea_dgl.formats.terms import IRI, is_language_tag, is_strict_iri

_ODD = '<>"{}|^`\\' + "".join(map(chr, range(0x21)))
_STAND_INS = {mark: chr(0x10FF00 + ord(mark)) for mark in _ODD}
_HIDING = str.maketrans(_STAND_INS)
_ESCAPE = r"\\u[0-9A-Fa-f]{4}|\\U[0-9A-Fa-f]{8}"
_ODD_ESCAPE = r"\\u00(?:[01][0-9A-Fa-f]|2[02]|3[CEce]|5[CEce]|60|7[B-Db-d])"
_NEXT_ODD_TERM = re.compile(
    # All that is in order is passed over at once, so that Python sees only the odd terms.
    r"((?:[^\"'<#@]++"
    r'|"""(?:[^"\\]++|\\.|"(?!""))*+"{3,5}|"(?:[^"\\\n]++|\\.)*+"'
    r"|'''(?:[^'\\]++|\\.|'(?!''))*+'{3,5}|'(?:[^'\\\n]++|\\.)*+'"
    rf'|<(?:[^<>"{{}}|^`\\\x00-\x20]++|(?!{_ODD_ESCAPE})(?:{_ESCAPE}))*+>'
    r"|#[^\n]*+|@[A-Za-z0-9\-]++(?!_)|<<)*+)(<[^<>\n]*>|@[\w\-]+|.|\Z)",
    re.DOTALL,
)


def hidden(iri: str) -> str:
    return iri.translate(_HIDING)


def tamed(text: str) -> str:
    """Turtle or N-Triples with stand-ins in its IRIs, and `en-US` for `en_US`."""

    def mended(found: re.Match[str]) -> str:
        term = found[2]
        if term.startswith("<") and len(term) > 1:
            spelled = re.sub(
                _ESCAPE, lambda code: chr(min(int(code[0][2:], 16), 0x10FFFF)), term[1:-1]
            )
            term = f"<{hidden(spelled)}>"
        return found[1] + (term.replace("_", "-") if term.startswith("@") else term)

    return _NEXT_ODD_TERM.sub(mended, text)


def revealed(graph: Statements) -> Statements:
    """With the characters that stand-ins hid, and a notice of how many terms are odd."""
    marks = {stand_in: mark for mark, stand_in in _STAND_INS.items()}
    triples = graph.triples.with_columns(pl.all().str.replace_many(marks))
    iris = pl.col("entity", "attribute", "datatype")
    attributes = graph.attributes.with_columns(iris.str.replace_many(marks))
    terms = pl.concat([*triples, *attributes.select(iris)]).drop_nulls().unique()
    terms = terms.filter(terms.str.contains(IRI))
    tags = attributes["language"].drop_nulls().unique()
    odd = {
        "IRIs": terms.filter(~is_strict_iri(terms)).sort().to_list(),
        "language tags": sorted(tag for tag in tags if not is_language_tag(tag)),
    }
    notices = [
        f"Kept {kind} that RDF does not allow ({len(found):,}), such as {found[0][:200]!r}."
        for kind, found in odd.items()
        if found
    ]
    return Statements(triples, attributes, notices=tuple(notices))
