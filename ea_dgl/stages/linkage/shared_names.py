"""Which attributes and relations of several sources mean the same, and one name for each."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from ea_dgl.common.arrays import Ints
from ea_dgl.data_contracts import AttributeNames, Relations
from ea_dgl.data_contracts.linkage import SharedAttributes, SharedRelations
from ea_dgl.models.clustering.average_linkage import AverageLinkage, Edges
from ea_dgl.stages.linkage.unit import Compared, Unit
from ea_dgl.train.exports import read_export

_SAME_ID = 0.2
"""Equal ids count as much as this agreement on the links."""


def write_shared_names(units: Sequence[Unit], compared: Sequence[Compared], folder: Path) -> None:
    places = {unit.sources: place for place, unit in enumerate(units)}
    steps = [step for step in compared if step.right.sources in places and not step.is_within]
    for kind, contract in (("attribute", SharedAttributes), ("relation", SharedRelations)):
        named = pl.concat(
            _own_names(unit, kind).with_columns(unit=place) for place, unit in enumerate(units)
        )
        terms = named.group_by("unit", "shared").agg(pl.min("source"), uses=pl.len())
        terms = terms.sort("unit", "shared").with_row_index("term")
        found = [_correspondences(step, kind, terms, places) for step in steps]
        renamed = _renamed(terms, _cluster(terms, found))
        named = named.join(renamed, on=["unit", "shared"], maintain_order="left")
        inverse = pl.col("inverse") ^ pl.col("turned")
        contract.write(named.with_columns(shared="name", inverse=inverse), folder)


def _own_names(unit: Unit, kind: str) -> pl.DataFrame:
    columns = "source", kind, "shared", "inverse"
    if unit.grouping:
        table = (SharedAttributes if kind == "attribute" else SharedRelations).read(
            unit.grouping.folder
        )
    else:
        ids = (AttributeNames if kind == "attribute" else Relations).read(unit.graph.folder)
        table = ids.select(pl.col("id").alias(kind), source=pl.lit(unit.sources[0]), shared="id")
    return (table if "inverse" in table else table.with_columns(inverse=False)).select(columns)


def _correspondences(
    step: Compared, kind: str, terms: pl.DataFrame, places: dict[tuple[str, ...], int]
) -> Edges:
    """Between nodes: a term is node 2n, and its inverse is node 2n + 1."""
    table = read_export(step.scores.folder, f"{kind}s", f"left_{kind}", f"right_{kind}", "score",
                        "support", *(["inverse"] if kind == "relation" else []))  # fmt: skip
    if table is None:
        return Edges.joined()
    for side, unit in (("left", step.left), ("right", step.right)):
        own = terms.filter(unit=places[unit.sources]).select("shared", pl.col("term").alias(side))
        table = table.join(own, left_on=f"{side}_{kind}", right_on="shared", maintain_order="left")
    inverse = table["inverse"].to_numpy() if "inverse" in table else 0
    strength = table["score"] * table["support"] / (table["support"] + 3)
    ends = (2 * table[side].to_numpy().astype(np.int64) for side in ("left", "right"))
    return Edges.of(next(ends), next(ends) + inverse, strength.to_numpy())


def _cluster(terms: pl.DataFrame, found: list[Edges]) -> Ints:
    """Shape (terms, 2): the label of each term, and of its inverse."""
    lower = terms.select("term", "unit", pl.col("shared").str.to_lowercase())
    alike = lower.join(lower, on="shared").filter(pl.col("unit") < pl.col("unit_right"))
    same = Edges.listed(2 * alike.select("term", "term_right").to_numpy(), _SAME_ID)
    edges = Edges.joined(same, *found)
    edges = Edges.joined(edges, edges._replace(one=edges.one ^ 1, other=edges.other ^ 1))
    units = 1 << terms["unit"].to_numpy().astype(np.int64).repeat(2)
    return AverageLinkage(sources=units).cluster(edges, np.arange(len(units))).reshape(-1, 2)


def _renamed(terms: pl.DataFrame, labels: Ints) -> pl.DataFrame:
    """Each term's new `name`, which is its cluster's most usual one, and whether it is `turned`."""
    terms = terms.with_columns(cluster=labels.min(axis=1), turned=labels[:, 1] < labels[:, 0])
    votes = terms.with_columns(votes=pl.sum("uses").over("cluster", "shared"))
    chosen = votes.sort("votes", "term", descending=[True, False]).unique(
        "cluster", keep="first", maintain_order=True
    )
    name = pl.col("shared")
    while chosen["shared"].is_duplicated().any():
        qualified = pl.format("{} ({})", name, "source")
        chosen = chosen.with_columns(
            pl.when(name.is_first_distinct()).then(name).otherwise(qualified)
        )
    named = terms.join(chosen.select("cluster", name="shared", upright="turned"), on="cluster")
    return named.select("unit", "shared", "name", turned=pl.col("turned") ^ pl.col("upright"))
