"""What the flows share in taking a job: its paths and its name."""

from pathlib import Path

from prefect import get_client
from prefect.context import FlowRunContext
from prefect.runtime import deployment

from ea_dgl.common.errors import InputError
from ea_dgl.pipeline.base_job import BaseJob
from ea_dgl.pipeline.job import Job
from ea_dgl.pipeline.naming import input_name
from ea_dgl.pipeline.resolve_job import ResolveJob


def absolute(path: Path, option: str) -> Path:
    """A worker runs each flow in a folder that it then deletes, with whatever was written there."""
    if deployment.id:
        # A form's field keeps the spaces and line breaks that were pasted with the path.
        path = Path(str(path).strip())
    if not path.expanduser().is_absolute():
        raise InputError(
            f"Give `{option}` as an absolute path on the worker's machine, not '{path}'."
        )
    return path.expanduser()


def output_folder(job: BaseJob) -> Path:
    if job.out is None:
        raise InputError("Give `out`, the folder to write the result to.")
    return job.out


def checked[OwnJob: BaseJob](job: OwnJob) -> OwnJob:
    output_folder(job)
    return job.with_paths(absolute)


def describe_job(verb: str, job: Job | ResolveJob) -> None:
    """Such as "align shop.tsv + catalog.tsv (pairgraph)"."""
    if isinstance(job, ResolveJob):
        names = list(job.sources)
        more = f" and {len(names) - 5} more" if len(names) > 5 else ""
        return describe_run(f"{verb} {' + '.join(names[:5])}{more}")
    graphs = " + ".join(input_name(given).strip() for given in (job.left, job.right) if given)
    return describe_run(f"{verb} {graphs} ({job.model})")


def describe_run(text: str) -> None:
    """As its name, in place of two random words. A submitted run gets a tag instead, since its
    name may have been typed."""
    if not ((context := FlowRunContext.get()) and (run := context.flow_run)):
        return
    with get_client(sync_client=True) as client:
        if run.deployment_id and not run.auto_scheduled:
            client.update_flow_run(run.id, tags={*run.tags, text})
        else:
            run.name = text
            client.set_flow_run_name(run.id, text)
