"""The command behind the published models' figures."""

import sys
from importlib import import_module
from pathlib import Path

import pytest

from ea_dgl.pipeline.plan import resolve

SCRIPTS = Path(__file__).parents[2] / "benchmarks"
ROWS = """
- {dataset: a, five_folds: true, studies: {heads: [2, 4]}}
- {dataset: a, table: ablations, variant: plain, settings: {hybrid_fusion: false}}
"""


@pytest.fixture
def runs(monkeypatch):
    monkeypatch.syspath_prepend(SCRIPTS)
    return import_module("result_runs")


@pytest.fixture
def command(runs, tmp_path, monkeypatch, capsys):
    """Gives the settings and folds that it ran, and what it printed. Nothing is trained."""
    (tmp_path / "dcea.yaml").write_text(ROWS)
    (tmp_path / "results.md").write_text("A\n<!-- summary -->\nold\n<!-- /summary -->\nZ\n")
    asked = []

    def figures_of(job):
        asked.append(job.fold or job.settings)
        hits = 0.25 if job.settings else 0.7 + 0.01 * (job.fold or 1)
        ranks = dict.fromkeys(["hits@1", "hits@10", "mrr"], hits)
        return {"test_candidates": ranks, "all_candidates": ranks}

    monkeypatch.setenv("EA_DGL_CACHE", str(tmp_path))
    monkeypatch.setattr(runs, "CELLS", tmp_path)
    monkeypatch.setattr(runs, "_figures_of", figures_of)
    monkeypatch.setattr(runs, "_cost_of", lambda job: {"cpu_seconds": 10, "peak_memory": 2e9})
    monkeypatch.setattr(import_module("result_tables"), "DOCS", tmp_path)

    def run(*arguments):
        asked.clear()
        monkeypatch.setattr(sys, "argv", ["results.py", *map(str, arguments)])
        with pytest.raises(SystemExit, match="False"):
            import_module("results").main()
        return list(asked), capsys.readouterr().out

    return run


def test_it_resumes_and_shows_only_what_was_measured(command, tmp_path):
    assert command(tmp_path, "--part", "results")[0] == [{}]
    assert "| dcea | a | not run | 0.710 | not run |" in (tmp_path / "results.md").read_text()
    assert "| dcea | 1 of 5 | not run |" in (tmp_path / "results-tables.md").read_text()
    assert not list(tmp_path.rglob("*.svg"))

    rest = [{"epochs": 0}, 2, 3, 4, 5, {"heads": 2}, {"hybrid_fusion": False}]
    assert command(tmp_path)[0] == rest
    short, long = ((tmp_path / f"{name}.md").read_text() for name in ("results", "results-tables"))
    assert short.startswith("A\n<!-- summary -->\n| Model")
    assert short.endswith("| dcea | a | 0.250 | 0.710 | not run |  |\n<!-- /summary -->\nZ\n")
    assert "| dcea | 5 of 5 | 0.730 ± 0.016 |" in long
    assert "| plain | `--set hybrid_fusion=false` | 0.250 | -0.460 |" in long
    assert "2: 0.250; 4: 0.710" in long
    assert (tmp_path / "images/studies/dcea-heads.svg").exists()


def test_it_names_and_redoes_the_records_of_other_code(command, runs, tmp_path, monkeypatch):
    assert command(tmp_path)[1].endswith("8 current\n")
    monkeypatch.setattr(runs, "_digest", lambda *modules: "edited")
    assert command(tmp_path, "--part", "results", "--redo", "stale")[0] == [{}]
    ran, printed = command(tmp_path)
    assert not ran
    assert "stale   untrained  dcea a --set epochs=0\n" in printed
    assert printed.endswith("1 current, 7 stale\n")


def test_the_docs_show_what_is_on_record(runs):
    tables, rows = import_module("result_tables"), runs.read_rows()
    assert tables.markdown(tables.summary_table(rows)) in (tables.DOCS / "results.md").read_text()


def test_the_embeddings_are_compared_under_equal_settings(runs):
    rows = [row for row in runs.read_rows() if row.table == "embeddings"]
    nine = [resolve(None, row.model, row.settings)["model_settings"] for row in rows[:9]]
    assert len({own.pop("embedding") for own in nine}) == 9
    assert all(own == nine[0] for own in nine)
    assert nine[0]["negatives"] > 0
