"""The graph files of a benchmark folder: plain tab-separated lines, with no header or quoting."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.formats.content import read_start
from ea_dgl.formats.graph_files import BenchmarkFiles
from ea_dgl.formats.input_files import InputFile
from ea_dgl.formats.layouts.values import with_tags
from ea_dgl.formats.statements import ATTRIBUTE, TRIPLE, BatchedStatements, Statements, no_rows
from ea_dgl.formats.streams.batches import Batches
from ea_dgl.formats.text import Text, numbered_lines


def _lines(path: Path) -> pl.DataFrame:
    blocks = Text(read_start(path), InputFile(path=path)).blocks()
    lines = Batches(tuple(map(numbered_lines, blocks))).whole()
    return lines.filter(pl.col("text").str.strip_chars() != "")


def read_fields(path: Path | None, *columns: str, required: int | None = None) -> pl.DataFrame:
    """`line` and the columns, of which the last takes the rest of the line."""
    if path is None:
        return no_rows(*columns).with_row_index("line")
    fields = pl.col("text").str.splitn("\t", len(columns)).struct.rename_fields(list(columns))
    table = _lines(path).with_columns(fields).unnest("text")
    table = table.with_columns(pl.col(columns).str.strip_chars().replace("", None))
    short = table.filter(pl.any_horizontal(pl.col(columns[:required]).is_null()))
    if len(short):
        expected = f"expected {', '.join(columns)}, separated by tabs."
        raise InputError(expected, path, short["line"][0])
    return table


def read_benchmark_graph(triples_file: Path, files: BenchmarkFiles) -> BatchedStatements:
    triples = read_fields(triples_file, *TRIPLE).select(TRIPLE)
    relations = _one_per_id(read_fields(files.relation_iris, "id", "iri"))
    triples = triples.with_columns(pl.col("relation").replace(relations["id"], relations["iri"]))
    iris = _one_per_id(read_fields(files.entity_iris, "id", "iri"))
    names = _one_per_id(read_fields(files.entity_names, "id", "name", required=1))
    lists = read_fields(files.attribute_lists, "entity", "attribute", required=1)
    attributes = lists.select("entity", pl.col("attribute").str.split("\t")).explode("attribute")
    values = read_fields(files.attributes, *ATTRIBUTE[:3], required=2).drop("line")
    values = values.with_columns(pl.col("value").str.replace(r'^"(.*)"$', "${1}"))
    valued = with_tags(values.lazy()).collect()
    every = pl.concat([valued, attributes.filter(pl.col("attribute") != "")], how="diagonal")
    return Statements(
        triples, every, iris.join(names, on="id", how="full", coalesce=True)
    ).batched()


def under_listed_ids(graph: BatchedStatements) -> BatchedStatements:
    """A benchmark's attribute files name entities by IRI, where triples and links use numbers."""
    listed = graph.listed.whole()
    ids = listed.drop_nulls("iri").group_by("iri").agg(pl.col("id").min())
    if ids.is_empty():
        return graph
    attributes = graph.attributes.with_columns(pl.col("entity").replace(ids["iri"], ids["id"]))
    # The lists were cut from a whole dump, and also name entities outside the benchmark.
    inside = pl.concat([listed["id"], *graph.triples.select("head", "tail").whole()])
    kept = pl.col("value").is_not_null() | pl.col("entity").is_in(inside.implode())
    return replace(graph, attributes=attributes.filter(kept))


def _one_per_id(table: pl.DataFrame) -> pl.DataFrame:
    return table.drop("line").group_by("id").min()
