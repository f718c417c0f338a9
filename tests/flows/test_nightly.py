from datetime import timedelta

import psutil
import pytest
import yaml
from prefect.client.schemas.actions import DeploymentUpdate
from prefect.client.schemas.filters import DeploymentFilter
from prefect.client.schemas.schedules import IntervalSchedule
from typer.testing import CliRunner

import ea_dgl
from ea_dgl import InputError
from ea_dgl.cli.app import app
from ea_dgl.flows.client import call_flow
from ea_dgl.flows.nightly import nightly
from ea_dgl.flows.rerun import rerun
from ea_dgl.flows.schedule import Schedule
from ea_dgl.pipeline.job import STAGE_NAMES


def test_a_scheduled_run_of_unchanged_inputs_is_all_cached(
    server, run_file, wait_for, ended, task_states
):
    first = call_flow(nightly, run_file=run_file)
    said = CliRunner().invoke(app, ["deploy", "--nightly", str(run_file), "--cron", "5 4 1 1 *"])
    assert "ea-dgl-nightly/nightly now runs" in said.output
    deployment = server.read_deployment_by_name("ea-dgl-nightly/nightly")
    (schedule,) = deployment.schedules
    assert (schedule.active, schedule.schedule.cron) == (True, "5 4 1 1 *")

    def started():
        runs = server.read_flow_runs(
            deployment_filter=DeploymentFilter(id={"any_": [deployment.id]})
        )
        due = (run for run in runs if run.auto_scheduled and not run.state.is_scheduled())
        return next(due, None)

    often = IntervalSchedule(interval=timedelta(seconds=15))
    server.update_deployment_schedule(deployment.id, schedule.id, schedule=often)
    try:
        run = wait_for(started)
    finally:
        server.update_deployment_schedule(deployment.id, schedule.id, active=False)
    assert ended(run).is_completed()
    assert server.read_flow_run(run.id).name == "nightly left.tsv + right.tsv (pairgraph)"
    assert task_states(run, 9) == dict.fromkeys([*STAGE_NAMES, "publish"], "Cached")
    assert ea_dgl.load(first.job.out).record == first


def test_a_run_that_loses_links_fails_saying_so_and_the_cache_is_pruned(
    server, run_file, options, last_run, artifacts
):
    first = call_flow(nightly, run_file=run_file)
    threshold = ea_dgl.load(first.job.out).matches["score"].median()
    run_file.write_text(yaml.safe_dump(options | {"threshold": threshold}))
    with pytest.raises(InputError, match="Not published"):
        call_flow(nightly, run_file=run_file, cache_limit="1KB")
    assert last_run().state.is_failed()
    assert last_run().state.message.startswith("Not published: this result loses")
    assert "Surest links that vanished" in artifacts(last_run())["ea-dgl-changes"].data
    (withheld,) = (first.job.out / "history").glob("*-withheld")
    with pytest.raises(InputError, match="Not published"):
        call_flow(rerun, run=str(withheld), stage="report")
    assert ea_dgl.load(first.job.out).record == first
    earlier_links = first.artifact("alignment").folder

    second = call_flow(nightly, run_file=run_file, max_loss=1, cache_limit="1KB")
    assert ea_dgl.load(first.job.out).record.changes.vanished > 0
    assert not earlier_links.exists()
    assert second.artifact("model").folder.exists()


def test_a_schedule_follows_its_device_and_stays_paused_until_it_gets_another_file(
    server, run_file, options
):
    def apply(path, device):
        path.write_text(yaml.safe_dump(options | {"device": device}))
        Schedule.from_options(path, "5 4 1 1 *").apply()
        return [one.name for one in twins() if one.schedules[0].active]

    def twins():
        names = ("ea-dgl-nightly/nightly", "ea-dgl-nightly/nightly-gpu")
        return list(map(server.read_deployment_by_name, names))

    def pause():
        for one in twins():
            server.update_deployment_schedule(one.id, one.schedules[0].id, active=False)

    assert apply(run_file, "cpu") == ["nightly"]
    assert apply(run_file, "cuda") == ["nightly-gpu"]
    assert apply(run_file, "cpu") == ["nightly"]
    pause()
    assert apply(run_file, "cpu") == apply(run_file, "cuda") == []
    assert apply(run_file.with_name("other.yaml"), "cpu") == ["nightly"]
    pause()


def test_a_run_with_no_run_file_says_so_without_a_traceback(server, ended, logs, wait_for):
    deployment = server.read_deployment_by_name("ea-dgl-nightly/nightly")
    server.update_deployment(deployment.id, DeploymentUpdate(parameters={}))
    # As for a schedule's runs, the form is not checked.
    unchecked = {"enforce_parameter_schema": False}
    made = server.request("POST", f"/deployments/{deployment.id}/create_flow_run", json=unchecked)
    run = server.read_flow_run(made.json()["id"])
    assert ended(run).is_failed()
    assert ended(run).message.startswith("This run has no `run_file`.")
    # Its last lines are sent as its process ends.
    wait_for(lambda: not psutil.pid_exists(int(server.read_flow_run(run.id).infrastructure_pid)))
    wait_for(lambda: any(line.startswith("Finished in state") for line in logs(run)))
    assert [line for line in logs(run) if "\n" in line] == []
