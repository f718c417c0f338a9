"""Seeds, gold, answers and new rows that span many blocks give the same as when read whole."""

import polars as pl
import pytest

import ea_dgl
from ea_dgl.datasets.synthetic.records import generate_records
from ea_dgl.formats import content
from ea_dgl.formats.streams import scratch
from ea_dgl.formats.tables import grid

PAIR = generate_records(400, seeds=150, random_seed=5)


def written(table, path):
    table.write_csv(path)
    assert path.stat().st_size > 1024
    return path


def aligned(folder):
    said = PAIR.gold.drop_nulls().join(PAIR.seeds, on="left", how="anti").sort("left")
    said = said.with_columns(answer=pl.lit("yes"))[:120]
    links = {"seeds": PAIR.seeds, "gold": PAIR.gold, "answers": said}
    files = {name: written(table, folder / f"{name}.csv") for name, table in links.items()}
    result = ea_dgl.align(PAIR.left, PAIR.right, **files, cache=folder / "cache", progress=False)
    new = result.match(written(PAIR.left[:100], folder / "new.csv"))
    return result.links.rows(), result.metrics["matches"], new.rows()


def resolved(folder):
    links = {"seeds": PAIR.seeds, "gold": PAIR.gold.drop_nulls()}
    files = {name: written(table, folder / f"{name}.csv") for name, table in links.items()}
    sources = {"left": PAIR.left, "right": PAIR.right}
    result = ea_dgl.resolve(sources, **files, cache=folder / "cache", progress=False)
    return result.clusters.rows(), result.metrics["pairs"]


@pytest.mark.parametrize("run", [aligned, resolved])
def test_the_size_of_the_blocks_changes_nothing(run, tmp_path, monkeypatch):
    for name in ("whole", "in blocks"):
        (tmp_path / name).mkdir()
    whole = run(tmp_path / "whole")
    monkeypatch.setattr(scratch, "BLOCK", 1023)
    monkeypatch.setattr(scratch, "working_size", lambda: 2**26)
    monkeypatch.setattr(content, "PREVIEW", 512)
    monkeypatch.setattr(grid, "SAMPLE", 10)
    monkeypatch.setattr(grid, "_TOP", 10)
    assert run(tmp_path / "in blocks") == whole
