"""RDF in any syntax to statements.

Making a Python object of each term would halve the speed. So pyoxigraph rewrites what it parses as
N-Quads, and Polars cuts those lines up. Lines that are in that form already skip the parser.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import polars as pl
from pyoxigraph import RdfFormat

from ea_dgl.common.errors import InputError
from ea_dgl.formats.content import PREVIEW, all_bytes, file_ending
from ea_dgl.formats.input_files import InputFile
from ea_dgl.formats.json_ld import is_json_ld, self_contained
from ea_dgl.formats.odd_terms import OddTerms, tamed
from ea_dgl.formats.rdf_parser import BASE, parsed
from ea_dgl.formats.statements import TRIPLE, BatchedStatements, Statements
from ea_dgl.formats.terms import PLAIN_IRI, XSD
from ea_dgl.formats.text import Block, Text, numbered_lines

type _Lines = tuple[pl.Series, bool]
"""Regular lines of N-Quads, and whether they may hold odd terms."""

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


def read_rdf(start: bytes, syntax: RdfFormat, file: InputFile) -> BatchedStatements:
    """All named graphs are read as one. Blank nodes keep the parser's labels."""
    if not start.strip() and len(start) <= PREVIEW:
        raise file.fault("the file is empty.")
    text, path = Text(start, file), file.path
    gathered = partial(_gathered, syntax=syntax, file=file)
    with _faults_named(syntax, path):
        if syntax in (RdfFormat.N_TRIPLES, RdfFormat.N_QUADS):
            graph = gathered(_line_by_line(block, syntax, path) for block in text.blocks())
        elif syntax == RdfFormat.JSON_LD:
            # A strict parser drops a statement with an odd IRI without a word.
            batches = parsed([self_contained(text, BASE)], syntax, path, lenient=True)
            graph = gathered((lines, True) for lines in batches)
        else:
            graph = _tolerant(
                lambda odd: gathered((lines, odd) for lines in _document(text, syntax, odd))
            )
    if syntax == RdfFormat.RDF_XML or text.encoding.lower().startswith("utf"):
        return graph
    return graph.noting(f"Read {syntax.name} as {text.encoding} text, not as UTF-8.")


def _gathered(batches: Iterable[_Lines], syntax: RdfFormat, file: InputFile) -> BatchedStatements:
    odd_terms, parts = OddTerms(), []
    for lines, may_be_odd in batches:
        graph = _statements(lines, syntax, file)
        parts.append((odd_terms.revealed(graph) if may_be_odd else graph).batched())
    return BatchedStatements.chain(parts).noting(*odd_terms.notices())


def _statements(lines: pl.Series, syntax: RdfFormat, file: InputFile) -> Statements:
    lines = lines.str.strip_suffix(" .")
    if syntax.supports_datasets:
        lines = lines.str.replace(r'^(\S+ \S+ (?:[^"]\S*|".*"\S*)) [^\s"]+$', "${1}")
    terms = lines.str.splitn(" ", 3).struct.rename_fields(TRIPLE).struct.unnest()
    if terms["tail"].str.starts_with("<<").any():
        raise file.fault("it quotes triples (RDF-star), which cannot be read.")
    terms = terms.with_columns(_bare(pl.col("head", "relation")))
    is_literal = terms["tail"].str.starts_with('"')
    return Statements(
        terms.filter(~is_literal).with_columns(_bare(pl.col("tail"))),
        _literals(terms.filter(is_literal)),
    )


def _tolerant[Value](read: Callable[[bool], Value]) -> Value:
    """Reads strictly, or else from the start with odd terms allowed. `read` is told which."""
    try:
        return read(False)
    except SyntaxError:
        return read(True)


def _document(text: Text, syntax: RdfFormat, odd: bool) -> Iterator[pl.Series]:
    path = text.file.path
    if syntax == RdfFormat.RDF_XML:
        from ea_dgl.formats.xml import XML_GROWTH, plain_xml

        content = all_bytes(text.start, text.file, XML_GROWTH)
        return parsed([plain_xml(content, path, text.is_cut, odd)], syntax, path, lenient=odd)
    blocks = (block.text for block in text.blocks(any_length=True))
    if text.is_cut:
        blocks = (own[: max(own.rfind(".\n") + 1, own.rfind("}\n") + 1)] for own in blocks)
    return _spelled_out(blocks, syntax, path, odd, text.is_cut)


def _spelled_out(
    blocks: Iterable[str], syntax: RdfFormat, path: Path, odd: bool, cut: bool = False
) -> Iterator[pl.Series]:
    content = map(str.encode, tamed(blocks) if odd else blocks)
    return parsed(content, syntax, path, lenient=odd, cut=cut and odd)


def _line_by_line(block: Block, syntax: RdfFormat, path: Path) -> _Lines:
    def regular(text: str, odd: bool) -> tuple[list[pl.Series], bool]:
        return list(_spelled_out([text], syntax, path, odd)), odd

    lines = numbered_lines(block)
    graph = f"(?: {_NODE})?" if syntax == RdfFormat.N_QUADS else ""
    is_regular = lines["text"].str.contains(_REGULAR_LINE.replace("GRAPH", graph))
    others = lines.filter(~is_regular & (lines["text"] != ""))
    try:
        respelled, may_be_odd = _tolerant(partial(regular, "\n".join(others["text"])))
    except SyntaxError as error:
        # The parser notices an unfinished line only at the next statement.
        suspects = others.head(error.lineno or 1)
        for line, statement in suspects.tail(100).rows():
            with _faults_named(syntax, path, line):
                _tolerant(partial(regular, statement))
        error.lineno = suspects["line"][-1]
        raise
    return pl.concat([lines["text"].filter(is_regular), *respelled]), may_be_odd


@contextmanager
def _faults_named(syntax: RdfFormat, path: Path, line: int | None = None) -> Iterator[None]:
    try:
        yield
    except SyntaxError as error:
        reason = re.sub(r"^Parser error [^:]*: ", "", error.msg)[:200]
        # These were rewritten before this parser saw them, so its lines are not the file's.
        line = None if syntax in (RdfFormat.RDF_XML, RdfFormat.JSON_LD) else line or error.lineno
        raise InputError(f"not valid {syntax.name} ({reason}).", path, line) from None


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
