"""Ends the runs and tasks whose process is gone. Prefect leaves them Pending or Running."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from httpx import HTTPError
from prefect import State, get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowFilter, FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import FlowRun, StateType, TaskRun
from prefect.events.actions import ChangeFlowRunState
from prefect.events.schemas.automations import AutomationCore, EventTrigger, Posture
from prefect.exceptions import ObjectNotFound
from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, temporary_settings
from prefect.states import Cancelled, Completed, Crashed, Failed

FLOW_PREFIX = "ea-dgl-"
WATCHDOG = "ea-dgl: crash runs that fall silent"
# Prefect sends a heartbeat every three minutes.
_SILENCE = timedelta(minutes=10)
# A task's end may be recorded after its run's.
REPORT_DELAY = timedelta(minutes=2)
_FELL_SILENT = "Its process fell silent. Retry it to resume."
# A run takes its place in the queue at Pending, long before its first heartbeat.
_SIGNS_OF_LIFE = {
    f"prefect.flow-run.{event}"
    for event in ("Pending", "Submitting", "InfrastructurePending", "Running", "heartbeat")
}
_OUR_FLOWS = FlowFilter.model_validate({"name": {"like_": FLOW_PREFIX}})


def add_watchdog(client: SyncPrefectClient) -> None:
    """A run that dies with its worker would hold the GPU queue for ever.

    An automation that the server has keeps its waiting time.
    """
    trigger = EventTrigger(
        match={"prefect.resource.id": "prefect.flow-run.*"},
        match_related={"prefect.resource.role": "flow", "prefect.resource.name": f"{FLOW_PREFIX}*"},
        after=_SIGNS_OF_LIFE,
        expect={"prefect.flow-run.*"},
        for_each={"prefect.resource.id"},
        posture=Posture.Proactive,
        within=_SILENCE,
    )
    known = next(iter(client.read_automations_by_name(WATCHDOG)), None)
    if known is None:
        crash = ChangeFlowRunState(state=StateType.CRASHED, message=_FELL_SILENT)
        client.create_automation(AutomationCore(name=WATCHDOG, trigger=trigger, actions=[crash]))
    elif isinstance(known.trigger, EventTrigger):
        trigger = known.trigger
        if not trigger.after >= _SIGNS_OF_LIFE:
            trigger.after |= _SIGNS_OF_LIFE
            # `update_automation` sends `owner_resource`, which the server refuses.
            fields = set(AutomationCore.model_fields) - {"owner_resource"}
            content = known.model_dump(mode="json", include=fields)
            client.request("PUT", "/automations/{id}", path_params={"id": known.id}, json=content)
    # The automation knows nothing of runs from before it, or whose events a dying server lost.
    for run in unfinished_runs(client):
        state = run.state
        if state and state.is_pending() and datetime.now(UTC) - state.timestamp > trigger.within:
            crash_run(client, run, _FELL_SILENT)


def unfinished_runs(client: SyncPrefectClient) -> list[FlowRun]:
    states = {"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}}
    return client.read_flow_runs(
        flow_filter=_OUR_FLOWS, flow_run_filter=FlowRunFilter.model_validate(states)
    )


def crash_run(client: SyncPrefectClient, run: FlowRun, message: str) -> None:
    crashed: State[None] = Crashed(message=message)
    client.set_flow_run_state(run.id, crashed, force=True)


def end_interrupted_tasks() -> None:
    """Only a task's own process reports its state, so a killed one reports no end. What it
    reports while the server is away is lost."""
    unfinished = {"state": {"type": {"any_": ["SCHEDULED", "PENDING", "RUNNING"]}}}
    with (
        suppress(HTTPError, ObjectNotFound),
        temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 0}),
        get_client(sync_client=True) as client,
    ):
        tasks = client.read_task_runs(
            flow_filter=_OUR_FLOWS, task_run_filter=TaskRunFilter.model_validate(unfinished)
        )
        run_ids = {task.flow_run_id for task in tasks if task.flow_run_id}
        runs = {run_id: client.read_flow_run(run_id) for run_id in run_ids}
        for task in tasks:
            if task.flow_run_id and (ended := _end_of(task, runs[task.flow_run_id])):
                client.set_task_run_state(task.id, ended, force=True)


def _end_of(task: TaskRun, run: FlowRun) -> State[None] | None:
    """None while the task may still report its own."""
    retried = 0 < task.flow_run_run_count < run.run_count
    if retried or run.state_type == StateType.CRASHED:
        return Crashed(message="Its process ended before it did.")
    if run.state_type == StateType.CANCELLED:
        return Cancelled(message="The run was cancelled.")
    if run.end_time and datetime.now(UTC) - run.end_time > REPORT_DELAY:
        like_the_run = Completed if run.state_type == StateType.COMPLETED else Failed
        return like_the_run(message="Its own end did not reach the server.")
    return None
