"""Link files as tables, owl:sameAs triples or OAEI alignments, to pairs of ids."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import SIDES
from ea_dgl.formats.content import read_bytes, read_start
from ea_dgl.formats.input_files import InputFile
from ea_dgl.formats.link_tables import Known, answer_column, link_columns
from ea_dgl.formats.opening import Rdf, open_input
from ea_dgl.formats.spreadsheet import unguarded
from ea_dgl.formats.statements import no_rows
from ea_dgl.formats.tables.headings import among
from ea_dgl.formats.tables.read import without_ignored
from ea_dgl.formats.tables.table import LINE, Table, counted, some
from ea_dgl.formats.terms import OWL, RDF, SKOS
from ea_dgl.formats.verdicts import NEITHER, NO, YES, answers_in, meanings, verdicts

Given = Path | Sequence[InputFile]
_SAME = (f"{OWL}sameAs", f"{SKOS}exactMatch", "http://schema.org/sameAs")
_PREDICATES = dict.fromkeys(_SAME, YES) | {f"{OWL}differentFrom": NO}
_ALIGNMENT = re.compile(rb"<(?:\w+:)?entity1[\s>]")
_PREFIX = re.compile(r"""(?m)^#\s+([\w.\-]+):\s+["']?(\w+:[^\s"']+)""")


@dataclass(frozen=True)
class LinkList:
    rows: pl.DataFrame
    """`line` (null where the format has none), `left` and `right`."""
    path: Path | str
    notices: list[str] = field(default_factory=list)
    is_unordered: bool = False
    """Either graph's entity may come first."""
    non_links: pl.DataFrame = field(default_factory=lambda: no_rows(*SIDES))
    """Pairs that the file says are different things."""
    readings: dict[str, str] = field(default_factory=dict)
    """How it was read, by its option's name."""
    prefixes: dict[str, str] = field(default_factory=dict)
    """What the prefixes of its ids stand for, as an SSSOM file says."""


def read_links(given: Given, known: Known | None = None) -> LinkList:
    """One end of a link may be null. With the graphs' ids, their columns are found by content."""
    links = _read(given, known, of_answers=False)
    said = pl.col("verdict")
    rows, non_links = (links.rows.filter(said == own).drop("verdict") for own in (YES, NO))
    notices = links.notices
    if left_out := len(links.rows) - len(rows) - len(non_links):
        notices = [*notices, f"Left out pairs that their file does not mark as yes ({left_out:,})."]
    if rows.is_empty() and (non_links.is_empty() or known is None):
        raise InputError("it holds no links.", links.path)
    return replace(links, rows=rows, non_links=non_links.drop_nulls(SIDES), notices=notices)


def read_answers(given: Given, known: Known | None = None) -> LinkList:
    """The answered rows, with `answer` as a Boolean."""
    links = _read(given, known, of_answers=True)
    rows = links.rows.filter(pl.col("verdict") != NEITHER)
    rows = rows.select("line", unguarded(pl.col(SIDES)), answer=pl.col("verdict") == YES)
    unmarked = [] if len(rows) else ["The answers file has no row marked yes or no."]
    return replace(links, rows=rows, notices=links.notices + unmarked)


def _read(given: Given, known: Known | None, of_answers: bool) -> LinkList:
    """With a `verdict` for each row."""
    files = [InputFile(path=given)] if isinstance(given, Path) else given
    parts = [(file, part) for file in files for part in _parts(file, known, of_answers)]
    if not parts:
        raise files[0].fault("the file is empty.")
    role = files[0].role
    if len(parts) == 1:
        return parts[0][1]
    rows = (
        part.rows.with_columns(line=pl.format("{} of {}", "line", pl.lit(file.name)))
        for file, part in parts
    )
    return LinkList(
        pl.concat(rows),
        some(dict.fromkeys(file.name for file, _ in parts), 3),
        [notice for _, part in parts for notice in part.notices],
        any(part.is_unordered for _, part in parts),
        readings={
            role: "; ".join(f"{file.name}: {part.readings[role]}" for file, part in parts[:20])
        },
        prefixes={key: iri for _, part in parts for key, iri in part.prefixes.items()},
    )


def open_links(file: InputFile) -> LinkList | Table | None:
    """The pairs of an alignment or of RDF, or else the file's one table. None if it is empty."""
    start = _start(file)
    if start.lstrip(b"\xef\xbb\xbf\xff\xfe \r\n\t").startswith(b"<") and _ALIGNMENT.search(start):
        with file.faults_named():
            return _alignment(file)
    opened = open_input(file, of_links=True)
    if isinstance(opened, Rdf):
        return _same_as(opened, file)
    tables = without_ignored([table for table in opened if table.headings])
    if len(tables) > 1:
        names = some(table.name for table in tables)
        raise file.fault(f"it has several tables ({names}). Give {file.option('only=TABLE')}.")
    return tables[0] if tables else None


def _start(file: InputFile) -> bytes:
    with file.faults_named():
        return read_start(file.path).replace(b"\0", b"")


def _parts(file: InputFile, known: Known | None, of_answers: bool) -> list[LinkList]:
    opened = open_links(file)
    if not isinstance(opened, Table):
        return [opened] if opened else []
    start = _start(file)
    prefixes = (
        dict(_PREFIX.findall(start.decode(errors="replace"))) if b"curie_map" in start else {}
    )
    return [replace(_table(opened, known, of_answers), prefixes=prefixes)]


def _listed(rows: pl.DataFrame, file: InputFile, how: str, notices: Sequence[str] = ()) -> LinkList:
    nouns = {YES: "link", NO: "non-match", NEITHER: "other pair"}
    counts = {noun: int((rows["verdict"] == said).sum()) for said, noun in nouns.items()}
    sizes = ", ".join(counted(count, noun) for noun, count in counts.items() if count) or "no pairs"
    place = file.origin.text if file.origin else file.path
    return LinkList(rows, place, [*notices], readings={file.role: f"{sizes} {how}"})


def _table(table: Table, known: Known | None, of_answers: bool) -> LinkList:
    left, right, answer = link_columns(table, known)
    others = [name for name in table.plain_headings if name not in (left, right, answer)]
    # Our own files guard their ids against spreadsheets, and some decoders' scores are negative.
    is_ours = bool(among(others, "leftname")) and left == "left"
    if of_answers:
        deciding = [answer or answer_column(table, others)]
        said = answers_in(table, deciding[0])
    else:
        said, deciding = verdicts(table, among(others, "answer") if is_ours else others, answer)
    rows = table.rows.select(line=LINE, left=pl.col(left), right=pl.col(right), verdict=said)
    if is_ours and not of_answers and table.form != "Parquet":
        rows = rows.with_columns(unguarded(pl.col(SIDES)))
    rows = rows.remove(pl.all_horizontal(pl.col(SIDES).is_null()))
    # SSSOM's way to say that an entity has no partner.
    rows = rows.with_columns(pl.col(SIDES).replace("sssom:NoTermFound", None))
    judged = f", as {some(map(repr, deciding))} says" if deciding else ""
    return _listed(
        rows, table.file, f"from {left!r} to {right!r}{judged} ({table.form})", table.notices
    )


def _alignment(file: InputFile) -> LinkList:
    """Read as XML, because published alignments are seldom valid RDF."""
    from ea_dgl.formats.xml import XML_GROWTH, parse_xml

    cells = []
    for cell in parse_xml(read_bytes(file.path, XML_GROWTH), file.path).iter("{*}Cell"):
        ends = [cell.find(f"{{*}}entity{number}") for number in (1, 2)]
        ids = [
            end.get(f"{{{RDF}}}resource") or end.get("resource") for end in ends if end is not None
        ]
        if len(ids) < 2 or not all(ids):
            problem = "a Cell needs an entity1 and an entity2, each with an rdf:resource."
            raise file.fault(problem, cell.sourceline)
        # The Alignment API also writes a relation as the full name of its Java class.
        relation = (cell.findtext("{*}relation") or "").strip().rpartition(".")[2] or "="
        cells.append((cell.sourceline, *ids, relation, (cell.findtext("{*}measure") or "").strip()))
    schema = {"line": pl.UInt32} | dict.fromkeys((*SIDES, "relation", "measure"), pl.String)
    rows = pl.DataFrame(cells, schema, orient="row")
    is_void = pl.col("measure").cast(pl.Float64, strict=False) <= 0
    said = pl.when(is_void).then(pl.lit(NEITHER)).otherwise(meanings(rows["relation"]))
    rows = rows.select("line", *SIDES, verdict=said.fill_null(NEITHER))
    return _listed(rows, file, "(an OAEI alignment)")


def _same_as(rdf: Rdf, file: InputFile) -> LinkList:
    said = pl.col("relation").replace_strict(_PREDICATES, default=None)
    pairs = rdf.statements.triples.select(
        line=pl.lit(None, pl.UInt32), left="head", right="tail", verdict=said
    )
    if (rows := pairs.filter(pl.col("verdict").is_not_null()).whole()).is_empty():
        raise file.fault("it holds no owl:sameAs links.")
    return replace(_listed(rows, file, f"({rdf.form})", rdf.statements.notices), is_unordered=True)
