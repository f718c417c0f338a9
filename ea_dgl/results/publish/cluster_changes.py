"""Which clusters merged and split between two results, and which members came and went."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts.clusters import ClusterChanges, Clusters, Origins
from ea_dgl.data_contracts.linkage import KnownPairs
from ea_dgl.formats.spreadsheet import write_csv
from ea_dgl.results.lasting.tracing import earlier_rows

_ORDER = pl.Enum(["merged", "split", "moved", "removed", "added"])


@dataclass(frozen=True)
class Clustered:
    folder: Path
    sources: Mapping[str, Artifact]


def write_cluster_changes(
    before: Clustered,
    after: Clustered,
    known: Artifact | None,
    folder: Path,
    is_traced: bool = False,
) -> dict[str, int]:
    """Gives the counts that the run's record keeps. A cluster of n entities is n - 1 links.

    `after` `is_traced` if its ids were carried on from `before`, so that it knows its origins.
    """
    old, new = Clusters.read(before.folder), Clusters.read(after.folder)
    if is_traced:
        new = new.with_columns(Origins.read(after.folder))
    else:
        rows = earlier_rows(old, before.sources, new, after.sources)
        new = new.with_columns(earlier=old["cluster"].gather(rows))
    moves = new.group_by("earlier", "cluster").agg(members=pl.len().cast(pl.Int64))
    counts = [
        old.select(earlier="cluster", members=pl.lit(1, pl.Int64)),
        moves.select("earlier", -pl.col("members")),
    ]
    removed = pl.concat(counts).group_by("earlier").sum().filter(pl.col("members") > 0)
    moves = pl.concat([moves, removed], how="diagonal")
    changes = _changes(moves)
    ClusterChanges.write(changes, folder)
    write_csv(changes, folder / "cluster_changes.csv")

    def broken(moves: pl.DataFrame) -> int:
        moves = moves.drop_nulls("earlier")
        return int(moves["members"].sum()) - moves["earlier"].n_unique() - _standing(moves)

    answered = _answered_no(new, known) if known else []
    return {
        "appeared": len(new) - new["cluster"].n_unique() - _standing(moves),
        "vanished": broken(moves),
        "overruled": broken(moves.filter(pl.col("earlier").is_in(answered))),
        "merged": changes.filter(change="merged")["earlier"].n_unique(),
        "split": changes.filter(change="split")["earlier"].n_unique(),
    }


def _changes(moves: pl.DataFrame) -> pl.DataFrame:
    earlier, cluster = pl.col("earlier"), pl.col("cluster")
    change = (
        pl.when(earlier.is_null())
        .then(pl.lit("added"))
        .when(cluster.is_null())
        .then(pl.lit("removed"))
        .when(~earlier.is_in(cluster.drop_nulls().implode()))
        .then(pl.lit("merged"))
        .when(~cluster.is_in(earlier.drop_nulls().implode()))
        .then(pl.lit("split"))
        .otherwise(pl.lit("moved"))
    )
    changes = moves.with_columns(change=change).filter(earlier.ne_missing(cluster))
    changes = changes.sort(pl.col("change").cast(_ORDER), "earlier", "cluster")
    return changes.select(ClusterChanges.column_names())


def _standing(moves: pl.DataFrame) -> int:
    """The links that both results have."""
    both = moves.drop_nulls()
    return int(both["members"].sum()) - len(both)


def _answered_no(new: pl.DataFrame, known: Artifact) -> list[int]:
    """The earlier clusters that held both entities of a no."""
    pairs = KnownPairs.read(known.folder).filter(kind="no")
    if pairs.is_empty():
        return []
    for side in SIDES:
        names = {"source": f"{side}_source", "id": side, "earlier": f"{side}_earlier"}
        pairs = pairs.join(new.select(*names).rename(names), on=[f"{side}_source", side])
    return pairs.filter(left_earlier=pl.col("right_earlier"))["left_earlier"].to_list()
