"""Puts the deployments of prefect.yaml on the server, with the pool and queue that they need."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import Any

import yaml
from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import DeploymentUpdate, WorkPoolCreate
from prefect.client.schemas.responses import DeploymentResponse
from prefect.exceptions import ObjectAlreadyExists, ObjectNotFound
from prefect.settings import get_current_settings
from prefect.workers.process import ProcessWorker

from ea_dgl.common.errors import InputError
from ea_dgl.flows.forms import form_of
from ea_dgl.flows.leftovers import add_watchdog

DEPLOYMENTS = Path(__file__).parents[1] / "deployments"
POOL = "ea-dgl"
_GPU_QUEUE = "gpu"
_FIRST_DESCRIPTIONS = (
    "Align two graphs and write scored links.\n\nArgs:",
    "Align, publish if anything changed, keep every result and report what changed.\n\nArgs:",
    "Redo one stage of an earlier run, and those after it, on the inputs that it had.\n\nArgs:",
    "Compare models and settings over data sets, folds and random seeds.",
)


def deploy(pool: str = POOL) -> list[str]:
    """Add what the server lacks, and give the names of all.

    Those it has get this release's parameter form, and keep what was edited in the UI.
    """
    content = yaml.safe_load((DEPLOYMENTS / "prefect.yaml").read_bytes())
    entries = {
        f"{resolve_name(entry['entrypoint']).name}/{entry['name']}": entry
        for entry in content["deployments"]
    }
    for entry in entries.values():
        entry["work_pool"]["name"] = pool
    with get_client(sync_client=True) as client:
        _add_pool(client, pool)
        add_watchdog(client)
        known = {}
        for name in entries:
            with suppress(ObjectNotFound):
                known[name] = client.read_deployment_by_name(name)
        if missing := [entry for name, entry in entries.items() if name not in known]:
            _prefect_deploy(content | {"deployments": missing})
        for name, entry in entries.items():
            _renew(client, known.get(name) or client.read_deployment_by_name(name), entry)
    return list(entries)


def _add_pool(client: SyncPrefectClient, pool: str) -> None:
    # Not `prefect work-pool create`, which makes the server fetch templates from the internet.
    template = ProcessWorker.get_default_base_job_template()
    with suppress(ObjectAlreadyExists):
        client.create_work_pool(
            WorkPoolCreate(name=pool, type="process", base_job_template=template)
        )
    with suppress(ObjectAlreadyExists):
        client.create_work_queue(_GPU_QUEUE, concurrency_limit=1, work_pool_name=pool)


def _renew(client: SyncPrefectClient, known: DeploymentResponse, entry: dict[str, Any]) -> None:
    form = form_of(resolve_name(entry["entrypoint"]), entry["description"])
    changes = {"entrypoint": entry["entrypoint"], "parameter_openapi_schema": form}
    if known.version != entry["version"]:
        changes["version"] = entry["version"]
        # Before they had versions, the twins were both described by their flow's docstring.
        if (known.description or "").startswith(_FIRST_DESCRIPTIONS):
            changes["description"] = entry["description"]
        # Nightly runs took turns through this limit.
        if "schedules" in entry and (limit := known.global_concurrency_limit) and limit.limit == 1:
            changes["concurrency_limit"] = None
    client.update_deployment(known.id, DeploymentUpdate(**changes))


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
