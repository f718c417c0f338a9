import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from typer.testing import CliRunner

from ea_dgl.cache.artifact import Artifact
from ea_dgl.cache.inventory import take_inventory
from ea_dgl.cache.prune import parse_size, prune
from ea_dgl.cache.store import Store
from ea_dgl.cli.app import app
from ea_dgl.common.errors import InputError

DAY = 86400


@pytest.fixture
def aged(obtain, recipe):
    """Makes an artifact of about 10 kB that was last used so many days ago."""

    def make(days, stage="toy"):
        artifact, _ = obtain(recipe(stage=stage, text="x" * 10_000, days=days))
        then = time.time() - days * DAY
        os.utime(artifact.folder.with_suffix(".ea-dgl"), (then, then))
        return artifact

    return make


def sound(*artifacts):
    return [Artifact.open(artifact.folder) is not None for artifact in artifacts]


def statuses(root):
    return sorted(entry.status for entry in take_inventory(root).entries)


def publish(root, recipe, out):
    out.mkdir(exist_ok=True)
    with Store(root) as store:
        artifact, _ = store.obtain(recipe)
        store.note_output(out / "run.json")
        record = {"stages": {"toy": {"artifacts": {"only": artifact.manifest.key}}}}
        (out / "run.json").write_text(json.dumps(record))
    return artifact


def test_the_least_recently_used_go_first(root, aged, obtain, recipe):
    artifacts = [aged(days) for days in (4, 3, 2, 1)]
    assert obtain(recipe(text="x" * 10_000, days=4))[1]
    pruned = prune(root, 25_000)
    assert sound(*artifacts) == [True, False, False, True]
    assert 20_000 < pruned.remaining <= 25_000
    assert pruned.remaining == sum(entry.size for entry in take_inventory(root).entries)


def test_by_age_by_stage_and_on_trial(root, aged):
    artifacts = [aged(9), aged(9, "train"), aged(1, "train")]
    assert len(prune(root, 0, dry_run=True).removed) == 3
    assert not prune(root).removed
    prune(root, unused_for=timedelta(days=5), stages=["train"])
    assert sound(*artifacts) == [True, False, True]


def test_pruning_everything_leaves_no_litter(root, aged, start_counting):
    aged(1)
    start_counting("kill").wait()
    prune(root, 0)
    assert [path.name for path in root.rglob("*") if path.is_file()] == ["gate"]


def test_checkpoints_of_a_killed_run_go_last(root, aged, obtain, recipe, log, start_counting):
    start_counting("kill").wait()
    assert statuses(root) == ["leftover", "resumable", "reusable"]
    assert [entry.folder.suffix for entry in prune(root).removed] == [".partial"]
    aged(0)
    prune(root, 100)
    assert statuses(root) == ["resumable"]
    obtain(recipe("count", log=str(log)))
    assert log.read_text() == "123"


def test_a_running_job_keeps_all_it_uses_until_it_is_killed(root, aged, start_counting):
    idle = aged(0)
    job = start_counting("wait")
    assert job.stdout.readline() == "waiting\n"
    pruned = prune(root, 0)
    assert [entry.folder for entry in pruned.removed] == [idle.folder]
    assert "What is left is running." in pruned.describe()
    assert statuses(root) == ["running"] * 3
    job.kill()
    job.wait()
    assert prune(root, 0).remaining == 0


def test_a_job_waiting_for_its_first_file_keeps_its_lock(root):
    with Store(root) as store:
        store.hold("toy", "a" * 32)
        lock = store.folder("toy", "a" * 32 + ".lock")
        lock.touch()
        prune(root, 0)
        assert lock.exists()


def test_a_store_that_is_dropped_ends_its_lease(root, recipe):
    store = Store(root)
    store.obtain(recipe())
    assert statuses(root) == ["running"]
    del store
    assert statuses(root) == ["reusable"]


def test_jobs_succeed_while_another_thread_prunes_everything(root, recipe):
    def job(number):
        with Store(root) as store:
            first, _ = store.obtain(recipe(text=str(number % 2)))
            second, _ = store.obtain(recipe("follow", earlier=first))
            return (second.folder / "inner" / "text").read_text()

    with ThreadPoolExecutor(2) as pool:
        results = [pool.submit(job, number) for number in range(20)]
        while not all(result.done() for result in results):
            prune(root, 0)
            time.sleep(0.01)
    assert [result.result() for result in results] == ["00", "11"] * 10


def test_an_output_folder_keeps_the_artifacts_of_the_run_that_it_shows(root, recipe, tmp_path):
    out = tmp_path / "out"
    first = publish(root, recipe(text="one"), out)
    assert not prune(root, 0).removed
    second = publish(root, recipe(text="two"), out)
    prune(root, 0)
    assert sound(first, second) == [False, True]
    (out / "run.json").write_text("unreadable")
    assert not prune(root, 0).removed
    shutil.rmtree(out)
    prune(root, 0)
    assert sound(second) == [False]


def test_a_run_that_fails_to_publish_does_not_expose_the_one_shown(root, recipe, tmp_path):
    shown = publish(root, recipe(text="one"), tmp_path / "out")
    with Store(root) as store:
        refused, _ = store.obtain(recipe(text="two"))
        store.note_output(tmp_path / "out" / "run.json")
    prune(root, 0)
    assert sound(shown, refused) == [True, False]


def test_what_a_rerun_superseded_is_a_leftover_unless_published(root, obtain, recipe, tmp_path):
    shown = publish(root, recipe("draw"), tmp_path / "out")
    later = [obtain(recipe("draw"), rebuild=True)[0] for _ in range(2)]
    prune(root)
    assert sound(shown, *later) == [True, False, True]


def test_files_that_are_not_ours_stay(root, aged, tmp_path):
    ours = aged(1)
    hashed = "0123456789abcdef" * 2
    theirs = [
        root / "thesis.tex",
        root / "artifacts" / "toy" / "notes.lock",
        root / "artifacts" / "toy" / "mine.partial" / "data",
        root / "artifacts" / "toy" / hashed / "manifest.json",
        root / "artifacts" / "0" / f"{hashed}.checkpoints" / "epoch-1",
        ours.folder / "inner" / "saved here.txt",
        tmp_path / "elsewhere" / "data",
    ]
    for path in theirs:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("{}")
    ours.folder.with_suffix(".partial").symlink_to(tmp_path / "elsewhere")
    for _ in range(2):
        prune(root, 0)
    assert [path for path in theirs if not path.exists()] == []
    assert not (ours.folder / "inner" / "text").exists()


@pytest.mark.parametrize(
    ("text", "size"), [("0", 0), ("1.5GB", 15 * 10**8), ("20 mb", 2 * 10**7), ("2KiB", 2048)]
)
def test_sizes(text, size):
    assert parse_size(text) == size


@pytest.mark.parametrize("text", ["20", "1,5GB", "-1GB", "lots", "", "5 GB extra", "1e3MB"])
def test_an_ambiguous_size_is_refused(text):
    with pytest.raises(InputError, match="not a size"):
        parse_size(text)


def run_command(*arguments):
    return CliRunner().invoke(app, ["cache", *map(str, arguments)], catch_exceptions=False).output


def test_the_command_shows_and_prunes(root, aged, recipe, tmp_path):
    old, new, other = aged(9, "train"), aged(1, "train"), aged(1, "graph")
    shown = publish(root, recipe(), tmp_path / "[bold]out")
    listing = run_command()
    assert ["train", "2"] in [line.split()[:2] for line in listing.splitlines()]
    assert f"Published in {tmp_path / '[bold]out'}" in listing
    assert f"train/{old.manifest.key[:12]}" in run_command("--list")
    assert run_command("prune", "--all", "--dry-run").count("reusable") == 3
    run_command("prune", "--unused-days", 5)
    assert sound(old, new, other) == [False, True, True]
    run_command("prune", "--stage", "Train")
    assert sound(new, other) == [False, True]
    assert "What is left is published." in run_command("prune", "--max-size", "0")
    assert sound(other, shown) == [False, True]
    with pytest.raises(InputError, match="Did you mean 'train'"):
        run_command("prune", "--stage", "trian")


def test_the_command_keeps_to_the_folder_named_and_creates_nothing(aged, tmp_path):
    artifact, other = aged(1), tmp_path / "other"
    assert "holds no artifacts" in run_command("--cache", other)
    run_command("--cache", other, "prune", "--all")
    run_command("prune", "--all", "--cache", other)
    assert sound(artifact) == [True]
    assert not other.exists()
