"""Writes a pair as OpenEA does, with five folds of 20% training, 10% validation and 70% test."""

from pathlib import Path

import numpy as np
import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.datasets.pair import Graph, LinkedPair
from ea_dgl.stages.split.draw import draw

_FOLDS = 5
_BREAKS = r"[\t\r\n]"


def write_openea(pair: LinkedPair, folder: Path, random_seed: int) -> None:
    spellings = {side: _spelling(graph) for side, graph in pair.graphs.items()}
    for number, (side, graph) in enumerate(pair.graphs.items(), start=1):
        for name, table in _tables(graph, spellings[side]).items():
            _write(table, folder / f"{name}_{number}")
    links = pair.links.select(pl.col(side).replace(new) for side, new in spellings.items())
    _write(links, folder / "ent_links")
    shuffled, _ = draw(links, 1, random_seed)
    tenth = np.arange(len(links)) * 2 * _FOLDS // len(links)
    for fold in range(_FOLDS):
        own = (tenth - 2 * fold) % (2 * _FOLDS)
        for name, chosen in {"train": own < 2, "valid": own == 2, "test": own > 2}.items():
            _write(shuffled.filter(chosen), folder / "721_5fold" / f"{fold + 1}" / f"{name}_links")


def _spelling(graph: Graph) -> dict[str, str]:
    """IRIs in place of numbers, where each entity has one of its own."""
    listed = graph.statements.listed.select("id", "iri").drop_nulls()
    return dict(listed.rows()) if listed["iri"].n_unique() == len(graph.ids) else {}


def _tables(graph: Graph, spelling: dict[str, str]) -> dict[str, pl.DataFrame]:
    said, entity = graph.statements, pl.col("id").replace(spelling)
    tag = pl.coalesce("@" + pl.col("language"), "^^<" + pl.col("datatype") + ">", pl.lit(""))
    text = pl.col("value").str.replace_all(_BREAKS, " ")
    is_plain = (tag == "") & ~text.str.starts_with('"')
    value = pl.when(is_plain).then(text).otherwise('"' + text + '"' + tag)
    tables = {
        "rel_triples": said.triples.with_columns(pl.col("head", "tail").replace(spelling)),
        "attr_triples": said.attributes.select(
            pl.col("entity").replace(spelling), "attribute", value
        ),
    }
    # OpenEA's own files have no place for given names, or for an entity without statements.
    if said.listed["name"].count():
        tables["ent_names"] = said.listed.drop_nulls("name").select(entity, "name")
    entities = graph.ids.to_frame().join(said.listed, on="id", how="left")
    if len(np.unique(graph.edges)) < len(graph.ids) or (
        said.listed["iri"].count() and not spelling
    ):
        tables["ent_ids"] = entities.select(entity, iri=pl.coalesce("iri", "id"))
    return tables


def _write(table: pl.DataFrame, path: Path) -> None:
    for column in table:
        if len(broken := column.filter(column.str.contains(_BREAKS))):
            raise InputError(f"OpenEA's layout cannot hold the tab or line break in {broken[0]!r}.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        table.sort(table.columns).write_csv(
            file, include_header=False, separator="\t", quote_style="never"
        )
