import errno
import os

import polars as pl
import pytest

import ea_dgl
from ea_dgl import InputError
from ea_dgl.common.digests import digest_folder
from ea_dgl.data_contracts.changes import Changes
from ea_dgl.pipeline.job import STAGE_NAMES, make_job
from ea_dgl.pipeline.record import RunRecord
from ea_dgl.pipeline.release import release
from ea_dgl.pipeline.rerun import rerun_job
from ea_dgl.pipeline.run import Run, run_in_process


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
        return release(run, job.out, max_loss)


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
    assert "Not published: this result loses" in withheld.refusal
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
