"""The clusters against the gold."""

import json

import polars as pl

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.data_contracts.clusters import Clusters, GoldClusters
from ea_dgl.data_contracts.linkage import KnownPairs
from ea_dgl.evaluation.clusters import calibration_error, cluster_metrics, pair_metrics
from ea_dgl.evaluation.settings import EvaluateSettings
from ea_dgl.stages.split.cluster_links import ENTITY, components


def evaluate(
    work: Workspace, known: Artifact, clusters: Artifact, gold: Artifact, judging: EvaluateSettings
) -> Summary:
    """Only the entities that the gold lists are judged, unless it is complete."""
    rows = Clusters.read(clusters.folder).with_columns(alone=pl.col("cluster").is_unique())
    rows = rows.join(GoldClusters.read(gold.folder), ENTITY, "left", maintain_order="left")
    links = KnownPairs.read(known.folder).remove(kind="no")
    if len(links):
        rows = rows.with_columns(given=components(rows, links))
    if judging.complete_gold:
        rows = rows.with_columns(truth=_completed(rows))
    judged = rows.drop_nulls("truth")
    metrics: Summary = {
        "format_version": 1,
        "entities": len(judged),
        "pairs": pair_metrics(judged),
        "clusters": cluster_metrics(judged),
        "calibration_error": calibration_error(judged),
    }
    if len(links):
        metrics["new_pairs"] = pair_metrics(judged, "given")
    (work.folder / "metrics.json").write_text(json.dumps(metrics, indent=1) + "\n", "utf-8")
    return metrics


def _completed(rows: pl.DataFrame) -> pl.Expr:
    """An entity that the gold leaves out has only the partners that the seeds give it."""
    if "given" not in rows.columns:
        return pl.col("truth").fill_null(-1 - pl.int_range(pl.len()))
    return pl.coalesce("truth", pl.col("truth").min().over("given"), -1 - pl.col("given"))
