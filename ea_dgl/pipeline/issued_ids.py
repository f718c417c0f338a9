"""Which cluster ids a run carries on, and where its new ones start.

An output folder counts the ids that it has issued in a file of its own, which only grows. So no id
is issued twice, whichever results were withheld, restored or deleted since.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from ea_dgl.cache.artifact import Artifact
from ea_dgl.cache.recipe import Recipe
from ea_dgl.common.digests import digest_json
from ea_dgl.common.errors import InputError
from ea_dgl.pipeline.history import entries, is_withheld, output_folder_of
from ea_dgl.pipeline.maker import Maker, Outcome
from ea_dgl.pipeline.record import RECORD_FILE, ResolveRecord, read_record
from ea_dgl.pipeline.resolve_job import ResolveJob
from ea_dgl.results.publish.folder import OWN_FOLDER, OutputFolder

_FILE = Path(OWN_FOLDER, "ids.json")


class _Issued(BaseModel):
    format_version: int = 1
    next_id: int = 1
    last_request: str = ""
    last_first_id: int = 1
    """The same request gets the same ids again, as when an input stays broken for many nights."""


def check_earlier_result(job: ResolveJob) -> None:
    """Refuse before the matching what would fail after it."""
    _earlier_result(job)


def lasting_clusters(
    job: ResolveJob, sources: Mapping[str, Artifact], linkage: Artifact, maker: Maker
) -> Outcome:
    """The artifact of the clusters, under the ids that the earlier result gave them."""
    if job.out is None:
        return _numbered(job, sources, linkage, maker, _Issued())
    # Held while the ids are given, so that two runs cannot issue the same ones.
    with OutputFolder(job.out) as folder:
        issued = _issued_in(job.out)
        outcome = _numbered(job, sources, linkage, maker, issued)
        folder.put(_FILE, issued.model_dump_json(indent=1).encode())
    return outcome


def _numbered(
    job: ResolveJob,
    sources: Mapping[str, Artifact],
    linkage: Artifact,
    maker: Maker,
    issued: _Issued,
) -> Outcome:
    """Brings `issued` up to date."""
    basis = digest_json([linkage.digest, {name: own.digest for name, own in sources.items()}])
    arguments: dict[str, object] = {"sources": sources, "linkage": linkage, "basis": basis}
    least = _issued_in(output_folder_of(job.previous)).next_id if job.previous else 1
    issued.next_id = max(issued.next_id, least)
    if earlier := _earlier_result(job):
        clusters = _clusters_of(earlier)
        if isinstance(clusters, Artifact) and clusters.summary["basis"] == basis:
            maker.store.hold("cluster", clusters.manifest.key)
            if clusters.folder == maker.store.folder("cluster", clusters.manifest.key):
                return clusters, True
        arguments |= {"earlier": clusters, "earlier_sources": earlier.kept_sources()}
    function = "ea_dgl.stages.clusters.ids:number_clusters"
    request = digest_json([Recipe("cluster", function, arguments).inputs_digest(), least])
    first = issued.last_first_id if request == issued.last_request else issued.next_id
    outcome = maker.obtain(Recipe("cluster", function, arguments | {"first_id": first}))
    issued.next_id = max(issued.next_id, outcome[0].summary["next_id"])
    issued.last_request, issued.last_first_id = request, first
    return outcome


def _earlier_result(job: ResolveJob) -> ResolveRecord | None:
    if job.previous or job.out is None:
        return ResolveRecord.read(job.previous) if job.previous else None
    if (job.out / RECORD_FILE).exists():
        try:
            last = read_record(job.out)
        except InputError as error:
            advice = "Without it the cluster ids cannot be kept. Give another --out, or delete it"
            raise InputError(f"{error} {advice} to carry on from the history.") from None
        if isinstance(last, ResolveRecord):
            return last
    # An alignment has taken its place, or its record was deleted.
    return next(_results([own for own in reversed(entries(job.out)) if not is_withheld(own)]), None)


def _clusters_of(earlier: ResolveRecord) -> Artifact | dict[str, Path]:
    """Without its artifact, the published tables do as well."""
    with suppress(InputError):
        return earlier.artifact("clusters")
    names = ["clusters.parquet", "retired_ids.parquet"]
    if len(files := earlier.intact_files(names)) < len(names):
        raise InputError(
            f"its {' or '.join(names)} was changed or deleted, so the cluster ids cannot be kept. "
            "Go back with `ea-dgl restore`, or give another --out.",
            earlier.folder,
        )
    return files


def _issued_in(out: Path) -> _Issued:
    try:
        issued, folders = _Issued.model_validate_json((out / _FILE).read_bytes()), [out]
    except (FileNotFoundError, ValidationError):
        # As in a copy that left out the hidden folder.
        issued, folders = _Issued(), [out, *entries(out)]
    used = [result.summaries["clusters"]["next_id"] for result in _results(folders)]
    issued.next_id = max([issued.next_id, *used])
    return issued


def _results(folders: list[Path]) -> Iterator[ResolveRecord]:
    for folder in folders:
        with suppress(InputError):
            yield ResolveRecord.read(folder)
