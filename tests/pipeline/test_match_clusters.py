import shutil

import polars as pl
import pytest
from typer.testing import CliRunner

import ea_dgl
from ea_dgl.cli.app import app
from ea_dgl.datasets.synthetic.records import generate_records

PAIR = generate_records(250, overlap=0.7, noise=0.3, random_seed=3)
NEW = PAIR.left.head(40)
RIGHT = PAIR.right.rename(lambda name: name if name == "id" else f"their {name}")


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clusters")
    sources = {"ours": PAIR.left[len(NEW) :], "theirs": RIGHT}
    ea_dgl.resolve(sources, cache=folder / "cache", out=folder / "out", progress=False)
    shutil.rmtree(folder / "cache")
    return folder / "out"


def test_each_new_row_gets_its_partners_cluster_or_none(out, tmp_path):
    result = ea_dgl.load(out)
    found = result.match(NEW)
    assert sorted(found["id"]) == sorted(NEW["id"])
    partners = result.clusters.filter(source="theirs").select(right="id", true="cluster")
    truth = PAIR.gold.join(partners, on="right", how="left")
    judged = found.join(truth, left_on="id", right_on="left")
    assert 5 < judged["true"].null_count() < 20
    assert judged["cluster"].eq_missing(judged["true"]).mean() >= 0.9
    assert judged["score"].mean() > 0.85
    members = found.drop_nulls("cluster").select("cluster", "source", id="member")
    assert len(members.join(result.clusters, on=members.columns)) == len(members)

    NEW.write_csv(tmp_path / "new.csv")
    words = ["match", str(out), str(tmp_path / "new.csv"), "--out", str(tmp_path)]
    assert f"for {len(members)} of 40 new" in CliRunner().invoke(app, words).output
    assert pl.read_parquet(tmp_path / "matches.parquet").equals(found)


def test_rows_may_be_written_like_any_source_and_share_a_cluster(out):
    result, row = ea_dgl.load(out), RIGHT.head(1)
    own = result.clusters.filter(source="theirs", id=row["id"][0])["cluster"][0]
    twice = pl.concat([row, row]).with_columns(id=pl.Series(["one", "two"]))
    assert result.match(twice)["cluster"].to_list() == [own, own]


def test_where_every_entity_is_alone_a_copy_still_finds_its_original():
    old = PAIR.left[len(NEW) :]
    result = ea_dgl.resolve(old, duplicates=False, progress=False)
    copies = result.match(old.head(30))
    assert copies["member"].eq_missing(copies["id"]).mean() > 0.9
    assert result.match(NEW)["cluster"].null_count() > 0.9 * len(NEW)
