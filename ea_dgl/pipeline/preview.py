"""How a source is read, shown on its first rows."""

from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from ea_dgl.formats.content import PREVIEW
from ea_dgl.formats.graph_files import GraphFiles
from ea_dgl.formats.graphs import read_graph
from ea_dgl.formats.input_files import InputFiles, ReadOptions
from ea_dgl.formats.links import read_links
from ea_dgl.formats.locations import Location
from ea_dgl.formats.settings import IngestSettings
from ea_dgl.formats.statements import Statements
from ea_dgl.formats.tables.typed import PREVIEW_ROWS
from ea_dgl.pipeline.fetch import input_files
from ea_dgl.pipeline.naming import input_name

_FILES = 12
_ROWS = 3
_WIDTH = 160


def preview(source: list[Location], options: ReadOptions, of_links: bool) -> list[str]:
    with TemporaryDirectory(prefix="ea-dgl-") as scratch:
        every = input_files("", source, options, Path(scratch), preview=True)
        files = _one_of_each(every)
        if of_links:
            links = read_links(files)
            how, notices = links.readings[""], links.notices
            rows = [f"{left} = {right}" for _, left, right in links.rows.head(_ROWS).rows()]
        else:
            graph = read_graph(GraphFiles(triples=files), IngestSettings())
            how, notices = graph.readings[""], [*graph.statements.notices]
            rows = _first_rows(graph.statements)
        is_large = any(file.path.stat().st_size > PREVIEW // 50 for file in files)
    lines = [f"Read {input_name(source)} as {how}."]
    if len(files) < len(every):
        lines.append(f"Only {len(files)} of its {len(every):,} files were read.")
    if is_large:
        lines.append(
            f"Counts cover at most the first {PREVIEW // 1024} KiB of a text or sheet, and "
            f"{PREVIEW_ROWS:,} rows of other tables."
        )
    lines += [f"Note: {notice}" for notice in notices]
    return lines + [f"  {row[:_WIDTH]}{'...' * (len(row) > _WIDTH)}" for row in rows]


def _one_of_each(files: InputFiles) -> InputFiles:
    """Of many files, the first of those whose names differ only in their numbers."""
    if len(files) <= _FILES:
        return files
    families = {"".join(filter(str.isalpha, file.table)): file for file in reversed(files)}
    return tuple(reversed(families.values()))[:_FILES]


def _first_rows(graph: Statements) -> list[str]:
    """A few entities of each table with their values, and a few edges of different relations."""
    values = graph.attributes.drop_nulls("value")
    shown = graph.classes.group_by("class", maintain_order=True).first()["entity"]
    shown = shown if len(shown) > 1 else values["entity"].unique(maintain_order=True).head(_ROWS)
    pairs = pl.format("{} = {}", "attribute", pl.col("value").str.head(40))
    rows = [
        f"{entity}: {'; '.join(values.filter(entity=entity).select(pairs).to_series().head(20))}"
        for entity in shown.head(_FILES)
    ]
    edges = graph.triples.unique("relation", keep="first", maintain_order=True)
    edges = edges.head(_FILES) if len(edges) >= _ROWS else graph.triples.head(_ROWS)
    return rows + [f"{head}  -[{relation}]->  {tail}" for head, relation, tail in edges.rows()]
