import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numba
import polars as pl
import psutil
import pytest
from typer.testing import CliRunner

from ea_dgl.benchmark.cell import CellPart, run_cell
from ea_dgl.benchmark.compile_clock import compile_clock
from ea_dgl.cache.prune import prune
from ea_dgl.cli.app import app
from ea_dgl.pipeline.job import make_job
from ea_dgl.pipeline.run import run_in_process

from .in_process import parts, perform_here

PROGRAM = "ea_dgl.benchmark.cell_process"


@pytest.fixture
def job(run_file):
    path = run_file("settings: {rounds: 2}")
    return lambda **options: make_job(options, path)


def test_the_command_survives_a_bad_data_set_and_repeats_itself_from_the_cache(
    benchmark_folder, tmp_path
):
    bad, good, out = benchmark_folder("bad"), benchmark_folder("good"), tmp_path / "out"
    (bad / "rel_triples_1").write_text("")
    # Spares the processes that would build the graph and the features.
    perform_here(make_job({"left": good, "settings": {"rounds": 1}}))

    def command(*datasets):
        arguments = ["benchmark", *datasets, "--fold", 2, "--set", "rounds=2", "--out", out]
        result = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
        return result, pl.read_parquet(out / "cells.parquet")

    result, cells = command(bad, good)
    assert result.exit_code == 1
    assert f"Failed: bad, pairgraph, fold 2, seed 0: {bad / 'rel_triples_1'}" in result.stdout
    assert f"{cells['all_hits_1'][1]:.3f}" in result.stdout
    assert 0 < cells["cpu_seconds"][1] <= cells["seconds"][1] * os.cpu_count() + 0.1
    assert cells["peak_memory"][1] > 10**8

    result, again = command(good)
    assert (result.exit_code, cells["cached"][1], again["cached"][0]) == (0, False, True)
    assert again.drop("cached").equals(cells[1].drop("cached"))

    aligned = run_in_process(make_job({"left": good, "fold": 2, "settings": {"rounds": 2}}))
    assert [name for name, stage in aligned.stages.items() if not stage.cached] == ["report"]
    recorded = json.loads((out / "benchmark.json").read_bytes())["cells"][0]["outcome"]
    assert recorded["metrics"] == aligned.summaries["metrics"]


def test_each_measured_stage_gets_a_process_that_built_nothing_else(job):
    def starts(**options):
        return [part.start for part in parts(job(**options))[:-1]]

    assert starts() == starts(rerun="ingest") == ["ingest", "features", "train", "align"]
    assert starts(settings={"rounds": 1}) == ["ingest", "align"]
    assert starts() == starts(decoder="greedy") == ["ingest"]


def test_cells_that_share_a_model_each_report_its_training(job):
    first, second = perform_here(job()), perform_here(job(decoder="greedy"))
    assert (first.cached, second.cached) == (False, True)
    paths = (job().cache_root / "artifacts" / "cost").glob("*/manifest.json")
    steps = sorted(paths, key=lambda path: path.stat().st_mtime_ns)
    *shared, belief, greedy = (json.loads(p.read_bytes())["summary"]["seconds"] for p in steps)
    assert first.cost.seconds == pytest.approx(sum(shared) + belief, abs=0.001)
    assert second.cost.seconds == pytest.approx(sum(shared) + greedy, abs=0.001)


def test_a_model_is_trained_again_unless_it_and_its_cost_are_stored(job):
    run_in_process(job())
    assert [perform_here(job()).cached for _ in range(2)] == [False, True]
    assert not perform_here(job(rerun="train")).cached
    prune(job().cache_root, 0, stages=["train"])
    assert not perform_here(job()).cached


def test_peak_memory_is_the_process_own_and_not_its_parents():
    ballast = b"x" * 300_000_000
    code = "from ea_dgl.benchmark.cost import peak_memory as p; len(b'x' * 10**8); print(p())"
    peak = int(subprocess.check_output([sys.executable, "-c", code]))
    assert 10**8 < peak < len(ballast)


def test_compiling_is_timed_apart_from_running():
    function = numba.njit(lambda x: x + 1)
    with compile_clock() as first:
        function(1)
    with compile_clock() as second:
        function(1)
    assert first.cpu_seconds > 0
    assert first.seconds > second.seconds == 0


def cell_process_of(parent):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        for child in parent.children():
            if child.status() != psutil.STATUS_ZOMBIE and PROGRAM in child.cmdline():
                return child
        time.sleep(0.01)
    raise AssertionError("no cell started")


def test_a_killed_or_slow_cell_is_an_outcome(job):
    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(run_cell, job())
        cell_process_of(psutil.Process()).kill()
    assert "SIGKILL" in outcome.result().error
    assert run_cell(job(), timeout=0.01).error == "Stopped at the time limit of 0.01 s."


def test_a_cell_ends_when_its_parent_is_gone(job, tmp_path):
    (tmp_path / "part").write_text(CellPart(job=job()).model_dump_json())
    command = [sys.executable, "-m", PROGRAM, tmp_path]
    ended = subprocess.run(command, input=b"", capture_output=True)
    assert (ended.returncode, ended.stderr, (tmp_path / "answer").exists()) == (1, b"", False)
