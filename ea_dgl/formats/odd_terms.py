"""IRIs and language tags that RDF forbids and real dumps hold. They are kept as they are spelled.

To get them past the parser, each odd character of an IRI stands in as one of a private-use plane.
"""

import re
from collections.abc import Iterable, Iterator

import polars as pl

from ea_dgl.formats.statements import Statements
from ea_dgl.formats.terms import IRI, is_language_tag, is_strict_iri

_ODD = '<>"{}|^`\\' + "".join(map(chr, range(0x21)))
_STAND_INS = {mark: chr(0x10FF00 + ord(mark)) for mark in _ODD}
_HIDING = str.maketrans(_STAND_INS)
_LONGEST_TEXT = 2**24
"""The parser refuses a longer one."""
_ESCAPE = r"\\u[0-9A-Fa-f]{4}|\\U[0-9A-Fa-f]{8}"
_ODD_ESCAPE = r"\\u00(?:[01][0-9A-Fa-f]|2[02]|3[CEce]|5[CEce]|60|7[B-Db-d])"
_NEXT_ODD_TERM = re.compile(
    # All that is in order is passed over at once, so that Python sees only the odd terms.
    r"((?:[^\"'<#@]++"
    r'|"""(?:[^"\\]++|\\.|"(?!""))*+"{3,5}|"(?!"")(?:[^"\\\n]++|\\.)*+"'
    r"|'''(?:[^'\\]++|\\.|'(?!''))*+'{3,5}|'(?!'')(?:[^'\\\n]++|\\.)*+'"
    rf'|<(?:[^<>"{{}}|^`\\\x00-\x20]++|(?!{_ODD_ESCAPE})(?:{_ESCAPE}))*+>'
    r"|#[^\n]*+|@[A-Za-z0-9\-]++(?!_)|<<)*+)"
    r"(<[^<>\n]*>|@[\w\-]+|(?P<open>(?:\"{3}|'{3}).*)|.|\Z)",
    re.DOTALL,
)


def hidden(iri: str) -> str:
    return iri.translate(_HIDING)


def tamed(blocks: Iterable[str]) -> Iterator[str]:
    """Turtle or N-Triples with stand-ins in its IRIs, and `en-US` for `en_US`."""
    rest = ""

    def mended(found: re.Match[str]) -> str:
        nonlocal rest
        term = found[2]
        if found["open"]:
            # A text of several lines, which ends in a later block.
            rest, term = term, ""
        elif term.startswith("<") and len(term) > 1:
            spelled = re.sub(
                _ESCAPE, lambda code: chr(min(int(code[0][2:], 16), 0x10FFFF)), term[1:-1]
            )
            term = f"<{hidden(spelled)}>"
        return found[1] + (term.replace("_", "-") if term.startswith("@") else term)

    for block in blocks:
        text, rest = rest + block, ""
        yield _NEXT_ODD_TERM.sub(mended, text)
        if len(rest) > _LONGEST_TEXT:
            yield rest
            rest = ""
    yield rest


class OddTerms:
    """Those that were seen so far."""

    def __init__(self) -> None:
        self._iris: set[str] = set()
        self._tags: set[str] = set()

    def revealed(self, graph: Statements) -> Statements:
        """With the characters that stand-ins hid."""
        marks = {stand_in: mark for mark, stand_in in _STAND_INS.items()}
        triples = graph.triples.with_columns(pl.all().str.replace_many(marks))
        iris = pl.col("entity", "attribute", "datatype")
        attributes = graph.attributes.with_columns(iris.str.replace_many(marks))
        terms = pl.concat([*triples, *attributes.select(iris)]).drop_nulls().unique()
        terms = terms.filter(terms.str.contains(IRI))
        self._iris.update(terms.filter(~is_strict_iri(terms)))
        tags = attributes["language"].drop_nulls().unique()
        self._tags.update(tag for tag in tags if not is_language_tag(tag))
        return Statements(triples, attributes)

    def notices(self) -> list[str]:
        return [
            f"Kept {kind} that RDF does not allow ({len(found):,}), such as {min(found)[:200]!r}."
            for kind, found in (("IRIs", self._iris), ("language tags", self._tags))
            if found
        ]
