"""The flow behind `ea-dgl align`."""

from ea_dgl.flows.define import define_flow
from ea_dgl.flows.running import run_job
from ea_dgl.pipeline.job import Job
from ea_dgl.pipeline.record import BaseRecord


@define_flow
def align(job: Job) -> BaseRecord:
    """Align two graphs and write scored links.

    Args:
        job: Paths are those of the worker's machine, and start with / or ~.
    """
    return run_job(job)
