import shutil
import socket
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from prefect.settings import PREFECT_API_URL, temporary_settings

from ea_dgl import InputError
from ea_dgl.cli.execute import execute
from ea_dgl.flows.align import align
from ea_dgl.flows.client import call_flow
from ea_dgl.flows.rerun import rerun
from ea_dgl.flows.stages import watched_by
from ea_dgl.pipeline.job import STAGE_NAMES, Job, make_job
from ea_dgl.pipeline.run import Run, run_in_process

TASKS = [*STAGE_NAMES, "publish"]


def test_the_flow_has_one_task_per_stage_and_shares_the_cache(
    server, options, last_run, task_states, capsys
):
    job = make_job(options)
    first = execute(job)
    assert "new links between" in capsys.readouterr().out
    assert last_run().name == "align left.tsv + right.tsv (pairgraph)"
    assert task_states(last_run(), 9) == dict.fromkeys(TASKS, "Completed")
    assert all(stage.cached for stage in run_in_process(job).stages.values())

    shutil.rmtree(first.artifact("graph").folder)
    assert execute(job).files == first.files
    rebuilt = dict.fromkeys(["graph", "publish"], "Completed")
    assert task_states(last_run(), 9) == dict.fromkeys(TASKS, "Cached") | rebuilt


def test_the_server_and_the_terminal_follow_the_run(
    server, options, last_run, logs, artifacts, wait_for
):
    steps = []
    with watched_by(lambda *step: steps.append(step)):
        record = call_flow(align, job=make_job(options))
    assert list(dict.fromkeys(stage for stage, *_ in steps)) == list(STAGE_NAMES)
    assert any(stage == "train" and done for stage, done, _ in steps)
    wait_for(lambda: any(line.startswith("Step 1 of") for line in logs(last_run())))
    shown = {key.removeprefix("ea-dgl-"): one.data for key, one in artifacts(last_run()).items()}
    assert shown["train-progress"] == 100
    assert f"<td>{record.summaries['left']['triples']:,}</td>" in shown["data"]
    assert f"{record.summaries['metrics']['matches']['f1']:.3f}" in shown["metrics"]
    assert f"{record.summaries['alignment']['matches']} new links" in shown["matches"]
    assert "data:image/svg+xml" in shown["curves"]


def test_a_run_is_rerun_by_its_id_after_another_took_its_place(
    server, options, small_files, last_run, task_states
):
    first = execute(make_job(options))
    address = f"http://127.0.0.1/runs/flow-run/{last_run().id}?tab=Logs"
    run_in_process(make_job(options | {"gold": None}))
    small_files["gold"].unlink()
    again = call_flow(rerun, run=address, stage="align", threshold=0.99)
    assert (again.job.out, again.job.threshold) == (first.job.out, 0.99)
    assert again.summaries["metrics"]["matches"] != first.summaries["metrics"]["matches"]
    states = task_states(last_run(), 9)
    assert [name for name in TASKS if states[name] == "Cached"] == TASKS[:5]
    with pytest.raises(InputError, match="knows no run"):
        call_flow(rerun, run="00000000-0000-0000-0000-000000000000", stage="align")


@pytest.mark.parametrize(("out", "message"), [(None, "Give `out`"), ("out", "absolute path")])
def test_a_result_that_a_worker_would_delete_is_refused(server, options, out, message):
    with pytest.raises(InputError, match=message):
        call_flow(align, job=Job(**options | {"out": out}))


def test_bad_input_is_one_line_in_the_terminal(server, last_run, options, tmp_path):
    # With the model's settings in the cache, the command need not load torch.
    Run(make_job(options | {"settings": {}}))
    command = ["align", "absent.tsv", options["right"]]
    done = subprocess.run(
        [sys.executable, "-m", "ea_dgl", *command], cwd=tmp_path, capture_output=True, text=True
    )
    message = f"{tmp_path / 'absent.tsv'}: No such file or directory."
    assert (done.returncode, done.stdout, done.stderr) == (2, "", f"Error: {message}\n")
    assert last_run().state.message == message


def test_a_server_that_is_not_there_is_named(options, monkeypatch):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}/api"
        monkeypatch.setenv("PREFECT_API_URL", url)
        with (
            temporary_settings({PREFECT_API_URL: url}),
            pytest.raises(InputError, match=f"{url}: .*refused.*unset PREFECT_API_URL"),
        ):
            execute(make_job(options))


def test_an_address_without_api_is_named(server, server_url, options):
    with (
        temporary_settings({PREFECT_API_URL: server_url.removesuffix("/api")}),
        pytest.raises(InputError, match="should end in /api"),
    ):
        execute(make_job(options))


def test_a_password_in_a_url_does_not_reach_the_server(
    server, options, small_files, last_run, logs, artifacts, wait_for, monkeypatch
):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=small_files["left"].parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as files:
        Thread(target=files.serve_forever, daemon=True).start()
        url = f"http://al:w0rd@127.0.0.1:{files.server_port}/left.tsv?token=w0rd"
        read = {"right": {"separator": "tab"}}
        try:
            record = execute(make_job(options | {"left": url, "read": read}))
        finally:
            files.shutdown()
    run = last_run()
    assert run.parameters["job"]["left"] == url.replace("w0rd", "***")
    assert run.parameters["job"]["read"]["right"]["separator"] == "\t"
    wait_for(lambda: any(line.startswith("Published") for line in logs(run)))
    assert "w0rd" not in str([run, logs(run), artifacts(run), record])
