"""Link files as tables, owl:sameAs triples or OAEI alignments, to pairs of ids."""

from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
from pyoxigraph import RdfFormat

from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import SIDES
from ea_dgl.formats.content import read_bytes
from ea_dgl.formats.layouts import ANSWERS, LINKS
from ea_dgl.formats.rdf import rdf_format, read_rdf
from ea_dgl.formats.spreadsheet import unguarded
from ea_dgl.formats.tables import read_table
from ea_dgl.formats.terms import OWL, RDF, SKOS

_YES = "yes y true t 1 1.0 same match correct ok ✓ ✔ ✅ ja wahr oui vrai si sí sì sim да 是 对 はい"
_NO = (
    "no n false f 0 0.0 different nomatch wrong ✗ ✘ ❌ nein falsch non faux não нет 否 不是 いいえ"
)
_UNSURE = "? - unsure notsure maybe unknown skip n/a na"
_MEANINGS = (
    dict.fromkeys(_YES.split(), True)
    | dict.fromkeys(_NO.split(), False)
    | dict.fromkeys(_UNSURE.split())
)
_WORD = pl.col("answer").str.to_lowercase().str.replace_all(r"[\s\x{fe0f}]|[.!]+$", "")
_MEANING = _WORD.replace_strict(_MEANINGS, default=None, return_dtype=pl.Boolean)
_IS_UNCLEAR = ~_WORD.is_in(list(_MEANINGS))


@dataclass(frozen=True)
class LinkList:
    rows: pl.DataFrame
    """`line` (null where the format has none), `left` and `right`."""
    path: Path
    notices: list[str] = field(default_factory=list)
    is_unordered: bool = False
    """Either graph's entity may come first."""


def read_links(path: Path) -> LinkList:
    """One end of a link may be null."""
    content = read_bytes(path)
    syntax = rdf_format(content, path)
    if syntax is None:
        links = _table(content, path)
    elif syntax == RdfFormat.RDF_XML and b"entity1" in content.replace(b"\0", b""):
        links = _alignment(content, path)
    else:
        links = _same_as(content, syntax, path)
    if links.rows.is_empty():
        raise InputError("it holds no links.", path)
    return links


def read_answers(path: Path) -> LinkList:
    """The answered rows, with `answer` as a Boolean."""
    table = read_table(read_bytes(path), ANSWERS, path)
    if len(unclear := table.rows.filter(_IS_UNCLEAR)):
        problem = f"the answer {unclear['answer'][0]!r} is unclear. Write yes, no or nothing."
        raise InputError(problem, path, unclear["line"][0])
    rows = table.rows.select("line", unguarded(pl.col(SIDES)), answer=_MEANING).drop_nulls("answer")
    unmarked = [] if len(rows) else ["The answers file has no row marked yes or no."]
    return LinkList(rows, path, table.notices + unmarked)


def _table(content: bytes, path: Path) -> LinkList:
    table = read_table(content, LINKS, path)
    rows, notices = table.rows, list(table.notices)
    if "left_name" in rows.columns and not content.startswith(b"PAR1"):
        # One of our own CSV files.
        rows = rows.with_columns(unguarded(pl.col(SIDES)))
    if "answer" in rows.columns and rows.filter(_IS_UNCLEAR).height * 2 < max(
        1, rows["answer"].count()
    ):
        # Labelled pairs, not a column of names: those marked no must not pass for links.
        marked = rows.filter(_MEANING)
        if left_out := len(rows) - len(marked):
            notices.append(f"Left out pairs that their file does not mark as yes ({left_out:,}).")
        rows = marked
    return LinkList(rows.select("line", *SIDES), path, notices)


def _alignment(content: bytes, path: Path) -> LinkList:
    """Read as XML, because published alignments are seldom valid RDF."""
    from ea_dgl.formats.xml import parse_xml

    rows = []
    for cell in parse_xml(content, path).iter("{*}Cell"):
        ends = [cell.find(f"{{*}}entity{number}") for number in (1, 2)]
        ids = [
            end.get(f"{{{RDF}}}resource") or end.get("resource") for end in ends if end is not None
        ]
        if len(ids) < 2 or not all(ids):
            problem = "a Cell needs an entity1 and an entity2, each with an rdf:resource."
            raise InputError(problem, path, cell.sourceline)
        if (cell.findtext("{*}relation") or "=").strip() in ("=", "Equivalence"):
            rows.append((cell.sourceline, *ids))
    schema = {"line": pl.UInt32} | dict.fromkeys(SIDES, pl.String)
    return LinkList(pl.DataFrame(rows, schema, orient="row"), path)


def _same_as(content: bytes, syntax: RdfFormat, path: Path) -> LinkList:
    triples = read_rdf(content, syntax, path).triples
    links = triples.filter(pl.col("relation").is_in([f"{OWL}sameAs", f"{SKOS}exactMatch"]))
    if links.is_empty():
        raise InputError("it holds no owl:sameAs links.", path)
    rows = links.select(left="head", right="tail").with_columns(line=pl.lit(None, pl.UInt32))
    return LinkList(rows.select("line", *SIDES), path, is_unordered=True)
