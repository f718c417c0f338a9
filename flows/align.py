"""The flow behind `ea-dgl align`."""

from prefect import get_run_logger

from ea_dgl.flows.define import define_flow
from ea_dgl.flows.jobs import checked, describe_job, output_folder
from ea_dgl.flows.records import attach_record
from ea_dgl.flows.stages import perform_stages, run_task
from ea_dgl.pipeline.job import Job
from ea_dgl.pipeline.record import RunRecord
from ea_dgl.pipeline.run import Run


@define_flow
def align(job: Job) -> RunRecord:
    """Align two graphs and write scored links.

    Args:
        job: Paths are those of the worker's machine, and start with / or ~.
    """
    return run_job(job)


def run_job(job: Job) -> RunRecord:
    describe_job(f"rerun {job.rerun} of" if job.rerun else "align", job)
    with Run(checked(job)) as run:
        perform_stages(run)
        return run_task("publish", lambda: _publish(run))


def _publish(run: Run) -> tuple[RunRecord, bool]:
    record, out = run.finish(), output_folder(run.job)
    get_run_logger().info("Published in %s: %s.", out, ", ".join(record.files))
    for name, copy in record.kept.items():
        get_run_logger().info("The earlier %s is kept as %s.", name, copy)
    if way_back := record.way_back():
        get_run_logger().info("%s", way_back)
    attach_record(record, out)
    return record, all(stage.cached for stage in record.stages.values())
