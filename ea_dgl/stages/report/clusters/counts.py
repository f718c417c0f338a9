"""How large and how sure the clusters are, and which sources they join."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from ea_dgl.results.charts.plots import bar_chart
from ea_dgl.results.explain.cluster_tables import ClusterTables

_SIZE_STARTS = (1, 2, 3, 4, 5, 6, 11, 101)
_SIZE_NAMES = ("1", "2", "3", "4", "5", "6–10", "11–100", "101+")
_SCORE_STARTS = (0, 0.5, 0.7, 0.9, 0.99)
_SCORE_NAMES = ("under 0.5", "from 0.5", "from 0.7", "from 0.9", "from 0.99")
_SOURCES_CROSSED, _COLUMNS_LISTED = 30, 30


@dataclass(frozen=True)
class Overlap:
    sources: list[dict[str, Any]]
    """Each `source` with its `entities`, `clusters`, `duplicates` and the clusters `only_here`."""
    shared: dict[str, dict[str, int]]
    """For the largest sources: how many clusters have an entity of both."""


def cluster_sizes(run: ClusterTables) -> pl.DataFrame:
    """Each `cluster` with its `size` and the `lowest` score of a member."""
    sizes = run.clusters["cluster"].rle().struct.unnest().select(cluster="value", size="len")
    starts = (sizes["size"].cum_sum() - sizes["size"]).to_numpy()
    return sizes.with_columns(lowest=np.minimum.reduceat(run.clusters["score"].to_numpy(), starts))


def totals(run: ClusterTables, sizes: pl.DataFrame) -> dict[str, float]:
    return {
        "entities": len(run.clusters),
        "clusters": len(sizes),
        "joined": int((sizes["size"] > 1).sum()),
        "expected_wrong": float((1 - run.clusters["score"]).sum()),
    }


def size_chart(sizes: pl.DataFrame) -> str:
    counts = np.trim_zeros(_in_bands(sizes["size"], _SIZE_STARTS), "b")
    return _chart(_SIZE_NAMES[: len(counts)], counts, "Clusters", "by size", "members")


def score_chart(run: ClusterTables) -> str:
    counts = _in_bands(run.clusters["score"], _SCORE_STARTS)
    meaning = "probability of being in the right cluster"
    return _chart(_SCORE_NAMES, counts, "Entities", "by score", meaning)


def overlap(run: ClusterTables) -> Overlap:
    names = list(run.graphs)
    source = run.clusters["source"].cast(pl.Enum(names)).to_physical().to_numpy()
    cluster = run.clusters["cluster"].rle_id().to_numpy()
    shape = len(names), int(cluster.max(initial=0)) + 1
    members = csr_array((np.ones(len(source), np.int64), (source, cluster)), shape)
    present = members.sign()
    shared = (present @ present.T).toarray()
    entities, clusters = members.sum(axis=1), shared.diagonal()
    table = {
        "source": names,
        "entities": entities,
        "clusters": clusters,
        "duplicates": entities - clusters,
        "only_here": present @ (present.sum(axis=0) == 1),
    }
    crossed = np.sort(np.argsort(-entities, kind="stable")[:_SOURCES_CROSSED])
    matrix = {names[i]: {names[j]: int(shared[i, j]) for j in crossed} for i in crossed}
    return Overlap(pl.DataFrame(table).to_dicts(), matrix)


def shared_columns(run: ClusterTables) -> tuple[list[dict[str, Any]], int]:
    """Those that stand for differently named attributes or relations, and how many there are."""
    tables = [
        run.shared_attributes.select("shared", "source", own="attribute", inverse=False),
        run.shared_relations.select("shared", "source", own="relation", inverse="inverse"),
    ]
    renamed = pl.concat(tables).filter(pl.col("own").n_unique().over("shared") > 1)
    names = renamed.sort(pl.all()).group_by("shared", "own", "inverse", maintain_order=True)
    columns = (
        names.agg(sources="source")
        .group_by("shared")
        .agg(names=pl.struct("own", "inverse", "sources"))
        .sort(-pl.col("names").list.len().cast(pl.Int32), "shared")
    )
    return columns.head(_COLUMNS_LISTED).to_dicts(), len(columns)


def _in_bands(values: pl.Series, starts: tuple[float, ...]) -> np.ndarray:
    bands = np.searchsorted(starts, values.to_numpy(), side="right") - 1
    return np.bincount(bands, minlength=len(starts))


def _chart(labels: tuple[str, ...], counts: np.ndarray, noun: str, by: str, x_label: str) -> str:
    title = f"{noun} {by}"
    # A stack of one has its totals printed, so that a bar too small to see can still be read.
    series = {title: counts.tolist()}
    return bar_chart(
        labels, series, title=title, x_label=x_label, y_label=noun.lower(), stacked=True
    )
