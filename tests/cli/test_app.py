import subprocess
import sys

import pytest

from ea_dgl.cli.app import main

HEAVY = "{'torch', 'dgl', 'polars', 'numba', 'prefect'}"


def run(monkeypatch, capsys, *arguments):
    monkeypatch.setattr(sys, "argv", ["ea-dgl", *map(str, arguments)])
    with pytest.raises(SystemExit) as stop:
        main()
    return stop.value.code, capsys.readouterr()


def libraries_loaded_by(*arguments):
    program = (
        "import atexit, sys; from ea_dgl.cli.app import main; "
        f"atexit.register(lambda: print(sorted({HEAVY} & sys.modules.keys()))); main()"
    )
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()


def test_the_demo_finds_the_links_and_a_rerun_loads_no_library(monkeypatch, capsys, tmp_path):
    out = tmp_path / "demo"
    status, printed = run(monkeypatch, capsys, "demo", "--entities", 300, "--out", out)
    assert status == 0
    assert float(printed.out.split("F1 ")[1].split()[0]) > 0.95
    for name in ("matches.csv", "candidates.parquet", "metrics.json", "review.csv", "report.html"):
        assert (out / name).is_file()

    files = {path.stem.replace("_", "-"): path for path in (out / "demo-input").iterdir()}
    graphs = files.pop("left"), files.pop("right")
    options = [f"--{name}={path}" for name, path in files.items()]
    lines = libraries_loaded_by("align", *graphs, *options, "--out", out)
    assert "from the cache: every stage" in lines[-4]
    assert lines[-1] == "[]"


def test_help_loads_no_library():
    assert libraries_loaded_by("--help")[-1] == "[]"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent\x1b.tsv", "b.tsv"], "absent\\x1b.tsv: No such file"),
        (["a.tsv", "b.tsv", "--set", "rounds"], "--set takes KEY=VALUE"),
        ([], "Give two graph files"),
    ],
)
def test_a_fault_is_one_line(monkeypatch, capsys, tmp_path, arguments, message):
    monkeypatch.chdir(tmp_path)
    status, printed = run(monkeypatch, capsys, "align", *arguments)
    assert status == 2
    assert message in printed.err
    assert printed.err.count("\n") == 1
    assert not (tmp_path / "out").exists()
