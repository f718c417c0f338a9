"""Gives the clusters of the matching their lasting ids."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.data_contracts import Entities
from ea_dgl.data_contracts.clusters import Clusters, Origins, RetiredIds
from ea_dgl.data_contracts.linkage import Members
from ea_dgl.formats.spreadsheet import write_csv
from ea_dgl.results.lasting.heirs import heirs, overlaps, still_retired
from ea_dgl.results.lasting.tracing import ENTITY, earlier_rows


def number_clusters(
    work: Workspace,
    sources: Mapping[str, Artifact],
    linkage: Artifact,
    basis: str,
    first_id: int,
    earlier: Artifact | Mapping[str, Path] | None = None,
    earlier_sources: Mapping[str, Artifact] | None = None,
) -> Summary:
    """New clusters are numbered from `first_id`. `basis` stands for the sources and the matching.

    `earlier` is the artifact of the result before, or the tables that it published.
    """
    members = Members.read(linkage.folder).sort(ENTITY)
    # By their least members, since the matching's own numbers may follow any order.
    groups = members.select(pl.col("group").unique(maintain_order=True)).with_row_index("place")
    members = members.join(groups, on="group", maintain_order="left").drop("group")
    members = members.rename({"place": "group"})
    before, retired = _tables(earlier)
    rows = earlier_rows(before, earlier_sources or {}, members, sources)
    members = members.with_columns(earlier=before["cluster"].gather(rows))
    shared = overlaps(members["earlier"], members["group"])
    ids = groups.select(group="place").join(heirs(shared), "group", "left", maintain_order="left")
    fresh = pl.col("cluster").is_null().cum_sum().cast(pl.Int64) + (first_id - 1)
    ids = ids.with_columns(pl.col("cluster").fill_null(fresh))
    retired = still_retired(retired, before["cluster"], shared, ids)

    clusters = members.with_columns(
        pl.col("score").cast(pl.Float64).round(6), cluster=ids["cluster"].gather(members["group"])
    )
    clusters = clusters.sort("cluster", maintain_order=True)
    Origins.write(clusters.select("earlier"), work.folder)
    clusters = clusters.select(Clusters.column_names())
    Clusters.write(clusters, work.folder)
    RetiredIds.write(retired, work.folder)
    write_csv(_with_names(clusters, sources), work.folder / "clusters.csv")
    write_csv(retired, work.folder / "retired_ids.csv")
    sizes = clusters["cluster"].rle().struct.field("len")
    return {
        "entities": len(clusters),
        "clusters": len(sizes),
        "joined": (sizes > 1).sum(),
        "largest": sizes.max() or 0,
        "next_id": 1 + max(int(own["cluster"].to_numpy().max(initial=0)) for own in (ids, retired)),
        "basis": basis,
        "follows": earlier.digest if isinstance(earlier, Artifact) else None,
    }


def _tables(earlier: Artifact | Mapping[str, Path] | None) -> tuple[pl.DataFrame, pl.DataFrame]:
    if earlier is None:
        return Clusters.create_empty(), RetiredIds.create_empty()
    folder = earlier.folder if isinstance(earlier, Artifact) else earlier["clusters.parquet"].parent
    return Clusters.read(folder), RetiredIds.read(folder)


def _with_names(clusters: pl.DataFrame, sources: Mapping[str, Artifact]) -> pl.DataFrame:
    names = pl.concat(
        Entities.read(own.folder).select("id", "name", source=pl.lit(name))
        for name, own in sources.items()
    )
    return clusters.join(names, on=ENTITY, how="left", maintain_order="left")
