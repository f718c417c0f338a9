"""RDF in any syntax to statements.

Making a Python object of each term would halve the speed. So pyoxigraph rewrites what it parses as
N-Quads, and Polars cuts those lines up. Lines that are in that form already skip the parser.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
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
    is_cut,
    numbered_lines,
)
from ea_dgl.formats.input_files import InputFile
from ea_dgl.formats.json_ld import is_json_ld, self_contained
from ea_dgl.formats.odd_terms import revealed, tamed
from ea_dgl.formats.statements import TRIPLE, Statements
from ea_dgl.formats.terms import PLAIN_IRI, XSD

_BY_ENDING = {
    ".nt": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".ttl": RdfFormat.TURTLE,
    ".n3": RdfFormat.TURTLE,
    ".trig": RdfFormat.TRIG,
    ".jsonld": RdfFormat.JSON_LD,
}
_XML_START = re.compile(rb"\s*<(?:\?xml|!DOCTYPE|!--|(?:\w+:)?(?:RDF|Alignment)\s+xml)")
_TURTLE_START = re.compile(rb"(?:\s*#.*\n)*\s*(?i:@?prefix\s+\S*:\s*<|@?base\s+<)")
_LINES_START = re.compile(
    rb"(?:\s*#.*\n)*\s*(?:<\w+:[^<>\s]*>|_:\S+)[ \t]+<\w+:[^<>\s]*>[ \t]+[<\"_].*\.\s*\n"
)
_BASE = "http://relative.invalid/"
"""Stands in while parsing, so that a relative IRI does not depend on where the file lies."""

_IRI = f"<{PLAIN_IRI}>"
_NODE = rf"(?:{_IRI}|_:[A-Za-z0-9_\-]+)"
_TEXT = (
    r'"(?:[^"\\\x00-\x1f]|\\[tbnrf"\\]|\\u(?:[0-9A-CEFa-cef][0-9A-Fa-f]|[Dd][0-7])[0-9A-Fa-f]{2})*"'
)
_LITERAL = rf"{_TEXT}(?:@[A-Za-z]{{2,3}}(?:-[A-Za-z]{{2}})?|\^\^{_IRI})?"
_REGULAR_LINE = rf"^{_NODE} {_IRI} (?:{_NODE}|{_LITERAL})GRAPH \.$"


def rdf_format(content: bytes, path: Path) -> RdfFormat | None:
    """By the file's ending, else by how it starts. None for a table."""
    ending = file_ending(path)
    start = content[:4096].removeprefix(b"\xef\xbb\xbf")
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        start = start.decode("utf-16", "ignore").encode()
    if _XML_START.match(start):
        return RdfFormat.RDF_XML
    if is_json_ld(content):
        return RdfFormat.JSON_LD
    if ending in _BY_ENDING:
        return _BY_ENDING[ending]
    if _TURTLE_START.match(start):
        return RdfFormat.TURTLE
    if _LINES_START.match(start):
        return RdfFormat.N_QUADS
    return RdfFormat.RDF_XML if ending in (".rdf", ".owl", ".xml") else None


def read_rdf(content: bytes, syntax: RdfFormat, file: InputFile) -> Statements:
    """All named graphs are read as one. Blank nodes keep the parser's labels."""
    if not content.strip():
        raise file.fault("the file is empty.")
    text, encoding = ("", "UTF-8") if syntax == RdfFormat.RDF_XML else decode(content, file)
    with _faults_named(syntax, file.path):
        lines, has_odd_terms = _regular_lines(content, text, syntax, file)
    lines = lines.str.head(-2)
    if syntax.supports_datasets:
        lines = lines.str.replace(r'^(\S+ \S+ (?:[^"]\S*|".*"\S*)) [^\s"]+$', "${1}")
    terms = lines.str.splitn(" ", 3).struct.rename_fields(TRIPLE).struct.unnest()
    if terms["tail"].str.starts_with("<<").any():
        raise file.fault("it quotes triples (RDF-star), which cannot be read.")
    terms = terms.with_columns(_bare(pl.col("head", "relation")))
    is_literal = pl.col("tail").str.starts_with('"')
    graph = Statements(
        terms.filter(~is_literal).with_columns(_bare(pl.col("tail"))),
        _literals(terms.filter(is_literal)),
    )
    graph = revealed(graph) if has_odd_terms else graph
    if encoding.lower().startswith("utf"):
        return graph
    return graph + Statements(notices=(f"Read {syntax.name} as {encoding} text, not as UTF-8.",))


def _regular_lines(
    content: bytes, text: str, syntax: RdfFormat, file: InputFile
) -> tuple[pl.Series, bool]:
    """The lines, and whether they may hold odd terms."""
    path, cut = file.path, is_cut(content, file)
    if syntax == RdfFormat.RDF_XML:
        from ea_dgl.formats.xml import plain_xml

        return _tolerant(lambda odd: plain_xml(content, path, cut, odd), syntax, path)
    if syntax == RdfFormat.JSON_LD:
        # A strict parser drops a statement with an odd IRI without a word.
        return _parsed(self_contained(content, text, file, _BASE), syntax, path, lenient=True), True
    if syntax in (RdfFormat.N_TRIPLES, RdfFormat.N_QUADS):
        return _line_by_line(text, syntax, path)
    if cut:
        text = text[: max(text.rfind(".\n") + 1, text.rfind("}\n") + 1)]
    return _tolerant(_spelling(text), syntax, path, cut)


def _spelling(text: str) -> Callable[[bool], bytes]:
    return lambda odd: (tamed(text) if odd else text).encode()


def _tolerant(
    content: Callable[[bool], bytes], syntax: RdfFormat, path: Path, cut: bool = False
) -> tuple[pl.Series, bool]:
    """Parses strictly, or else with odd terms allowed. `content` is told which."""
    try:
        return _parsed(content(False), syntax, path), False
    except SyntaxError:
        return _parsed(content(True), syntax, path, lenient=True, cut=cut), True


def _line_by_line(text: str, syntax: RdfFormat, path: Path) -> tuple[pl.Series, bool]:
    check_line_lengths(text, path)
    lines = numbered_lines(text)
    graph = f"(?: {_NODE})?" if syntax == RdfFormat.N_QUADS else ""
    is_regular = lines["text"].str.contains(_REGULAR_LINE.replace("GRAPH", graph))
    others = lines.filter(~is_regular & (pl.col("text") != ""))
    try:
        parsed, has_odd_terms = _tolerant(_spelling("\n".join(others["text"])), syntax, path)
    except SyntaxError as error:
        # The parser notices an unfinished line only at the next statement.
        for line, statement in others.head(error.lineno or 1).tail(100).rows():
            with _faults_named(syntax, path, line):
                _tolerant(_spelling(statement), syntax, path)
        raise
    return pl.concat([lines["text"].filter(is_regular), parsed]), has_odd_terms


@contextmanager
def _faults_named(syntax: RdfFormat, path: Path, line: int | None = None) -> Iterator[None]:
    try:
        yield
    except SyntaxError as error:
        reason = re.sub(r"^Parser error [^:]*: ", "", error.msg)[:200]
        # These were rewritten before this parser saw them, so its lines are not the file's.
        line = None if syntax in (RdfFormat.RDF_XML, RdfFormat.JSON_LD) else line or error.lineno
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


def _parsed(
    content: bytes, syntax: RdfFormat, path: Path, lenient: bool = False, cut: bool = False
) -> pl.Series:
    output = _BoundedText(min(MAX_BYTES, max(SMALL, MAX_EXPANSION * len(content))))
    try:
        quads = pyoxigraph.parse(content, syntax, base_iri=_BASE, lenient=lenient)
        quads = _until_a_fault(quads) if cut else quads  # type: ignore[assignment]
        pyoxigraph.serialize(quads, output, RdfFormat.N_QUADS)  # type: ignore[arg-type]
    except (OverflowError, MemoryError):
        raise InputError("its terms, spelled out, are longer than the limit.", path) from None
    return numbered_lines(output.decode().replace(f"<{_BASE}", "<"))["text"][:-1]


def _until_a_fault(quads: Iterator[pyoxigraph.Quad]) -> Iterator[pyoxigraph.Quad]:
    """A preview may end within a statement."""
    yield from islice(quads, 1)
    with suppress(SyntaxError):
        yield from quads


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
