"""The scripts behind docs/results.md and docs/models.md."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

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
