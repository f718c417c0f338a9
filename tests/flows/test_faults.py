import errno
import re
import resource
import weakref
from collections import Counter
from datetime import timedelta
from uuid import UUID

import psutil
import pytest
from prefect.states import Cancelling, Completed, Running

from ea_dgl import InputError
from ea_dgl.cache.store import InputChangedError
from ea_dgl.cli.execute import execute
from ea_dgl.common.digests import digest_folder
from ea_dgl.flows import leftovers, progress, stages
from ea_dgl.flows.align import align
from ea_dgl.pipeline.job import STAGE_NAMES, make_job
from ea_dgl.pipeline.run import Run, run_in_process


@pytest.fixture
def attempts(monkeypatch):
    """Counts the tries at each stage. `graph` first raises what is put in `faults`."""
    perform, counts = Run.perform, Counter()
    counts.faults = []

    def faulty(run, stage, progress, **more):
        counts[stage] += 1
        if stage == "graph" and counts.faults:
            raise counts.faults.pop()
        return perform(run, stage, progress, **more)

    monkeypatch.setattr(Run, "perform", faulty)
    monkeypatch.setattr(stages, "RETRY_DELAYS", [0.01] * 3)
    return counts


def test_passing_faults_retry_only_their_stage(server, options, attempts, last_run):
    attempts.faults += [OSError(errno.EIO, "I/O error"), InputChangedError(), MemoryError()]
    assert "matches.csv" in execute(make_job(options)).files
    assert attempts == dict.fromkeys(STAGE_NAMES, 1) | {"graph": 4}
    assert last_run().state.is_completed()


def test_torch_out_of_memory_is_retried_once_its_tensors_are_freed(server, options, monkeypatch):
    import torch

    perform, tensors = Run.perform, []

    def greedy(run, stage, progress, **more):
        assert all(tensor() is None for tensor in tensors)
        if stage == "train" and len(tensors) < 2:
            held = torch.ones(3)
            tensors.append(weakref.ref(held))
            if len(tensors) == 1:
                torch.empty(2**60, dtype=torch.uint8)
            raise torch.cuda.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB.")
        return perform(run, stage, progress, **more)

    monkeypatch.setattr(Run, "perform", greedy)
    monkeypatch.setattr(stages, "RETRY_DELAYS", [0.01] * 3)
    assert "matches.csv" in execute(make_job(options)).files
    assert len(tensors) == 2


def test_a_long_step_is_logged_by_the_clock_and_ctrl_c_cancels(
    server, options, last_run, logs, task_states, wait_for, monkeypatch
):
    def slow(run, stage, report, **more):
        report(3, 1000)
        wait_for(lambda: sum(line.startswith("Step 3 of 1000") for line in logs(last_run())) > 2)
        raise KeyboardInterrupt

    assert progress.SECONDS_BETWEEN_LINES <= 15
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0.2)
    monkeypatch.setattr(Run, "perform", slow)
    with pytest.raises(KeyboardInterrupt):
        execute(make_job(options))
    assert last_run().state.is_cancelled()
    assert task_states(last_run(), 1) == {"ingest": "Cancelled"}


@pytest.mark.parametrize(
    ("fault", "tries"),
    [
        (OSError(errno.EIO, "I/O error"), 4),
        (OSError(errno.ENOSPC, "Full"), 1),
        (RuntimeError("CUDA error: out of memory"), 4),
        (RuntimeError("shapes cannot be multiplied"), 1),
    ],
)
def test_a_lasting_fault_ends_the_run(server, options, attempts, last_run, fault, tries):
    attempts.faults += [fault] * 9
    with pytest.raises(type(fault)):
        execute(make_job(options))
    assert attempts["graph"] == tries
    assert last_run().state.is_failed()


def test_bad_input_fails_at_once_with_its_message(
    server, options, small_files, attempts, last_run, logs, wait_for
):
    with small_files["left"].open("a") as file:
        file.write("short\trow\n")
    with pytest.raises(InputError, match=r"left\.tsv, line \d+") as caught:
        execute(make_job(options))
    assert attempts == {"ingest": 1}
    assert last_run().state.message == str(caught.value)
    wait_for(lambda: str(caught.value) in logs(last_run()))
    assert not any("Traceback" in line for line in logs(last_run()))


def test_a_task_whose_end_was_lost_ends_as_its_run_did(server, monkeypatch):
    run = server.create_flow_run(align, state=Running())
    request = {"flow_run_id": str(run.id), "task_key": "train", "dynamic_key": "0"}
    lost = UUID(server.request("POST", "/task_runs/", json=request).json()["id"])
    server.set_task_run_state(lost, Running())

    def swept():
        leftovers.end_interrupted_tasks()
        return server.read_task_run(lost).state_name

    assert swept() == "Running"
    server.set_flow_run_state(run.id, Completed())
    assert swept() == "Running"
    monkeypatch.setattr(leftovers, "REPORT_DELAY", timedelta(0))
    assert swept() == "Completed"


def test_a_full_disk_in_any_stage_is_named_and_leaves_no_half_result(options):
    job = make_job(options)
    first = run_in_process(job)
    before = digest_folder(job.out)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def without_room(step, *arguments):
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
        try:
            with pytest.raises(OSError, match=r"File too large|No space left"):
                step(*arguments)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert not list(job.cache.rglob("*.partial"))
        assert digest_folder(job.out) == before

    with Run(job.model_copy(update={"rerun": "ingest"})) as run:
        for stage in STAGE_NAMES:
            without_room(run.perform, stage)
            run.perform(stage)
        without_room(run.finish)
        assert run.finish().files["matches.parquet"] == first.files["matches.parquet"]


def test_the_gpu_queue_trains_one_at_a_time_and_a_cancelled_or_killed_training_resumes(
    server, options, submit, ended, logs, artifacts, task_states, wait_for
):
    endless = {"epochs": 10**6, "patience": 10**6, "checkpoint_seconds": 0}
    job = options | {"model": "agea", "settings": endless}

    def step_in(text):
        return int(found[1]) if (found := re.search(r"[Ss]tep (\d+) of", text)) else 0

    def first_step(run):
        return wait_for(lambda: step_in("\n".join(logs(run))))

    def live_step(run):
        progress = artifacts(run).get("ea-dgl-train-progress")
        return step_in(progress.description) if progress else 0

    cancelled, killed = submit("align-gpu", job=job), submit("align-gpu", job=job)
    assert first_step(cancelled) == 1
    wait_for(lambda: live_step(cancelled) > 1)
    assert server.read_flow_run(killed.id).state.is_scheduled()
    server.set_flow_run_state(cancelled.id, Cancelling())
    assert ended(cancelled).is_cancelled()
    assert task_states(cancelled, 5)["train"] == "Cancelled"

    assert first_step(killed) > live_step(cancelled)
    process = psutil.Process(int(server.read_flow_run(killed.id).infrastructure_pid))
    for each in [*process.children(recursive=True), process]:
        each.kill()
    assert ended(killed).is_crashed()
    assert task_states(killed, 5)["train"] == "Crashed"
    assert [line for line in logs(cancelled) if "crash" in line.lower()] == []

    class ResumedError(Exception):
        pass

    def stop_at_first_step(stage, done, _):
        if stage == "train" and done:
            raise ResumedError(done)

    with pytest.raises(ResumedError) as resumed:
        run_in_process(make_job(job), stop_at_first_step)
    assert resumed.value.args[0] > first_step(killed)
