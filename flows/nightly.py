"""The flow for a schedule: it publishes only what changed, and only if that looks sound."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from filelock import Timeout
from prefect import get_run_logger
from prefect.runtime import deployment
from pydantic import Field

from ea_dgl.cache.access import Access
from ea_dgl.cache.prune import parse_size, prune
from ea_dgl.common.errors import InputError
from ea_dgl.flows.define import define_flow
from ea_dgl.flows.jobs import absolute, checked, describe_job, output_folder
from ea_dgl.flows.records import attach_record
from ea_dgl.flows.stages import perform_stages, run_task
from ea_dgl.flows.ui_artifacts import log_changes
from ea_dgl.pipeline.base_run import AnyRun
from ea_dgl.pipeline.record import BaseRecord
from ea_dgl.pipeline.resolve_job import job_in
from ea_dgl.pipeline.run import start_run


@define_flow
def nightly(
    run_file: Path,
    max_loss: Annotated[float, Field(ge=0, le=1)] = 0.1,
    cache_limit: str = "20GB",
) -> BaseRecord:
    """Align or resolve, publish if anything changed, keep every result and report the changes.

    Args:
        run_file: The absolute path of a YAML run file with an output folder, read on each run.
        max_loss: A result that loses a larger share of an input or of the links is withheld.
        cache_limit: Afterwards the cache is pruned to this size.
    """
    limit = parse_size(cache_limit)
    job = checked(job_in(absolute(run_file, "run_file")))
    describe_job("nightly", job)
    with start_run(job) as run, one_at_a_time(job.cache_root, deployment.id):
        try:
            perform_stages(run)
            return run_task("publish", lambda: _publish(run, output_folder(job), max_loss))
        finally:
            # Also after a failure: the disk may have been full.
            get_run_logger().info("Cache: %s", prune(job.cache_root, limit).describe())


@contextmanager
def one_at_a_time(cache: Path, deployment_id: str | None) -> Iterator[None]:
    """Not the deployment's concurrency limit: Prefect ends a run that cannot renew its lease on
    such a limit, as when the server restarts."""
    lock = Access.of(cache).lock(cache / f"nightly-{deployment_id or 'direct'}.lock")
    try:
        held = lock.acquire(timeout=0)
    except Timeout:
        get_run_logger().info("Waiting for another run of this deployment to end.")
        held = lock.acquire(poll_interval=0.5)
    with held:
        yield


def _publish(run: AnyRun, out: Path, max_loss: float) -> tuple[BaseRecord, bool]:
    outcome = run.release(out, max_loss)
    attach_record(outcome.record, outcome.kept_in)
    log_changes(outcome.record, outcome.kept_in)
    if outcome.refusal:
        raise InputError(outcome.refusal)
    verdict = "Unchanged" if outcome.unchanged else "Published"
    get_run_logger().info("%s in %s, and kept in %s.", verdict, out, outcome.kept_in)
    if way_back := outcome.record.way_back():
        get_run_logger().info("%s", way_back)
    return outcome.record, outcome.unchanged
