import json
import math
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest

from ea_dgl.benchmark.cell import Outcome
from ea_dgl.benchmark.cost import Cost
from ea_dgl.benchmark.display import boards
from ea_dgl.benchmark.grid import Cell
from ea_dgl.benchmark.plots import draw_studies
from ea_dgl.benchmark.run import conclude
from ea_dgl.benchmark.sweep import Sweep
from ea_dgl.common.errors import InputError
from ea_dgl.data_contracts.benchmarks import Cells, Leaderboard
from ea_dgl.pipeline.job import Job


def ended(hits, seconds=1, memory=10**9, dataset="zh", model="a", random_seed=0, **varied):
    cell = Cell(dataset, varied, random_seed, Job(left=Path("x"), model=model))
    if hits is None:
        return cell, Outcome(error="it broke")
    ranks = dict.fromkeys(["hits@1", "hits@5", "hits@10", "mrr"], hits)
    metrics = {
        "all_candidates": ranks,
        "test_candidates": dict.fromkeys(ranks, 1 - hits),
        "matches": dict.fromkeys(["precision", "recall", "f1"], 0.5),
    }
    cost = Cost(seconds=seconds, cpu_seconds=2 * seconds, peak_memory=memory, threads=2)
    return cell, Outcome(metrics=metrics, cost=cost)


def results_of(*cells, **options):
    sweep = Sweep(datasets=["x"], **options)
    return conclude(sweep, *zip(*cells, strict=True), lambda *_: None)


def test_the_leaderboard_by_hand():
    cells = [
        ended(None, model="broken"),
        ended(0.2, seconds=1, memory=3 * 10**9),
        ended(0.4, seconds=3, random_seed=1),
        ended(None, random_seed=2),
        ended(0.9, dataset="fr"),
        ended(0.6, model="b"),
    ]
    results = results_of(*cells)
    board = results.leaderboard
    assert board.select("dataset", "model", "runs", "failed").rows() == [
        ("zh", "b", 1, 0),
        ("zh", "a", 2, 1),
        ("zh", "broken", 0, 1),
        ("fr", "a", 1, 0),
    ]
    figures = board.select("all_hits_1", "all_hits_1_std", "seconds", "cpu_seconds", "peak_memory")
    assert figures.row(1) == pytest.approx((0.3, math.sqrt(0.02), 2, 4, 3e9))
    assert figures.row(0)[1] is None
    shown = next(boards(results)).rows
    assert shown[1][:3] + shown[1][-2:] == ["a", "2 of 3", "0.300 ± 0.141", "2.0 ± 1.4", "3.0 GB"]
    assert shown[2] == ["broken", "0 of 1", *[""] * 7]
    assert results_of(*cells, metric="test_hits_1").leaderboard["model"][0] == "a"


def tips(plot):
    return [element.text for element in ElementTree.fromstring(plot.svg).findall(".//{*}title")]


def test_a_study_plots_the_means_along_each_setting():
    rows = [(0.2, 1, "x"), (0.4, 1, "x"), (0.5, 2, "x"), (0.7, 1, "y"), (None, 2, "y")]
    cells = [
        ended(hits, layers=layers, decoder=decoder, top_k=10) for hits, layers, decoder in rows
    ]
    layers, decoder = draw_studies(results_of(*cells))
    assert (layers.file_name, decoder.file_name) == ("study-zh-layers.svg", "study-zh-decoder.svg")
    assert "a decoder=x top_k=10: 0.3 at 1" in tips(layers)
    assert "a layers=1 top_k=10, y: 0.7" in tips(decoder)


def test_the_output_folder_is_replaced_whole_and_others_files_stay(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    results = results_of(ended(0.2, layers=1), ended(0.4, layers=2), out=tmp_path)
    assert "(study-zh-layers.svg)" in (tmp_path / "leaderboard.md").read_text()
    assert Leaderboard.read(tmp_path).equals(results.leaderboard)
    assert Cells.read(tmp_path).equals(results.cells)
    record = json.loads((tmp_path / "benchmark.json").read_bytes())
    assert record["cells"][1]["cell"]["varied"] == {"layers": 2}

    results_of(ended(0.5), out=tmp_path)
    with pytest.raises(InputError, match=r"Every cell failed.*it broke"):
        results_of(ended(None), out=tmp_path)
    assert pl.read_csv(tmp_path / "leaderboard.csv")["all_hits_1"].to_list() == [0.5]
    assert {path.stem for path in tmp_path.glob("[!.]*")} == {
        "benchmark",
        "cells",
        "leaderboard",
        "notes",
    }


def test_names_stay_text(tmp_path):
    name = "=cmd()|`<script>\n# x"
    results_of(ended(0.2, dataset=name, k=name), ended(0.3, dataset=name, k="/"), out=tmp_path)
    assert Leaderboard.read(tmp_path)["dataset"][0] == name
    assert pl.read_csv(tmp_path / "cells.csv")["dataset"][0] == f"'{name}"
    lines = (tmp_path / "leaderboard.md").read_text().splitlines()
    assert not any("<script>" in part for line in lines for part in line.split("`")[::2])
    assert len({line.count("|") for line in lines if line.startswith("|")}) == 1
    assert "<script>" not in next(tmp_path.glob("*.svg")).read_text()
