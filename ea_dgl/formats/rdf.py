"""RDF in any syntax to statements.

Making a Python object of each term would halve the speed. So pyoxigraph rewrites what it parses as
N-Quads, and Polars cuts those lines up. Lines that are in that form already skip the parser.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import pyoxigraph
from pyoxigraph import RdfFormat

from ea_dgl.common.errors import InputError
from ea_dgl.formats.content import (
    MAX_BYTES,
    MAX_EXPANSION,
    SMALL,
    check_line_lengths,
    decode,
    file_ending,
    numbered_lines,
)
from ea_dgl.formats.statements import TRIPLE, Statements
from ea_dgl.formats.terms import XSD

_BY_ENDING = {
    ".nt": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".ttl": RdfFormat.TURTLE,
    ".n3": RdfFormat.TURTLE,
    ".trig": RdfFormat.TRIG,
}
_XML_START = re.compile(rb"\s*<(?:\?xml|!DOCTYPE|!--|(?:\w+:)?(?:RDF|Alignment)\s+xml)")
_TURTLE_START = re.compile(rb"(?:\s*#.*\n)*\s*(?i:@?prefix\s+\S*:\s*<|@?base\s+<)")
_LINES_START = re.compile(
    rb"(?:\s*#.*\n)*\s*(?:<\w+:[^<>\s]*>|_:\S+)[ \t]+<\w+:[^<>\s]*>[ \t]+[<\"_].*\.\s*\n"
)
_BASE = "http://relative.invalid/"
"""Stands in while parsing, so that a relative IRI does not depend on where the file lies."""

_IRI = r"<[A-Za-z][A-Za-z0-9+.\-]*:[^<>\\\x00-\x20]*>"
_NODE = rf"(?:{_IRI}|_:[A-Za-z0-9_\-]+)"
_TEXT = (
    r'"(?:[^"\\\x00-\x1f]|\\[tbnrf"\\]|\\u(?:[0-9A-CEFa-cef][0-9A-Fa-f]|[Dd][0-7])[0-9A-Fa-f]{2})*"'
)
_LITERAL = rf"{_TEXT}(?:@[A-Za-z]+(?:-[A-Za-z0-9]+)*|\^\^{_IRI})?"
_REGULAR_LINE = rf"^{_NODE} {_IRI} (?:{_NODE}|{_LITERAL})%s \.$"


def rdf_format(content: bytes, path: Path) -> RdfFormat | None:
    """By the file's ending, else by how it starts. None for a table."""
    ending = file_ending(path)
    start = content[:4096].removeprefix(b"\xef\xbb\xbf")
    if _XML_START.match(start):
        return RdfFormat.RDF_XML
    if ending in _BY_ENDING:
        return _BY_ENDING[ending]
    if _TURTLE_START.match(start):
        return RdfFormat.TURTLE
    if _LINES_START.match(start):
        return RdfFormat.N_QUADS
    return RdfFormat.RDF_XML if ending in (".rdf", ".owl", ".xml") else None


def read_rdf(content: bytes, syntax: RdfFormat, path: Path) -> Statements:
    """All named graphs are read as one. Blank nodes keep the parser's labels."""
    if not content.strip():
        raise InputError("the file is empty.", path)
    with _faults_named(syntax, path):
        lines = _regular_lines(content, syntax, path).str.head(-2)
    if syntax in (RdfFormat.N_QUADS, RdfFormat.TRIG):
        lines = lines.str.replace(r'^(\S+ \S+ (?:[^"]\S*|".*"\S*)) [^\s"]+$', "${1}")
    terms = lines.str.splitn(" ", 3).struct.rename_fields(TRIPLE).struct.unnest()
    if terms["tail"].str.starts_with("<<").any():
        raise InputError("it quotes triples (RDF-star), which cannot be read.", path)
    terms = terms.with_columns(_bare(pl.col("head", "relation")))
    is_literal = pl.col("tail").str.starts_with('"')
    return Statements(
        terms.filter(~is_literal).with_columns(_bare(pl.col("tail"))),
        _literals(terms.filter(is_literal)),
    )


def _regular_lines(content: bytes, syntax: RdfFormat, path: Path) -> pl.Series:
    if syntax == RdfFormat.RDF_XML:
        from ea_dgl.formats.xml import plain_xml

        return _parsed(plain_xml(content, path), syntax, path)
    if syntax in (RdfFormat.N_TRIPLES, RdfFormat.N_QUADS):
        return _line_by_line(decode(content, path), syntax, path)
    return _parsed(decode(content, path).encode(), syntax, path)


def _line_by_line(text: str, syntax: RdfFormat, path: Path) -> pl.Series:
    check_line_lengths(text, path)
    lines = numbered_lines(text)
    graph = f"(?: {_NODE})?" if syntax == RdfFormat.N_QUADS else ""
    is_regular = lines["text"].str.contains(_REGULAR_LINE % graph)
    others = lines.filter(~is_regular & (pl.col("text") != ""))
    try:
        parsed = _parsed("\n".join(others["text"].to_list()).encode(), syntax, path)
    except SyntaxError as error:
        # The parser notices an unfinished line only at the next statement.
        for line, statement in others.head(error.lineno or 1).tail(100).rows():
            with _faults_named(syntax, path, line):
                _parsed(statement.encode(), syntax, path)
        raise
    return pl.concat([lines["text"].filter(is_regular), parsed])


@contextmanager
def _faults_named(syntax: RdfFormat, path: Path, line: int | None = None) -> Iterator[None]:
    try:
        yield
    except SyntaxError as error:
        reason = re.sub(r"^Parser error [^:]*: ", "", error.msg)[:200]
        # XML was rewritten before this parser saw it, so its lines are not the file's.
        line = None if syntax == RdfFormat.RDF_XML else line or error.lineno
        raise InputError(f"not valid {syntax.name} ({reason}).", path, line) from None


class _BoundedText(bytearray):
    """Collects the parser's output. A long prefix, used often, expands as an XML entity does."""

    def __init__(self, limit: int) -> None:
        self.limit = limit

    def write(self, chunk: bytes) -> int:
        if len(self) > self.limit:
            raise OverflowError
        self.extend(chunk)
        return len(chunk)

    def flush(self) -> None: ...


def _parsed(content: bytes, syntax: RdfFormat, path: Path) -> pl.Series:
    output = _BoundedText(min(MAX_BYTES, max(SMALL, MAX_EXPANSION * len(content))))
    try:
        quads = pyoxigraph.parse(content, syntax, base_iri=_BASE)
        pyoxigraph.serialize(quads, output, RdfFormat.N_QUADS)  # type: ignore[arg-type]
    except (OverflowError, MemoryError):
        raise InputError("its terms, spelled out, are longer than the limit.", path) from None
    return numbered_lines(output.decode().replace(f"<{_BASE}", "<"))["text"][:-1]


def _bare(term: pl.Expr) -> pl.Expr:
    # `<>` is the document itself, and an id cannot be empty.
    bare = term.str.strip_prefix("<").str.strip_suffix(">")
    return pl.when(bare != "").then(bare).otherwise(term)


def _literals(terms: pl.DataFrame) -> pl.DataFrame:
    # With its escaped quotes respelled, a literal holds just two quotes.
    literal = terms["tail"].str.replace_many(["\\\\", '\\"'], ["\\u005c", "\\u0022"])
    _, values, suffixes = literal.str.splitn('"', 3).struct.unnest()
    escaped = values.str.contains("\\", literal=True).arg_true()
    values.scatter(escaped, ('"' + values.gather(escaped) + '"').str.json_decode(pl.String))
    table = terms.select(entity="head", attribute="relation", value=values, suffix=suffixes)
    return table.with_columns(**tags(pl.col("suffix"))).drop("suffix")


def tags(suffix: pl.Expr) -> dict[str, pl.Expr]:
    """The language and the datatype, from what follows a literal's closing quote."""
    datatype = suffix.str.strip_prefix("^^").str.strip_chars("<>")
    is_typed = suffix.str.starts_with("^^") & (datatype != f"{XSD}string")
    return {
        "language": pl.when(suffix.str.starts_with("@")).then(
            suffix.str.slice(1).str.to_lowercase()
        ),
        "datatype": pl.when(is_typed).then(datatype),
    }
