"""A job as a flow runs it: a task for each stage, and one that publishes."""

from prefect import get_run_logger

from ea_dgl.flows.jobs import checked, describe_job, output_folder
from ea_dgl.flows.records import attach_record
from ea_dgl.flows.stages import perform_stages, run_task
from ea_dgl.pipeline.base_run import AnyRun
from ea_dgl.pipeline.job import Job
from ea_dgl.pipeline.record import BaseRecord
from ea_dgl.pipeline.resolve_job import ResolveJob
from ea_dgl.pipeline.run import start_run


def run_job(job: Job | ResolveJob) -> BaseRecord:
    describe_job(f"rerun {job.rerun} of" if job.rerun else job.command, job)
    with start_run(checked(job)) as run:
        perform_stages(run)
        return run_task("publish", lambda: _publish(run))


def _publish(run: AnyRun) -> tuple[BaseRecord, bool]:
    record, out = run.finish(), output_folder(run.job)
    get_run_logger().info("Published in %s: %s.", out, ", ".join(record.files))
    for name, copy in record.kept.items():
        get_run_logger().info("The earlier %s is kept as %s.", name, copy)
    if way_back := record.way_back():
        get_run_logger().info("%s", way_back)
    attach_record(record, out)
    return record, all(stage.cached for stage in record.stages.values())
