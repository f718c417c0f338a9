import errno
import os
import shutil

import polars as pl
import pytest
from typer.testing import CliRunner

import ea_dgl
from ea_dgl import InputError
from ea_dgl.cli.app import app
from ea_dgl.common.digests import digest_folder
from ea_dgl.data_contracts.changes import Changes
from ea_dgl.pipeline.job import STAGE_NAMES, make_job
from ea_dgl.pipeline.record import RunRecord
from ea_dgl.pipeline.rerun import rerun_job
from ea_dgl.pipeline.restore import restore
from ea_dgl.pipeline.run import Run, run_in_process

pytestmark = pytest.mark.usefixtures("shared_cache")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def job(small_files, out):
    return make_job(small_files | {"gold": None, "out": out, "settings": {"rounds": 2}})


def night(job, max_loss=0.1, **changes):
    with Run(job.model_copy(update=changes)) as run:
        for stage in STAGE_NAMES:
            run.perform(stage)
        return run.release(job.out, max_loss)


def links(frame):
    return set(frame.select("left", "right").rows())


def matches(folder):
    return links(ea_dgl.load(folder).matches)


def published(out):
    return {path.name: path.read_bytes() for path in out.iterdir() if path.is_file()}


def halfway(out):
    return ea_dgl.load(out).matches["score"].median()


def test_unchanged_inputs_touch_nothing(job, out):
    first = night(job)
    (out / "matches.csv").write_text("edited")
    before = digest_folder(out)
    second = night(job)
    assert (first.unchanged, second.unchanged) == (False, True)
    assert digest_folder(out) == before


def test_what_appeared_and_vanished_is_listed_and_every_result_kept(job, out):
    first = night(job)
    wide = matches(out)
    second = night(job, max_loss=1, threshold=halfway(out))
    narrow = matches(out)
    assert narrow < wide
    assert links(Changes.read(out).filter(change="vanished")) == wide - narrow
    third = night(job)
    assert links(pl.read_csv(out / "changes.csv").filter(change="appeared")) == wide - narrow
    counts = RunRecord.read(out).changes
    assert (counts.appeared, counts.vanished) == (len(wide - narrow), 0)
    assert counts.earlier == second.kept_in.name
    assert sorted((out / "history").iterdir()) == [first.kept_in, second.kept_in, third.kept_in]
    assert [matches(one.kept_in) for one in (first, second, third)] == [wide, narrow, wide]
    assert night(job).unchanged


def test_a_truncated_input_is_withheld_until_it_is_accepted(job, out):
    night(job)
    before = published(out)
    for path in (job.left, job.left_attributes):
        rows = path.read_text().splitlines(keepends=True)
        seeds = {row.split("\t")[0] for row in job.seeds.read_text().splitlines()}
        path.write_text("".join(row for row in rows if row.split("\t")[0] in seeds))
    withheld = night(job)
    assert "this result loses" in withheld.refusal
    assert published(out) == before
    assert len(matches(withheld.kept_in)) < len(matches(out))
    assert night(job).kept_in == withheld.kept_in
    assert night(job, max_loss=1).refusal is None
    assert matches(out) == matches(withheld.kept_in)


def test_links_that_became_seeds_are_not_lost(job, out):
    night(job)
    surest = ea_dgl.load(out).matches.head(100).select("left", "right")
    with job.seeds.open("a") as seeds:
        seeds.write(surest.write_csv(separator="\t", include_header=False))
    assert night(job, max_loss=0.25).refusal is None
    assert not links(surest) & (matches(out) | links(Changes.read(out)))


def test_a_result_that_align_published_is_kept_and_guarded(job, out):
    run_in_process(job)
    wide, threshold = matches(out), halfway(out)
    assert night(job, threshold=threshold).refusal
    night(job, max_loss=1, threshold=threshold)
    assert matches(min((out / "history").iterdir())) == wide


def test_a_deleted_file_comes_back_and_does_not_switch_the_guard_off(job, out):
    night(job)
    wide, threshold = matches(out), halfway(out)
    (out / "matches.parquet").unlink()
    assert night(job, threshold=threshold).refusal
    assert not night(job).unchanged
    assert matches(out) == wide
    (out / "run.json").write_text("{")
    with pytest.raises(InputError, match=r"run\.json"):
        night(job, threshold=threshold)


def test_a_rerun_never_writes_into_the_history(job, out):
    assert rerun_job(night(job).kept_in, "align", {}).out == out


def test_a_disk_that_fills_at_any_file_leaves_the_last_result(job, out, monkeypatch):
    night(job)
    before, threshold, room = published(out), halfway(out), 0
    left = iter(())

    def fsync(_):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    while published(out) == before:
        left, room = iter(range(room)), room + 1
        try:
            night(job, max_loss=1, threshold=threshold)
        except OSError:
            assert published(out) == before
    assert room > len(before)
    for folder in (out, *(out / "history").iterdir()):
        assert RunRecord.read(folder).files.items() <= digest_folder(folder).items()


def cut(path, share):
    rows = path.read_text().splitlines(keepends=True)
    kept = rows[: int(share * len(rows))]
    path.write_text("".join(kept))


def history(out):
    return sorted((out / "history").glob("*"))


def changed(job, **changes):
    return job.model_copy(update=changes)


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).output


@pytest.mark.parametrize(
    ("option", "artifact", "key", "noun"),
    [
        ("right", "right", "triples", "triples"),
        ("left_attributes", "left", "attribute_values", "attribute values"),
        ("seeds", "training", "links", "seeds"),
        ("gold", "test", "links", "gold links"),
    ],
)
def test_an_input_that_shrinks_is_named_with_both_counts(
    job, out, small_files, option, artifact, key, noun
):
    job = changed(job, gold=small_files["gold"])
    first = night(job).record
    cut(small_files[option], 0.5)
    second = night(job)
    before, now = (record.summaries[artifact][key] for record in (first, second.record))
    assert f"{option}.tsv ({option}) shrank from {before:,} to {now:,} {noun}" in second.refusal
    assert RunRecord.read(out) == first


def test_a_small_cut_passes(job):
    night(job)
    cut(job.right, 0.95)
    assert night(job).refusal is None


@pytest.mark.parametrize("is_scheduled", [True, False])
def test_every_way_of_publishing_passes_the_gate(job, out, is_scheduled):
    night(job) if is_scheduled else run_in_process(job)
    before, whole = published(out), job.right.read_text()
    cut(job.right, 0.5)
    with pytest.raises(InputError, match=r"right\.tsv \(right\) shrank"):
        run_in_process(job)
    withheld = history(out)[-1]
    # The rerun now reads the cache's copy of the cut file.
    job.right.write_text(whole)
    for stage, changes in (("report", {}), ("align", {"threshold": 0.6})):
        with pytest.raises(InputError, match="shrank"):
            run_in_process(rerun_job(withheld, stage, changes))
    with pytest.raises(InputError, match="shrank"):
        restore(withheld)
    assert published(out) == before
    command("rerun", "report", withheld, "--max-loss", 1)
    assert matches(out) == matches(withheld)
    assert rerun_job(out, "report", {}).max_loss is None


def test_a_schedule_s_limit_binds_other_runs_even_after_it_accepted_a_loss(job, out):
    night(job)
    night(job, max_loss=1, threshold=0.6)
    with pytest.raises(InputError, match="this result loses"):
        run_in_process(changed(job, threshold=halfway(out)))


def test_a_loss_that_the_user_asks_for_passes_and_can_be_undone(job, out, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_in_process(job)
    before = published(out)
    (out / "matches.csv").write_text("edited")
    said = command("rerun", "align", "--threshold", halfway(out)).splitlines()
    assert said[-3].startswith("All links: out/all_links.csv ")
    (entry,) = history(out)
    assert said[-1].endswith(f"To go back: ea-dgl restore out/history/{entry.name}")
    narrow = matches(out)
    command("restore", entry)
    del before["run.json"]
    assert before.items() <= published(out).items()
    command("restore")
    assert matches(out) == narrow

    other = shutil.copy(job.right, tmp_path / "other.tsv")
    cut(other, 0.5)
    assert run_in_process(changed(job, right=other)).changes


def test_the_same_result_again_makes_no_history(job, out):
    run_in_process(job)
    assert run_in_process(job).changes is None
    assert history(out) == []
    with pytest.raises(InputError, match="no earlier result"):
        restore(out)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"threshold": 90}, "impossible.* For 90%, write 0.9"),
        ({"threshold": -0.1}, "impossible"),
        ({"threshold": 9000, "decoder": "greedy"}, "No link reaches the threshold 9000"),
    ],
)
def test_an_impossible_threshold_is_refused(job, out, changes, message):
    run_in_process(job)
    before = digest_folder(out)
    with pytest.raises(InputError, match=message):
        run_in_process(rerun_job(out, "align", changes))
    assert digest_folder(out) == before


def test_the_history_keeps_its_limit_and_the_users_files(job, out):
    def run(threshold, **changes):
        return run_in_process(changed(job, threshold=threshold, **changes))

    run(0.5, keep_results=2)
    run(0.51)
    (oldest,) = history(out)
    (oldest / "notes.txt").write_text("mine")
    for threshold in (0.52, 0.53, 0.54):
        run(threshold)
    assert [path.name for path in oldest.iterdir()] == ["notes.txt"]
    assert [RunRecord.read(entry).job.threshold for entry in history(out)[1:]] == [0.52, 0.53]


def test_withheld_results_push_out_no_good_one(job, out):
    good, threshold = night(job, keep_results=1).kept_in, halfway(out)
    night(job, threshold=threshold)
    last = night(job, threshold=(1 + threshold) / 2)
    assert history(out) == [good, last.kept_in]


def test_any_kept_result_is_explained_and_merged_without_the_cache(job, out, tmp_path):
    run_in_process(job)
    left, right = ea_dgl.load(out).matches.row(-1)[:2]
    links = ea_dgl.load(out).links
    run_in_process(changed(job, threshold=halfway(out)))
    shutil.rmtree(job.cache_root)
    entry = shutil.copytree(history(out)[0], tmp_path / "entry")
    moved = out.rename(tmp_path / "moved")
    assert "Linked, with a score" in command("explain", entry, left, right)
    assert "under the threshold" in " ".join(command("explain", moved, left, right).split())
    assert command("merge", entry).startswith(f"{len(links)} links")
    assert len(list((moved / ".ea-dgl" / "artifacts").iterdir())) == 6
