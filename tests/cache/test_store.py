import json
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from itertools import count
from pathlib import Path

import pytest

from ea_dgl.cache import store as store_module
from ea_dgl.cache.artifact import MANIFEST, Artifact
from ea_dgl.cache.store import InputChangedError
from ea_dgl.common.digests import digest_json
from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import Settings


def text_of(artifact):
    return (artifact.folder / "inner" / "text").read_text()


def test_a_second_request_gets_the_same_artifact(obtain, recipe):
    built, cached = obtain(recipe())
    assert not cached
    assert obtain(recipe()) == (built, True)


def test_a_file_counts_by_its_contents_and_ending(recipe, tmp_path):
    def key(name, text):
        (tmp_path / name).write_text(text)
        return recipe("upper", source=tmp_path / name).key()

    first = key("a.tsv", "one")
    assert key("a.tsv", "one") == key("moved.2024-01.tsv", "one") == first
    assert key("a.tsv", "two") != first
    assert key("a.csv", "one") != first
    assert key("a.csv.gz", "one") != key("a.tsv.gz", "one")
    assert key("a.nt.zip", "one") != key("a.ttl.zip", "one")


def test_a_file_named_by_a_setting_counts_by_its_contents(recipe, tmp_path):
    class WithFile(Settings):
        vectors: Path

    keys = set()
    for text in ("one", "two"):
        (tmp_path / "vectors").write_text(text)
        keys.add(recipe(settings=WithFile(vectors=tmp_path / "vectors")).key())
    assert len(keys) == 2


def test_equal_values_give_one_key_and_others_do_not(recipe):
    assert recipe(x={"a": 3, "b": {"p", "q"}}).key() == recipe(x={"b": {"q", "p"}, "a": 3.0}).key()
    values = [1, True, "1", 1.5, None, "None", [1], [1, 2], [2, 1], date(2020, 1, 1), {"1": 1}]
    assert len({recipe(x=value).key() for value in values}) == len(values)


def test_a_missing_file_or_a_folder_is_named(recipe, tmp_path):
    with pytest.raises(InputError, match=r"gone\.tsv: No such file"):
        recipe(source=tmp_path / "gone.tsv").key()
    with pytest.raises(InputError, match="not a folder"):
        recipe(source=tmp_path).key()


def test_an_equal_result_from_a_changed_input_reruns_nothing_more(obtain, recipe, tmp_path):
    source = tmp_path / "source"
    found = []
    for text in ("word", "WORD", "other"):
        source.write_text(text)
        first, first_cached = obtain(recipe("upper", source=source))
        found.append((first_cached, obtain(recipe("follow", earlier=first))[1]))
    assert found == [(False, False), (False, True), (False, False)]


def _edit_summary(folder):
    manifest = folder / MANIFEST
    manifest.write_text(manifest.read_text().replace('"length": 5', '"length": 6'))


def _replace_by_file(folder):
    shutil.rmtree(folder)
    folder.write_text("")


DAMAGE = {
    "folder deleted": shutil.rmtree,
    "cache deleted": lambda folder: shutil.rmtree(folder.parents[2]),
    "file deleted": lambda folder: (folder / "inner" / "text").unlink(),
    "file cut short": lambda folder: (folder / "inner" / "text").write_text("he"),
    "one letter changed": lambda folder: (folder / "inner" / "text").write_text("hallo"),
    "manifest deleted": lambda folder: (folder / MANIFEST).unlink(),
    "manifest cut short": lambda folder: (folder / MANIFEST).write_text('{"format_'),
    "manifest not text": lambda folder: (folder / MANIFEST).write_bytes(b"\xff\x00"),
    "summary edited": _edit_summary,
    "never renamed": lambda folder: folder.rename(folder.with_suffix(".partial")),
    "a file in its place": _replace_by_file,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_artifact_is_rebuilt(obtain, recipe, damage):
    DAMAGE[damage](obtain(recipe())[0].folder)
    artifact, cached = obtain(recipe())
    assert (cached, text_of(artifact), artifact.summary) == (False, "hello", {"length": 5})
    assert obtain(recipe())[1]


def test_an_artifact_under_another_key_is_not_believed(obtain, recipe):
    first, second = (obtain(recipe(text=text))[0] for text in ("one", "two"))
    shutil.copytree(first.folder, second.folder, dirs_exist_ok=True)
    assert text_of(obtain(recipe(text="two"))[0]) == "two"


def test_a_manifest_with_a_field_of_a_later_release_opens(obtain, recipe):
    folder = obtain(recipe())[0].folder
    fields = json.loads((folder / MANIFEST).read_text()) | {"added": 1}
    del fields["checksum"]
    (folder / MANIFEST).write_text(json.dumps(fields | {"checksum": digest_json(fields)}))
    assert Artifact.open(folder)


def test_an_equal_rebuild_leaves_the_files_alone(obtain, recipe):
    first, _ = obtain(recipe())
    inode = first.folder.stat().st_ino
    again, cached = obtain(recipe(), rebuild=True)
    assert (cached, again.folder, again.folder.stat().st_ino) == (False, first.folder, inode)


def test_a_different_rebuild_counts_from_then_on_and_spoils_no_reader(obtain, recipe):
    results = [obtain(recipe("draw"), rebuild=True)[0] for _ in range(11)]
    assert len({text_of(artifact) for artifact in results}) == 11
    assert [Artifact.open(artifact.folder) for artifact in results] == results
    assert obtain(recipe("draw")) == (results[-1], True)


def test_a_file_that_changes_while_it_is_read_leaves_nothing(obtain, recipe, tmp_path, root):
    source = tmp_path / "source"
    source.write_text("at first")
    with pytest.raises(InputChangedError):
        obtain(recipe("meddle", source=source, target=str(source)))
    assert not list(root.rglob("text"))


def test_an_artifact_that_is_damaged_while_it_is_read_spoils_no_other(obtain, recipe):
    first, _ = obtain(recipe())
    with pytest.raises(InputChangedError):
        obtain(recipe("meddle", source={"a": first}, target=str(first.folder / "inner" / "text")))


@pytest.mark.parametrize(("resume", "steps"), [(True, "123"), (False, "12123")])
def test_a_failed_build_leaves_only_checkpoints(
    obtain, recipe, root, log, monkeypatch, resume, steps
):
    monkeypatch.setenv("TOY_FAULT", "raise")
    with pytest.raises(OSError, match="No space"):
        obtain(recipe("count", log=str(log)))
    assert [path.parent.suffix for path in root.rglob("step")] == [".checkpoints"]
    monkeypatch.delenv("TOY_FAULT")
    obtain(recipe("count", log=str(log)), resume=resume)
    assert log.read_text() == steps


def test_a_rerun_starts_afresh_and_resumes_only_from_its_own_checkpoints(
    obtain, recipe, log, monkeypatch
):
    counting = recipe("count", log=str(log))
    first, _ = obtain(counting)
    stale = first.folder.with_suffix(".checkpoints")
    stale.mkdir()
    (stale / "step").write_text("3")
    monkeypatch.setenv("TOY_FAULT", "raise")
    with pytest.raises(OSError, match="No space"):
        obtain(counting, rebuild=True)
    assert obtain(counting) == (first, True)
    obtain(counting, rebuild=True)
    assert log.read_text() == "123" + "12" + "3"


def test_a_killed_build_frees_its_lock_and_resumes(obtain, recipe, root, log, start_counting):
    assert start_counting("kill").wait() == -signal.SIGKILL
    artifact, cached = obtain(recipe("count", log=str(log)))
    assert (cached, log.read_text()) == (False, "123")
    assert list(root.rglob("step")) == [artifact.folder / "step"]


@pytest.mark.parametrize("rebuild", [False, True])
def test_a_kill_at_any_line_leaves_a_sound_cache(obtain, recipe, root, tmp_path, rebuild):
    """What a kill leaves is the disk as it stands, so copy it at each line of the store."""
    if rebuild:
        obtain(recipe("draw"))
    root.mkdir(exist_ok=True)
    numbers, copies = count(), {}

    def copy_disk(frame, event, _):
        if frame.f_code.co_filename != store_module.__file__:
            return None
        state = tuple(sorted((path, path.stat().st_size) for path in root.rglob("*")))
        if state not in copies:
            copies[state] = shutil.copytree(root, tmp_path / f"copy-{next(numbers)}")
        return copy_disk

    tracer = sys.gettrace()
    sys.settrace(copy_disk)
    try:
        obtain(recipe("draw"), rebuild=rebuild)
    finally:
        sys.settrace(tracer)
    assert len(copies) > 5
    for copy in copies.values():
        with store_module.Store(copy) as store:
            artifact, cached = store.obtain(recipe("draw"))
        assert len(text_of(artifact)) == 32
        assert cached or not rebuild


def test_of_two_processes_one_builds_and_the_other_waits(obtain, recipe, log, start_counting):
    first = start_counting("wait")
    assert first.stdout.readline() == "waiting\n"
    with ThreadPoolExecutor(1) as pool:
        second = pool.submit(obtain, recipe("count", log=str(log)))
        with pytest.raises(TimeoutError):
            second.result(timeout=0.3)
        log.with_suffix(".go").touch()
        assert second.result()[1]
    assert (first.stdout.read(), log.read_text()) == ("built\n", "123")


def test_many_threads_build_once(obtain, recipe):
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(obtain, [recipe("draw")] * 8))
    assert len({text_of(artifact) for artifact, _ in results}) == 1
    assert [cached for _, cached in results].count(False) == 1
