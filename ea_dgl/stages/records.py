"""One record for each cluster of `resolve`."""

from collections.abc import Mapping, Sequence

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.results.merge.records import make_records
from ea_dgl.results.merge.statements import Clustered


def build_records(
    work: Workspace,
    sources: Mapping[str, Artifact],
    linkage: Artifact,
    clusters: Artifact,
    prefer: Sequence[str] = (),
) -> Summary:
    folders = {name: source.folder for name, source in sources.items()}
    tables = make_records(Clustered.of(folders, linkage.folder, clusters.folder), prefer)
    tables.write(work.folder)
    return {
        "records": len(tables.wide),
        "other_values": len(tables.others),
        "prefer": list(prefer),
        "notices": list(tables.notices),
    }
