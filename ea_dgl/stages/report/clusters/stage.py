"""Writes `report.html` for `resolve`. The same artifacts give the same bytes."""

from collections.abc import Mapping, Sequence

from ea_dgl.cache.artifact import Artifact, Summary, Workspace, notices_in
from ea_dgl.results.explain.cluster_tables import ClusterTables
from ea_dgl.results.resolved import Resolved
from ea_dgl.stages.report.clusters import counts, pictures
from ea_dgl.stages.report.page import write_page


def report(
    work: Workspace,
    sources: Mapping[str, Artifact],
    known: Artifact,
    linkage: Artifact,
    clusters: Artifact,
    metrics: Artifact | None,
    readings: Sequence[str],
    input_names: Mapping[str, str],
) -> Summary:
    folders = {name: source.folder for name, source in sources.items()}
    run = ClusterTables(Resolved(folders, known.folder, linkage.folder, clusters.folder))
    artifacts = (*(sources[name] for name in run.graphs), known, linkage, clusters, metrics)
    sizes = counts.cluster_sizes(run)
    doubtful = pictures.doubtful(run, sizes)
    write_page(
        work.folder,
        "clusters.html.jinja",
        known=known.summary,
        stated={name: said["stated"] for name, said in linkage.summary["duplicates"].items()},
        metrics=metrics and metrics.summary,
        notices=notices_in(artifact.summary for artifact in artifacts if artifact),
        input_names=input_names,
        readings=readings,
        totals=counts.totals(run, sizes),
        size_chart=counts.size_chart(sizes),
        score_chart=counts.score_chart(run),
        overlap=counts.overlap(run),
        shared_columns=counts.shared_columns(run),
        doubtful=doubtful,
        largest=pictures.largest(run, sizes),
    )
    return {"doubtful": doubtful.total}
