"""Finds entities by a part of their name or id, or else of a value."""

from collections.abc import Mapping

import polars as pl

from ea_dgl.results.explain.graph import GraphTables

_FOUND_PER_GRAPH, _WORDS, _LETTERS = 15, 10, 300


def search[Source: str](
    graphs: Mapping[Source, GraphTables], text: str
) -> list[tuple[Source, int]]:
    """Those with every word, in any order and letter case. Exact hits first, then short ones."""
    text = text.strip()
    if not text:
        return []
    found = pl.concat(
        _search_graph(graph, text).with_columns(side=pl.lit(side)) for side, graph in graphs.items()
    )
    return found.sort("place", maintain_order=True).select("side", "index").rows()


def _search_graph(graph: GraphTables, text: str) -> pl.DataFrame:
    def holds(*columns: str) -> pl.Expr:
        return pl.all_horizontal(
            pl.any_horizontal(pl.col(columns).str.contains(f"(?i){pl.escape_regex(word)}"))
            for word in text[:_LETTERS].split()[:_WORDS]
        )

    is_exact = pl.any_horizontal(pl.col("id", "name").str.to_lowercase() == text.lower())
    length = pl.coalesce("name", "id").str.len_bytes().cast(pl.Float64)
    place = pl.when(pl.col("id") == text).then(-1).when(is_exact).then(0).otherwise(length)
    found = graph.entities.filter(holds("id", "name")).select("index", place=place)
    if found.is_empty():
        owners = graph.attributes.filter(holds("value")).select(index=pl.col("entity").unique())
        found = owners.with_columns(place=float("inf"))
    order = ["place", "index"]
    return found.bottom_k(_FOUND_PER_GRAPH, by=order).sort(order)
