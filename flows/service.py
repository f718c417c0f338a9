"""A server, our deployments and a worker, together."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from httpx import HTTPError
from prefect import State, get_client
from prefect.client.schemas.filters import FlowRunFilter, WorkPoolFilter
from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings
from prefect.states import Crashed

from ea_dgl.common.errors import InputError
from ea_dgl.flows.deploy import POOL, deploy
from ea_dgl.flows.schedule import Schedule
from ea_dgl.flows.server import Address, Program, running_server, running_worker, server_password


@contextmanager
def running_service(
    home: Path, address: Address, schedule: Schedule | None = None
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
            schedule.apply()
        stack.callback(crash_unfinished_runs)
        yield [server, stack.enter_context(running_worker(home, address, POOL))]


def crash_unfinished_runs() -> None:
    """A worker that stops kills its runs and leaves them Running, where they block their queue."""
    unfinished = FlowRunFilter.model_validate(
        {"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}}
    )
    ours = WorkPoolFilter.model_validate({"name": {"any_": [POOL]}})
    with suppress(HTTPError), get_client(sync_client=True) as client:
        for run in client.read_flow_runs(flow_run_filter=unfinished, work_pool_filter=ours):
            crashed: State[None] = Crashed(message="`ea-dgl serve` stopped. Retry it to resume.")
            client.set_flow_run_state(run.id, crashed, force=True)
