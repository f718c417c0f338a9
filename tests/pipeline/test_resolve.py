"""A `resolve` job as a whole. Most runs take their clusters from seeds, so that they are quick."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from typer.testing import CliRunner

import ea_dgl
from ea_dgl import InputError
from ea_dgl.cache.prune import prune
from ea_dgl.cli.app import app
from ea_dgl.pipeline.gate import objections
from ea_dgl.pipeline.history import entries
from ea_dgl.pipeline.rerun import rerun_job
from ea_dgl.pipeline.resolve_job import ResolveJob, job_in
from ea_dgl.pipeline.restore import restore
from ea_dgl.pipeline.run import run_in_process

PAIRS = "answer,left_source,left,right_source,right"


class Project:
    """One source, whose ids are letters, and an output folder."""

    def __init__(self, folder):
        self.source, self.seeds, self.out = (folder / n for n in ("crm.csv", "known.csv", "out"))
        self.options = {"seeds": self.seeds, "duplicates": False, "out": self.out}

    def write(self, clusters):
        members = [(id_, n) for n, ids in enumerate(clusters.split()) for id_ in ids]
        rows = (f"{id_},Person {id_ * 3},{ord(id_)} High Street\n" for id_, _ in sorted(members))
        self.source.write_text("id,name,street\n" + "".join(rows))
        self.seeds.write_text("id,cluster\n" + "".join(f"{id_},{n}\n" for id_, n in members))

    def run(self, clusters=None, **more):
        if clusters:
            self.write(clusters)
        return ea_dgl.resolve(self.source, **(self.options | more), progress=False)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def ids(result):
    """Each cluster's members, by its id."""
    members = result.clusters.group_by("cluster").agg(pl.col("id").sort().str.join())
    return dict(members.rows())


def test_no_id_is_issued_twice_whatever_is_withheld_restored_or_deleted(project, tmp_path):
    out = project.out
    assert ids(project.run("ab cd e f", keep_results=1)) == {1: "ab", 2: "cd", 3: "e", 4: "f"}
    second = project.run("ab cde f g")
    assert ids(second) == {1: "ab", 2: "cde", 4: "f", 5: "g"}
    assert second.changes.rows() == [("merged", 3, 2, 1), ("added", None, 5, 1)]
    assert (out / "retired_ids.csv").read_text() == "cluster,successor\n3,2\n"
    # Had no seed asked for that merge, the gate would object.
    first = ea_dgl.load(second.record.earlier_result).record
    assert not objections(first, second.record, 0.1, strict=True)
    unasked = second.record.model_copy(deep=True)
    unasked.summaries["known"] = first.summaries["known"]
    assert "merges away 1 of the last one's 4" in objections(first, unasked, 0.1, strict=True)[0]

    restore(out)
    assert ids(ea_dgl.load(out)) == {1: "ab", 2: "cd", 3: "e", 4: "f"}
    for _ in range(2):
        with pytest.raises(InputError, match=r"crm.csv \(crm\) shrank from 6 to 3 entities"):
            project.run("ab h")
    (withheld,) = (entry for entry in entries(out) if entry.name.endswith("withheld"))
    assert ids(ea_dgl.load(withheld)) == {1: "ab", 6: "h"}

    shutil.rmtree(out / "history")
    shutil.rmtree(tmp_path / "cache")
    assert ids(project.run("ab cd e f i")) == {1: "ab", 2: "cd", 3: "e", 4: "f", 7: "i"}

    shutil.rmtree(out / ".ea-dgl")
    shutil.rmtree(tmp_path / "cache")
    expected = {1: "ab", 2: "cd", 3: "e", 4: "f", 7: "i", 8: "j"}
    assert ids(project.run("ab cd e f i j")) == expected
    assert ids(project.run(previous=out, out=None, cache=tmp_path / "another")) == expected
    (out / "run.json").write_text("{")
    with pytest.raises(InputError, match="the cluster ids cannot be kept"):
        project.run()


def test_runs_at_the_same_time_issue_different_ids(project, tmp_path):
    project.run("ab c")
    others = []
    for letter in "xy":
        (tmp_path / letter).mkdir()
        others.append(Project(tmp_path / letter))
        others[-1].write(f"ab c {letter}")
    with ThreadPoolExecutor() as pool:
        results = pool.map(lambda other: ids(other.run(out=project.out)), others)
    assert len({max(found) for found in results}) == 2


def test_answers_last_until_they_are_withdrawn(project):
    review, saved = project.out / "review.csv", project.out / "saved_cluster_answers.csv"
    project.run("ab cd e f")
    review.write_text(f"{PAIRS}\nno,crm,b,crm,a\nYES,crm,f,crm,e\n")
    answered = project.run()
    assert ids(answered) == {1: "a", 5: "b", 2: "cd", 3: "ef"}
    assert (answered.record.changes.vanished, answered.record.changes.lost) == (1, 0)

    without_f = project.run("ab cd e", max_loss=1)
    assert ids(without_f)[1] == "a"
    assert "saved answers whose ids are gone" in " ".join(without_f.notices)
    assert ids(project.run("ab cd e f"))[3] == "ef"

    review.write_text(review.read_text().replace("yes,", ","))
    assert ids(project.run())[3] == "e"
    saved.unlink()
    assert ids(project.run())[1] == "ab"


def test_a_rerun_reads_the_inputs_as_they_were_and_pruning_spares_them(project, tmp_path):
    first = project.run("ab cd e")
    project.write("x")
    prune(tmp_path / "cache", 0)
    again = run_in_process(rerun_job(project.out, "report", {"prefer": "crm"}))
    assert [name for name, stage in again.stages.items() if not stage.cached] == ["report"]
    assert again.files["clusters.parquet"] == first.record.files["clusters.parquet"]
    with pytest.raises(InputError, match="`ea-dgl resolve`, which has no threshold"):
        rerun_job(project.out, "report", {"threshold": 0.9})
    with pytest.raises(InputError, match="Unknown stage 'train'"):
        rerun_job(project.out, "train", {})


@pytest.fixture
def three_sources(tmp_path):
    """Made-up people, each in two or three of the tables, and the gold."""
    words = pl.int_range(180, eager=True).hash().cast(pl.String).str.slice(0, 9).to_list()
    people = pl.DataFrame({"name": words[:60], "phone": words[60:120], "street": words[120:]})
    tables = {
        name: people.with_row_index("cluster")
        .filter(pl.col("cluster") % 4 != gap)
        .with_columns(source=pl.lit(name), id=pl.format("{}{}", pl.lit(name), "cluster"))
        for gap, name in enumerate("abc")
    }
    for name, table in tables.items():
        table.select("id", *people.columns).write_csv(tmp_path / f"{name}.csv")
    gold = pl.concat(tables.values()).select("source", "id", "cluster")
    gold.write_csv(tmp_path / "truth.tsv", separator="\t", include_header=False)
    return gold


def test_the_command_and_python_agree_and_share_the_cache(three_sources, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = ["--gold", "truth.tsv", "--set", "rounds=2", "--read", "a.id=id"]
    done = CliRunner().invoke(app, ["resolve", "a.csv", "b.csv", "c.csv", *options])
    assert "135 entities of 3 sources are in 60 clusters" in done.output, done.exception
    assert json.loads((tmp_path / "out/metrics.json").read_text())["clusters"]["f1"] == 1

    # Neither the order of the sources nor the gold reaches the matching.
    more = {"settings": {"rounds": 2}, "read": {"a": {"id": "id"}}, "progress": False}
    result = ea_dgl.resolve(["c.csv", "a.csv", "b.csv"], gold=three_sources.head(50), **more)
    redone = [name for name, stage in result.record.stages.items() if not stage.cached]
    assert redone == ["split", "evaluate", "report"]
    assert result.clusters.equals(ea_dgl.load("out").clusters)
    assert (result.metrics["entities"], len(result.records)) == (50, 60)

    arguments = ["resolve", "b.csv", "c.csv", "a.csv", *options]
    code = f"import sys; from ea_dgl.cli.app import app; app({arguments}, standalone_mode=False)"
    code += "; print({'polars', 'torch', 'numba', 'prefect'} & set(sys.modules))"
    said = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "from the cache: every stage" in said
    assert said.endswith("set()\n")
    assert not entries(tmp_path / "out")

    with pytest.raises(InputError, match="holds the results of `ea-dgl resolve`"):
        ea_dgl.align("a.csv", "b.csv", out="out", settings={"rounds": 2}, max_loss=0.1)
    ea_dgl.align("a.csv", "b.csv", out="out", settings={"rounds": 2})
    assert not (tmp_path / "out/clusters.csv").exists()
    assert ea_dgl.resolve(["a.csv", "b.csv", "c.csv"], out="out", **more).clusters.equals(
        result.clusters
    )


def test_sources_are_named_after_their_files_or_by_the_user(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("parts", "year=2020"):
        (tmp_path / folder).mkdir()
    given = ["crm.v2.csv.gz", "leads_*.csv", "parts/*.csv", "x=a.csv", "x=b.csv", "year=2020"]
    job = ResolveJob.from_options({"sources": [*given, "postgresql://u:secret@localhost/shop"]})
    assert list(job.sources) == ["crm.v2", "leads", "parts", "shop", "x", "year=2020"]
    assert job.sources["x"] == [tmp_path / "a.csv", tmp_path / "b.csv"]
    assert "secret" not in job.model_dump_json()


def test_columns_are_not_taken_for_sources():
    with pytest.raises(InputError, match="Put columns in a data frame"):
        ea_dgl.resolve({"id": [1, 2], "name": ["Ann", "Bo"]})


def test_options_add_to_those_of_a_run_file(tmp_path):
    path = tmp_path / "job.yaml"
    path.write_text(
        "sources: {crm: a.csv, shop: [b.csv, c.csv]}\nattributes: {crm: values.tsv}\n"
        "duplicates: no\nread: {crm: {id: key}}\nprefer: shop, crm\n"
    )
    assert job_in(path).inputs()["crm_attributes"] == tmp_path / "values.tsv"
    options = {"duplicates": {"shop": True}, "read": {"crm": {"ignore": "x"}}}
    job = ResolveJob.from_options(options, path)
    assert job.stated_duplicates() == {"crm": False, "shop": True}
    assert (job.read["crm"].id, job.read["crm"].ignore) == (("key",), ("x",))
    assert job.prefer == ("shop", "crm")
    with pytest.raises(InputError, match="a run file for `ea-dgl resolve`"):
        ea_dgl.align(config=path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Give one or more sources"),
        ("x/a.csv y/a.csv", "Two sources would be called 'a'.*one=x/a.csv other=y/a.csv"),
        ("one=a.csv other=./a.csv", "'one' and 'other' are the same data"),
        ("gold.csv", "cannot be called 'gold'"),
        ("crm.csv --prefer crn", "Unknown source 'crn'. Did you mean 'crm'"),
        ("crm.csv --duplicates shop=no", "Unknown source 'shop'"),
        ("crm.csv --duplicates crm", "--duplicates takes yes, no"),
        ("crm.csv --attributes values.tsv", "Unknown source 'values'"),
        ("crm.csv --read seeds.header=no", "Unknown input 'seeds'"),
        ("crm.csv --set many_to_one=true", "Use --duplicates"),
        ("crm.csv --rerun train", "Bad option rerun='train'"),
        ("crm.csv --previous nowhere", "no run.json"),
    ],
)
def test_a_bad_option_is_named(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        CliRunner().invoke(app, ["resolve", *arguments.split()], catch_exceptions=False)
