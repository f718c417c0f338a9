"""What changed between a result and the one that it replaces."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ea_dgl.pipeline.kept import KEPT_NAMES
from ea_dgl.pipeline.output import Output
from ea_dgl.pipeline.record import ClusterComparison, Comparison, ResolveRecord

CHANGES = ("changes.csv", "changes.parquet", "cluster_changes.csv", "cluster_changes.parquet")


def compare(earlier: Output[Any], entry: str, new: Output[Any], folder: Path) -> Comparison | None:
    """Lists the changes in `folder`. `entry` is the earlier result's name in the history.

    Results of two commands have none, nor has a result that has lost its tables.
    """
    before = {"earlier": entry, "earlier_links": earlier.record.link_count}
    if isinstance(new.record, ResolveRecord):
        from ea_dgl.results.publish.cluster_changes import Clustered, write_cluster_changes

        def clustered(output: Output[ResolveRecord]) -> Clustered:
            graphs, artifacts = output.record.graphs.items(), output.artifacts
            sources = {name: artifacts[own] for name, own in graphs if own in artifacts}
            return Clustered(output.paths["clusters.parquet"].parent, sources)

        if not all("clusters.parquet" in output.paths for output in (earlier, new)):
            return None
        old, own = (output.artifacts.get("clusters") for output in (earlier, new))
        is_traced = bool(old and own and own.summary.get("follows") == old.digest)
        after = replace(clustered(new), folder=own.folder) if own else clustered(new)
        known = new.artifacts.get("known")
        counts = write_cluster_changes(clustered(earlier), after, known, folder, is_traced)
        return ClusterComparison(**before, **counts)

    from ea_dgl.results.publish.changes import write_changes

    matches = earlier.paths.get("matches.parquet")
    if matches is None or not new.artifacts.keys() >= set(KEPT_NAMES):
        return None
    return Comparison(**before, **write_changes(matches.parent, new.artifacts, folder))
