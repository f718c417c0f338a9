"""What the flows share in taking a job: its paths and its name."""

from pathlib import Path

from prefect import get_client
from prefect.context import FlowRunContext

from ea_dgl.common.errors import InputError
from ea_dgl.pipeline.job import Job


def absolute(path: Path, option: str) -> Path:
    """A worker runs each flow in a folder that it then deletes, with whatever was written there."""
    if not path.expanduser().is_absolute():
        raise InputError(
            f"Give `{option}` as an absolute path on the worker's machine, not '{path}'."
        )
    return path.expanduser()


def output_folder(job: Job) -> Path:
    if job.out is None:
        raise InputError("Give `out`, the folder to write the links to.")
    return job.out


def checked(job: Job) -> Job:
    output_folder(job)
    return job.model_copy(
        update={option: absolute(path, option) for option, path in job.files().items()}
    )


def name_run(verb: str, job: Job) -> None:
    """Such as "align shop.tsv + catalog.tsv (pairgraph)", in place of two random words."""
    graphs = " + ".join(path.name for path in (job.left, job.right) if path)
    if (context := FlowRunContext.get()) and context.flow_run:
        context.flow_run.name = f"{verb} {graphs} ({job.model})"
        with get_client(sync_client=True) as client:
            client.set_flow_run_name(context.flow_run.id, context.flow_run.name)
