"""The flow behind `ea-dgl resolve`."""

from ea_dgl.flows.define import define_flow
from ea_dgl.flows.running import run_job
from ea_dgl.pipeline.record import BaseRecord
from ea_dgl.pipeline.resolve_job import ResolveJob


@define_flow
def resolve(job: ResolveJob) -> BaseRecord:
    """Put the entities of one or more sources into clusters.

    Args:
        job: Paths are those of the worker's machine, and start with / or ~.
    """
    return run_job(job)
