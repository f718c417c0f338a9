"""Puts the deployments of prefect.yaml on the server, with the pool and queue that they need."""

import os
import subprocess
import sys
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import Any

import yaml
from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import DeploymentUpdate, WorkPoolCreate
from prefect.client.schemas.objects import StateType
from prefect.events.actions import ChangeFlowRunState
from prefect.events.schemas.automations import AutomationCore, EventTrigger, Posture
from prefect.exceptions import ObjectAlreadyExists, ObjectNotFound
from prefect.settings import get_current_settings
from prefect.utilities.callables import parameter_schema
from prefect.workers.process import ProcessWorker

from ea_dgl.common.errors import InputError

DEPLOYMENTS = Path(__file__).parents[1] / "deployments"
POOL = "ea-dgl"
_GPU_QUEUE = "gpu"
_WATCHDOG = "ea-dgl: crash runs that fall silent"
# Prefect sends a heartbeat every three minutes.
_SILENCE = timedelta(minutes=10)


def deploy(pool: str = POOL) -> list[str]:
    """Add what the server lacks, and give the names of all.

    Those it has get this release's parameter form, and keep what was edited in the UI.
    """
    content = yaml.safe_load((DEPLOYMENTS / "prefect.yaml").read_bytes())
    names, missing = [], []
    with get_client(sync_client=True) as client:
        _add_pool(client, pool)
        _add_watchdog(client)
        for entry in content["deployments"]:
            flow = resolve_name(entry["entrypoint"])
            names.append(f"{flow.name}/{entry['name']}")
            entry["work_pool"]["name"] = pool
            try:
                known = client.read_deployment_by_name(names[-1])
            except ObjectNotFound:
                missing.append(entry)
                continue
            schema = parameter_schema(flow).model_dump_for_openapi()
            update = DeploymentUpdate(
                entrypoint=entry["entrypoint"], parameter_openapi_schema=schema
            )
            client.update_deployment(known.id, update)
    if missing:
        _prefect_deploy(content | {"deployments": missing})
    return names


def _add_pool(client: SyncPrefectClient, pool: str) -> None:
    # Not `prefect work-pool create`, which makes the server fetch templates from the internet.
    template = ProcessWorker.get_default_base_job_template()
    with suppress(ObjectAlreadyExists):
        client.create_work_pool(
            WorkPoolCreate(name=pool, type="process", base_job_template=template)
        )
    with suppress(ObjectAlreadyExists):
        client.create_work_queue(_GPU_QUEUE, concurrency_limit=1, work_pool_name=pool)


def _add_watchdog(client: SyncPrefectClient) -> None:
    """A run that dies with its worker stays Running, and would hold the GPU queue for ever."""
    if client.read_automations_by_name(_WATCHDOG):
        return
    trigger = EventTrigger(
        match={"prefect.resource.id": "prefect.flow-run.*"},
        match_related={"prefect.resource.role": "flow", "prefect.resource.name": "ea-dgl-*"},
        after={"prefect.flow-run.heartbeat"},
        expect={"prefect.flow-run.*"},
        for_each={"prefect.resource.id"},
        posture=Posture.Proactive,
        within=_SILENCE,
    )
    crash = ChangeFlowRunState(
        state=StateType.CRASHED, message="Its process fell silent. Retry it to resume."
    )
    client.create_automation(AutomationCore(name=_WATCHDOG, trigger=trigger, actions=[crash]))


def _prefect_deploy(content: dict[str, Any]) -> None:
    settings = get_current_settings().to_environment_variables(exclude_unset=True)
    # In an empty folder, since Prefect imports from the one it is started in.
    with TemporaryDirectory(prefix="ea-dgl-") as folder:
        Path(folder, "prefect.yaml").write_text(yaml.safe_dump(content), "utf-8")
        done = subprocess.run(
            [sys.executable, "-m", "prefect", "--no-prompt", "deploy", "--all"],
            cwd=folder,
            env=os.environ | settings,
            capture_output=True,
            text=True,
        )
    if done.returncode:
        raise InputError(f"`prefect deploy` failed:\n{(done.stdout + done.stderr).strip()}")
