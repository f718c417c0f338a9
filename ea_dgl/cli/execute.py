"""Runs a job for the command line, on a Prefect server if one is set."""

import os
from pathlib import Path

from ea_dgl.cli.summary import closing_summary
from ea_dgl.pipeline.base_job import BaseJob
from ea_dgl.pipeline.base_run import Watcher
from ea_dgl.pipeline.job import Job
from ea_dgl.pipeline.progress import progress_bars
from ea_dgl.pipeline.record import BaseRecord
from ea_dgl.pipeline.resolve_job import ResolveJob
from ea_dgl.pipeline.run import run_in_process


def execute(job: Job | ResolveJob) -> BaseRecord:
    with progress_bars() as watch:
        record = _on_server(job, watch) if server_is_set() else run_in_process(job, watch)
    print(closing_summary(record))
    return record


def with_default_out[OwnJob: BaseJob](job: OwnJob) -> OwnJob:
    return job.model_copy(update={"out": job.out or Path("out").absolute()})


def server_is_set() -> bool:
    return bool(os.environ.get("PREFECT_API_URL"))


def _on_server(job: Job | ResolveJob, watch: Watcher) -> BaseRecord:
    from ea_dgl.flows.align import align
    from ea_dgl.flows.client import call_flow
    from ea_dgl.flows.resolve import resolve
    from ea_dgl.flows.stages import watched_by

    with watched_by(watch):
        return call_flow(align, job=job) if isinstance(job, Job) else call_flow(resolve, job=job)
