"""The scripts behind docs/results.md and docs/models.md."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ea_dgl.benchmark.cell import Outcome
from ea_dgl.benchmark.cost import Cost

SCRIPTS = Path(__file__).parents[2] / "benchmarks"


def script(name):
    spec = importlib.util.spec_from_file_location(name, SCRIPTS / f"{name}.py")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_namesakes_in_two_databases_are_told_apart_by_what_they_link_to(tmp_path):
    # Names alone would get one in four right.
    assert script("relational").namesakes(tmp_path, people=80) > 0.95


def test_the_device_comparison_needs_neither_polars_nor_prefect(small_files, tmp_path, monkeypatch):
    prepare = script("prepare_pair")
    monkeypatch.setattr(prepare, "model_names", lambda: ["agea"])
    prepare.prepare(tmp_path, small_files)
    for library in ("polars", "prefect"):
        (tmp_path / f"{library}.py").write_text("raise ImportError")
    path = os.pathsep.join(map(str, [tmp_path, SCRIPTS.parent]))
    arguments = [tmp_path, "--device=cpu", "--model=agea", "--epochs=1"]
    printed = subprocess.check_output(
        [sys.executable, SCRIPTS / "devices.py", *arguments],
        env=os.environ | {"PYTHONPATH": path},
        text=True,
    )
    name, *_, first, second, agree = printed.splitlines()[-1].strip("| ").split(" | ")
    assert (name, first, agree) == ("agea", second, "yes")
    assert float(first) > 0.7


def test_noisy_edges_are_those_without_a_counterpart():
    left = np.array([[0, 5, 1], [1, 5, 2], [2, 5, 3]])
    right = np.array([[11, 6, 10], [10, 6, 12]])
    links = np.array([[0, 10], [1, 11], [2, 12]])
    assert script("noisy_edges").noisy(left, right, links).tolist() == [False, True, True]


def test_results_resume_and_rewrite_only_the_tables(tmp_path, monkeypatch):
    results, asked = script("results"), []
    assert results.read_cells()
    (tmp_path / "dcea.yaml").write_text(
        "[{dataset: a}, {dataset: a, table: ablations, variant: plain, settings: {epochs: 0}}]"
    )
    page = tmp_path / "page.md"
    page.write_text("A\n" + "".join(f"<!-- {t} -->\nold\n<!-- /{t} -->\n" for t in results.TABLES))

    def run_cell(job):
        asked.append(job.settings)
        ranks = dict.fromkeys(["hits@1", "hits@10", "mrr"], 0.25 if job.settings else 0.75)
        cost = Cost(seconds=50, cpu_seconds=10, peak_memory=2e9, threads=1)
        return Outcome(metrics={"test_candidates": ranks, "all_candidates": ranks}, cost=cost)

    for name, value in {"CELLS": tmp_path, "PAGE": page, "run_cell": run_cell}.items():
        monkeypatch.setattr(results, name, value)
    for options in (["--table", "results"], []):
        monkeypatch.setattr(sys, "argv", ["results.py", str(tmp_path), *options])
        with pytest.raises(SystemExit, match="False"):
            results.main()
    text = page.read_text()
    assert asked == [{}, {"epochs": 0}]
    assert text.startswith("A\n<!-- results -->\n| Model")
    assert "old" not in text
    assert "| dcea | a | default | 0.750 |  | 0.750 | 0.750 | 0.750 | 10 |  | 2.0 |" in text
    assert "| dcea | a | plain | `epochs=0` | 0.250 | -0.500 |" in text
