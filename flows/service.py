"""A server, our deployments and a worker, together."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from uuid import UUID

from filelock import FileLock, Timeout
from httpx import HTTPError
from prefect import get_client
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

from ea_dgl.common.errors import InputError
from ea_dgl.flows.deploy import POOL, deploy
from ea_dgl.flows.leftovers import crash_run, end_interrupted_tasks, unfinished_runs
from ea_dgl.flows.schedule import Schedule
from ea_dgl.flows.server import Address, Program, running_server, running_worker, server_password


@contextmanager
def running_service(
    home: Path, address: Address, schedule: Schedule | None, tell: Callable[[str], None]
) -> Iterator[list[Program]]:
    address.check()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(home / "ea-dgl.lock", timeout=0))
        except Timeout:
            raise InputError(
                "another `ea-dgl serve` uses this folder. Give --home.", home
            ) from None
        server = stack.enter_context(running_server(home, address))
        stack.enter_context(
            temporary_settings(
                {PREFECT_API_URL: address.api_url, PREFECT_API_AUTH_STRING: server_password()}
            )
        )
        deploy()
        if schedule:
            tell(schedule.apply())
        worker = stack.enter_context(_worker_that_ends_its_runs(home, address))
        yield [server, worker]


@contextmanager
def _worker_that_ends_its_runs(home: Path, address: Address) -> Iterator[Program]:
    """A worker that stops kills its runs and leaves them Running, where they block their queue.

    The server does not say whose a run is. Ours are those whose process ends with the worker.
    """
    before: dict[UUID, bool] = {}
    with get_client(sync_client=True) as client:
        try:
            with running_worker(home, address, POOL) as worker:
                try:
                    yield worker
                finally:
                    with suppress(HTTPError):
                        started = (one for one in unfinished_runs(client) if one.infrastructure_pid)
                        before = {run.id: _lives_here(run) for run in started}
        finally:
            with suppress(HTTPError):
                for run in unfinished_runs(client):
                    just_taken = run.work_pool_name == POOL and run.state_type == StateType.PENDING
                    if before.get(run.id, just_taken) and not _lives_here(run):
                        crash_run(client, run, "`ea-dgl serve` stopped. Retry it to resume.")
            end_interrupted_tasks()


def _lives_here(run: FlowRun) -> bool:
    try:
        os.kill(int(run.infrastructure_pid or ""), 0)
    except (OSError, ValueError):
        return False
    return True
