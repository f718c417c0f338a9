"""Ties a flow run to its `run.json`, so that it can be rerun by its id."""

from pathlib import Path
from uuid import UUID

from httpx import HTTPError
from prefect import get_client, get_run_logger
from prefect.client.schemas.actions import ArtifactCreate
from prefect.client.schemas.filters import ArtifactFilter
from prefect.client.schemas.sorting import ArtifactSort
from prefect.runtime import flow_run, task_run

from ea_dgl.common.errors import InputError
from ea_dgl.flows.markdown import bullets
from ea_dgl.pipeline.record import BaseRecord
from ea_dgl.pipeline.rerun import remember

_KEY = "ea-dgl-result"


def attach_record(record: BaseRecord, folder: Path) -> None:
    """Lists the files in `folder`, and notes where the cache keeps the record."""
    files = bullets(str(folder / name) for name in record.files)
    advice = f"To redo a stage, give the `rerun` deployment this run's id: `{flow_run.id}`"
    try:
        # An artifact, since setting a label races SQLite's other writers and then waits 2 s.
        artifact = ArtifactCreate(
            key=_KEY,
            type="markdown",
            description="Result",
            data=f"{files}\n\n{advice}",
            metadata_={"record": str(remember(record))},
            flow_run_id=flow_run.id,
            task_run_id=task_run.id,
        )
        with get_client(sync_client=True) as client:
            client.create_artifact(artifact)
    except (HTTPError, OSError) as error:
        # The result is out, so this must not fail the run.
        get_run_logger().warning("Rerun this run by its folder, not by its id: %s", error)


def recorded_folder(flow_run_id: UUID) -> Path:
    wanted = ArtifactFilter.model_validate(
        {"key": {"any_": [_KEY]}, "flow_run_id": {"any_": [flow_run_id]}}
    )
    with get_client(sync_client=True) as client:
        found = client.read_artifacts(artifact_filter=wanted, sort=ArtifactSort.CREATED_DESC)
    if not found or not found[0].metadata_:
        raise InputError(f"The server knows no run {flow_run_id} that ended with a result.")
    folder = Path(found[0].metadata_["record"])
    if not folder.exists():
        raise InputError(f"The run {flow_run_id} is not in this cache. Give its output folder.")
    return folder
