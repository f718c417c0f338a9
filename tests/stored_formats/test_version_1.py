"""What release 0.2.0 stored still opens. Never make the archive again: add one for a new version.

It holds `generate_pair(40, seed_share=0.4)` in input/, and what `align`, `merge` and
`benchmark --model paris,pairgraph` made of that. @ROOT@ stands for the folder that they ran in.
"""

import json
import shutil
import tarfile
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

import ea_dgl
from ea_dgl.cache.inventory import take_inventory
from ea_dgl.cli.app import app
from ea_dgl.data_contracts import benchmarks, merged
from ea_dgl.results.publish.listing import listed_files

MERGED = (merged.MergedLinks, merged.MergedEntities, merged.MergedTriples, merged.MergedAttributes)


@pytest.fixture(autouse=True)
def _stored(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("version-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    for record in ("out/run.json", "benchmark/benchmark.json", *tmp_path.rglob("*.output")):
        Path(record).write_text(Path(record).read_text().replace("@ROOT@", str(tmp_path)))


def command(*words):
    result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert result.exit_code == 0
    return result.output


def test_the_output_folder_loads_with_its_graph():
    result = ea_dgl.load("out")
    assert result.record.versions["ea-dgl"] == "0.2.0"
    assert len(result.matches) == 22
    assert result.matches.row(0)[:2] == ("L18", "R17")
    assert result.candidates["left"].n_unique() == 26
    assert result.metrics["matches"]["f1"] == 1
    assert len(result.entities("left")) == result.graph.num_nodes("right") == 40
    assert set(result.relations("left")["id"]) >= set(
        pl.read_parquet("out/relations.parquet")[:, 0]
    )


def test_a_link_is_explained():
    printed = command("explain", "out", "Memusvir Mills")
    assert "L18" in printed
    assert "R17" in printed


def test_a_merge_gives_the_stored_tables_and_replaces_them():
    stored = [contract.read(Path("merged")) for contract in MERGED]
    names = set(Path("merged").iterdir())
    assert "36 links (seed 14, answer 0, match 22)" in command("merge", "out", "--out", "merged")
    for contract, table in zip(MERGED, stored, strict=True):
        assert contract.read(Path("merged")).equals(table)
    # A file that it did not know for its own would be kept under another name.
    added = {path.stem for path in set(Path("merged").iterdir()) - names}
    assert added == {"records", "other_values"}


def test_the_cache_knows_what_the_output_folder_needs(tmp_path):
    record = ea_dgl.load("out").record
    names = [name for stage in record.stages.values() for name in stage.artifacts]
    needed = {record.artifact(name).folder for name in names}
    entries = take_inventory(tmp_path / "cache").entries
    assert needed <= {entry.folder for entry in entries if entry.status == "published"}


def test_the_benchmark_tables_open():
    folder = Path("benchmark")
    for contract in (benchmarks.Cells, benchmarks.Leaderboard):
        table = contract.read(folder)
        assert dict(table["model", "f1"].rows()) == pytest.approx(
            {"paris": 0.978, "pairgraph": 1}, abs=0.001
        )
    assert len(benchmarks.Analyses.read(folder)) == 2
    assert benchmarks.Overlap.read(folder)["both"].to_list() == [1]
    listed = listed_files(folder / "benchmark.json")
    assert set(listed) == {path.name for path in folder.glob("[!.]*")}


@pytest.mark.slow
def test_a_run_is_redone_from_the_copies_of_its_inputs():
    shutil.rmtree("input")
    command("rerun", "align", "out")
    result = ea_dgl.load("out")
    assert not result.record.stages["align"].cached
    assert result.metrics["matches"]["f1"] > 0.9


@pytest.mark.slow
def test_a_replaced_result_is_kept_and_restored_without_the_cache():
    stored = ea_dgl.load("out").links
    command("rerun", "align", "out", "--threshold", "0.99")
    shutil.rmtree("cache")
    command("restore", "out")
    assert ea_dgl.load("out").links.equals(stored)


@pytest.mark.slow
def test_its_history_is_trimmed_only_by_the_users_limit():
    stored = shutil.copytree("out", "stored")
    old = [shutil.copytree(stored, f"out/history/2020-01-{day}T020000.0Z") for day in range(10, 22)]
    command("rerun", "align", "out", "--max-loss", "1")
    assert all(Path(entry, "run.json").exists() for entry in old)
    command("rerun", "align", "out", "--keep-results", "1")
    assert len(list(Path("out/history").iterdir())) == 1


@pytest.mark.slow
def test_the_answers_in_its_review_file_bind_the_next_run():
    record = json.loads(Path("out/run.json").read_text())
    record["job"]["answers"] = "/gone/answers.csv"
    Path("out/run.json").write_text(json.dumps(record))
    with Path("out/review.csv").open("a") as file:
        file.write("no,L18,R17,,,,answered\n")
    files = {path.stem: path for path in Path("input").iterdir()}
    result = ea_dgl.align(**files, out="out", cache="cache")
    assert result.explain("L18", "R17").outcome == "rejected"


def test_its_links_have_no_probability():
    stored = pl.read_parquet("out/matches.parquet")
    matches = ea_dgl.load("out").matches
    assert matches.drop("probability").equals(stored)
    assert matches["probability"].is_null().all()
