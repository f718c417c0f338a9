import errno
import hashlib
import multiprocessing
import os
import shutil
import signal
import sys
from itertools import count
from pathlib import Path

import pytest

from ea_dgl import InputError
from ea_dgl.results.publish.folder import OutputFolder

OLD = {"matches.csv": b"old links", "metrics.json": b"old metrics", "run.json": b"old record"}
NEW = {"matches.csv": b"new links", "report.html": b"new report", "run.json": b"new record"}
NEXT = {"matches.csv": b"next links", "run.json": b"next record"}
RUNS = {run["run.json"]: run for run in (OLD, NEW, NEXT)}
NAMES = {*OLD, *NEW}
FORK = multiprocessing.get_context("fork")


def shown(out, names=NAMES):
    return {name: (out / name).read_bytes() for name in names if (out / name).is_file()}


def publish(out, files, inputs=()):
    with OutputFolder(out) as folder:
        earlier = RUNS.get(shown(out).get("run.json"), {})
        digests = {name: hashlib.sha256(data).hexdigest() for name, data in earlier.items()}
        folder.replace(files, digests, inputs)


def everything(out):
    return shown(out, [path.name for path in out.iterdir() if path.is_file()])


def interrupted(step, fault, action):
    """Runs `action` in a child that meets `fault` at its `step`th call on the file system."""

    def child():
        calls = count()

        def hook(event, _):
            if event.startswith(("open", "os.", "shutil.")) and next(calls) == step:
                fault()

        sys.addaudithook(hook)
        try:
            action()
        except OSError:
            os._exit(1)
        os._exit(0 if next(calls) <= step else 2)

    process = FORK.Process(target=child)
    process.start()
    process.join()
    return process.exitcode != 0


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("fault", [kill, fill_disk])
@pytest.mark.parametrize("before", [{}, OLD])
def test_a_fault_at_any_step_leaves_one_whole_run(tmp_path, fault, before):
    outcomes = []
    for step in count():
        out = tmp_path / str(step)
        publish(out, before)
        (out / "notes.txt").write_bytes(b"mine")
        if not interrupted(step, fault, lambda out=out: publish(out, NEW)):
            break
        assert shown(out) in (before, NEW)
        outcomes.append(shown(out) == NEW)
        publish(out, NEXT)
        assert everything(out) == NEXT | {"notes.txt": b"mine"}
        assert not any(path.is_symlink() for path in out.rglob("*"))
    assert set(outcomes) == {False, True}


def test_a_kill_at_any_step_loses_no_file_of_the_user(tmp_path):
    for step in count():
        out = tmp_path / str(step)
        publish(out, OLD)
        (out / "matches.csv").write_bytes(b"edited")
        (out / "report.html").write_bytes(b"my own")
        if not interrupted(step, kill, lambda out=out: publish(out, NEW)):
            break
        publish(out, NEW)
        kept = {"matches.kept-1.csv": b"edited", "report.kept-1.html": b"my own"}
        assert everything(out) == NEW | kept
    assert step > 20


def test_a_kill_while_tidying_up_after_a_kill_is_harmless(tmp_path):
    half_done = tmp_path / "half"
    for step in count():
        shutil.rmtree(half_done, ignore_errors=True)
        publish(half_done, OLD)
        assert interrupted(step, kill, lambda: publish(half_done, NEW))
        if (half_done / "run.json").is_symlink():
            break
    for step in count():
        out = shutil.copytree(half_done, tmp_path / str(step), symlinks=True)
        if not interrupted(step, kill, lambda out=out: publish(out, NEXT)):
            break
        assert shown(out) in (OLD, NEXT)


def test_runs_at_once_take_turns(tmp_path):
    def write(files):
        for _ in range(15):
            publish(tmp_path, files)
            with OutputFolder(tmp_path):
                assert everything(tmp_path) in (OLD, NEW, NEXT)

    writers = [FORK.Process(target=write, args=(files,)) for files in (OLD, NEW, NEXT)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert [writer.exitcode for writer in writers] == [0, 0, 0]


def test_a_new_folder_appears_whole_or_not_at_all(tmp_path):
    def add(out):
        with OutputFolder(out) as folder:
            folder.add_folder(Path("history/one"), NEW)

    for step in count():
        out = tmp_path / str(step)
        if not interrupted(step, kill, lambda out=out: add(out)):
            break
        assert [everything(entry) for entry in out.glob("history/*")] in ([], [NEW])
    assert everything(out / "history/one") == NEW


def test_each_edit_is_kept_once_and_no_kept_file_is_replaced(tmp_path):
    for edit in (b"first", b"second", b"first"):
        publish(tmp_path, OLD)
        (tmp_path / "metrics.json").write_bytes(edit)
        publish(tmp_path, NEW)
    kept = {"metrics.kept-1.json": b"first", "metrics.kept-2.json": b"second"}
    assert everything(tmp_path) == NEW | kept


def test_an_output_that_the_run_read_is_kept(tmp_path):
    publish(tmp_path, OLD)
    publish(tmp_path, NEW, inputs=[tmp_path / "matches.csv"])
    assert everything(tmp_path) == NEW | {"matches.kept-1.csv": b"old links"}


def test_nothing_is_written_through_a_link(tmp_path):
    out, elsewhere = tmp_path / "out", tmp_path / "elsewhere.csv"
    out.mkdir()
    elsewhere.write_bytes(b"mine")
    (out / "matches.csv").symlink_to(elsewhere)
    (out / "matches.kept-1.csv").symlink_to(tmp_path / "absent")
    publish(out, NEW)
    assert everything(tmp_path) == {"elsewhere.csv": b"mine"}
    assert everything(out) == NEW | {"matches.kept-2.csv": b"mine"}


def test_a_folder_in_the_way_is_named_and_left(tmp_path):
    publish(tmp_path, OLD)
    (tmp_path / "report.html").mkdir()
    with pytest.raises(InputError, match=r"report\.html: not a file"):
        publish(tmp_path, NEW)
    assert everything(tmp_path) == OLD


def test_a_record_cannot_name_files_outside_the_folder(tmp_path):
    (tmp_path / "other.txt").write_bytes(b"mine")
    with OutputFolder(tmp_path / "out") as folder:
        folder.replace(NEW, {"../other.txt": None, "..": None})
    assert everything(tmp_path) == {"other.txt": b"mine"}


def test_a_file_system_without_links_gets_the_same_files(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(Path, "symlink_to", refuse)
    publish(tmp_path, OLD)
    publish(tmp_path, NEW)
    assert everything(tmp_path) == NEW
