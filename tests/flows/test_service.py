import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psutil
import pytest
from prefect.client.schemas.actions import DeploymentUpdate
from prefect.client.schemas.filters import FlowRunFilter
from prefect.exceptions import PrefectHTTPStatusError
from prefect.states import Pending, Scheduled, Submitting
from typer.testing import CliRunner

from ea_dgl import InputError
from ea_dgl.cli.app import app
from ea_dgl.flows.benchmark import benchmark
from ea_dgl.flows.deploy import DEPLOYMENTS, deploy
from ea_dgl.flows.nightly import one_at_a_time
from ea_dgl.flows.rerun import rerun
from ea_dgl.flows.schedule import Schedule
from ea_dgl.flows.server import Address
from ea_dgl.pipeline.job import make_job
from ea_dgl.pipeline.run import run_in_process

FLOWS = ("align", "nightly", "rerun", "benchmark")


def test_serve_brings_each_flow_to_both_queues(server):
    queues = {one.name: one.work_queue_name for one in server.read_deployments()}
    assert queues == dict.fromkeys([*FLOWS, "resolve"], "default") | {
        f"{name}-gpu": "gpu" for name in FLOWS
    }
    assert server.read_work_queue_by_name("gpu", "ea-dgl").concurrency_limit == 1
    described = {one.name: one.description for one in server.read_deployments()}
    for name in FLOWS:
        assert described[name].endswith(f"on the CPU. For the GPU, use {name}-gpu.")
        assert described[f"{name}-gpu"].endswith(f"For the CPU, use {name}.")


def test_the_server_reports_to_nobody_and_answers_no_other_site(server_url):
    settings = httpx.get(f"{server_url}/admin/settings", trust_env=False).json()
    assert settings["server"]["analytics_enabled"] is False
    assert settings["server"]["api"]["cors_allowed_origins"] == server_url.removesuffix("/api")


def test_a_bad_parameter_is_refused_before_it_runs(submit, options):
    with pytest.raises(PrefectHTTPStatusError, match="max_loss"):
        submit("nightly", run_file="/nightly.yaml", max_loss=2)
    with pytest.raises(PrefectHTTPStatusError, match="'out' is a required"):
        submit("align", job={"left": options["left"]})
    with pytest.raises(PrefectHTTPStatusError, match="tpu"):
        submit("align", job=options | {"device": "tpu"})


def test_an_option_may_be_null_and_a_model_may_be_one_that_only_a_worker_has(submit, options):
    job = dict.fromkeys(["seeds", "decoder", "threshold", "rerun"]) | {"model": "neighbourly"}
    later = Scheduled(scheduled_time=datetime(2999, 1, 1, tzinfo=UTC))
    assert submit("align", later, job=options | job).parameters["job"] == options | job


def test_deploying_again_keeps_what_was_edited(server):
    before = server.read_deployment_by_name("ea-dgl-nightly/nightly-gpu")
    server.update_deployment(before.id, DeploymentUpdate(parameters={"max_loss": 0.5}))
    deploy()
    after = server.read_deployment(before.id)
    assert after.parameters == {"max_loss": 0.5}
    assert [one.id for one in after.schedules] == [one.id for one in before.schedules]
    assert after.parameter_openapi_schema["properties"]["max_loss"]["maximum"] == 1
    assert len(server.read_automations()) == 1


def test_deploying_upgrades_what_the_release_before_deployed(server):
    nightly, edited = (
        server.read_deployment_by_name(f"ea-dgl-nightly/{name}")
        for name in ("nightly", "nightly-gpu")
    )
    docstring = "Align, publish if anything changed, keep every result and report what changed."
    earlier = {"version": "1b1a2c", "concurrency_limit": 1, "parameter_openapi_schema": {}}
    for deployment, text in [(nightly, f"{docstring}\n\nArgs:"), (edited, "Ask Stores first.")]:
        server.update_deployment(deployment.id, DeploymentUpdate(**earlier, description=text))
    edit_watchdog(server, after=["prefect.flow-run.heartbeat"], within=900)
    deploy()
    upgraded, kept = map(server.read_deployment, (nightly.id, edited.id))
    assert (upgraded.description, kept.description) == (nightly.description, "Ask Stores first.")
    assert upgraded.global_concurrency_limit is kept.global_concurrency_limit is None
    assert upgraded.parameter_openapi_schema["required"] == ["run_file"]
    trigger = server.read_automations()[0].trigger
    assert "prefect.flow-run.Pending" in trigger.after
    assert trigger.within.total_seconds() == 900
    server.update_deployment(edited.id, DeploymentUpdate(description=edited.description))


def edit_watchdog(server, **trigger):
    """As the UI does."""
    (known,) = server.read_automations()
    content = known.model_dump(mode="json", include={"name", "trigger", "actions"})
    content["trigger"] |= trigger
    server.request("PUT", f"/automations/{known.id}", json=content)


def test_runs_that_die_while_pending_free_the_gpu_queue(server, submit, ended):
    """Each is left as a worker leaves it that dies after taking it."""
    # The automation knows no state of this name, as if the server had lost the event.
    unseen = submit("rerun-gpu", Pending(name="Unheard"), run="/out", stage="align")
    edit_watchdog(server, within=10)
    try:
        watched = submit("rerun-gpu", Pending(), run="/out", stage="align")
        server.set_flow_run_state(watched.id, Submitting())
        assert ended(watched).message == "Its process fell silent. Retry it to resume."
        assert server.read_flow_run(unseen.id).state.is_pending()
        deploy()
        assert ended(unseen).is_crashed()
    finally:
        edit_watchdog(server, within=600)
    queue = server.read_work_queue_by_name("gpu", "ea-dgl")
    slots = server.request("POST", f"/work_queues/{queue.id}/concurrency_status").json()
    assert slots["active_slots"] == 0


def test_submissions_that_meet_in_the_database_all_succeed(server, server_url):
    """Not through Prefect's client, which tries again by itself."""
    deployment = server.read_deployment_by_name("ea-dgl-rerun/rerun")
    later = {"type": "SCHEDULED", "state_details": {"scheduled_time": "2999-01-01T00:00:00Z"}}
    request = {"parameters": {"run": "/out", "stage": "align"}, "state": later, "name": "twin"}
    url = f"{server_url}/deployments/{deployment.id}/create_flow_run"
    with httpx.Client(trust_env=False, timeout=120) as client, ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: client.post(url, json=request), range(20)))
    assert [answer.status_code for answer in answers] == [201] * 20
    twins = server.read_flow_runs(flow_run_filter=FlowRunFilter(name={"any_": ["twin"]}))
    assert len(twins) == 20
    for run in twins:
        server.delete_flow_run(run.id)


def test_a_restart_ends_its_own_runs_but_not_another_workers_and_keeps_a_pause(
    server, service, server_url, run_file, options, submit, ended, logs, wait_for, tmp_path
):
    deployment = server.read_deployment_by_name("ea-dgl-nightly/nightly")
    Schedule.from_options(run_file, "5 4 1 1 *").apply()
    server.update_deployment_schedule(deployment.id, deployment.schedules[0].id, active=False)
    run_in_process(make_job(options))
    other_worker = [sys.executable, "-m", "prefect", "worker", "start", "--pool", "ea-dgl"]
    settings = {"PREFECT_API_URL": server_url, "PREFECT_WORKER_QUERY_SECONDS": "1"}
    (own_worker,) = [
        child
        for child in psutil.Process(service.process.pid).children()
        if "worker" in child.cmdline()
    ]

    def waits(run):
        return wait_for(lambda: any(line.startswith("Waiting for another") for line in logs(run)))

    with ExitStack() as stack:
        turn = stack.enter_context(ExitStack())
        turn.enter_context(one_at_a_time(Path(options["cache"]), str(deployment.id)))
        own = submit("nightly")
        wait_for(lambda: server.read_flow_run(own.id).infrastructure_pid)
        own_worker.suspend()
        try:
            worker = subprocess.Popen(
                other_worker, cwd=tmp_path, env=service.environment | settings
            )
            stack.callback(worker.wait)
            # Asked to stop, a Prefect worker now and then spins for ever.
            stack.callback(worker.kill)
            other = submit("nightly")
            wait_for(lambda: server.read_flow_run(other.id).infrastructure_pid)
        finally:
            own_worker.resume()
        assert waits(own)
        assert waits(other)

        service.stop()
        assert "nightly is paused" in service.start("--nightly", str(run_file))
        assert not server.read_deployment(deployment.id).schedules[0].active
        assert server.read_flow_run(own.id).state.is_crashed()
        state = server.read_flow_run(other.id).state
        assert state.is_running()
        # Prefect would end the run at the first renewal that fails, minutes from now.
        assert state.state_details.deployment_concurrency_lease_id is None
        turn.close()
        assert ended(other).is_completed()


def test_a_port_in_use_is_named(server_url):
    with pytest.raises(InputError, match="Address already in use"):
        Address("127.0.0.1", urlsplit(server_url).port).check()


def test_serve_refuses_to_face_the_network_without_a_password(tmp_path):
    ended = CliRunner().invoke(
        app, ["serve", "--host", "0.0.0.0", "--home", str(tmp_path / "home")]
    )
    assert "Set PREFECT_SERVER_API_AUTH_STRING" in str(ended.exception)
    assert not (tmp_path / "home").exists()


def test_a_schedule_is_checked_before_the_night(tmp_path):
    with pytest.raises(InputError, match="cron"):
        Schedule.from_options(DEPLOYMENTS / "runs/nightly.yaml", "every night")
    (tmp_path / "run.yaml").write_text("left: a.tsv\nright: b.tsv\n")
    with pytest.raises(InputError, match="Give `out`"):
        Schedule.from_options(tmp_path / "run.yaml", None)


def test_the_examples_are_valid(small_files):
    for name in ("align", "nightly"):
        inputs = make_job({}, DEPLOYMENTS / f"runs/{name}.yaml").inputs()
        assert all(path.name == small_files[option].name for option, path in inputs.items())
    for name, flow in {"rerun": rerun, "benchmark": benchmark}.items():
        given = json.loads((DEPLOYMENTS / f"runs/{name}.json").read_text())
        assert flow.validate_parameters(given).keys() >= given.keys()
