"""What a change reruns, on the real chain of stages."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from ea_dgl.cache.prune import prune
from ea_dgl.cache.store import Store
from ea_dgl.common.digests import digest_file
from ea_dgl.datasets.synthetic.pair import generate_pair
from ea_dgl.pipeline.job import STAGE_NAMES, make_job
from ea_dgl.pipeline.record import RunRecord
from ea_dgl.pipeline.run import run_in_process

INPUTS = ("left", "right", "left_attributes", "right_attributes", "seeds", "gold")
DECODING = {"alignment", "metrics", "report"}


def run(folder, settings=None, **options):
    files = {name: folder / f"{name}.tsv" for name in INPUTS}
    given = {"cache": folder / "cache", "settings": {"rounds": 2, **(settings or {})}}
    return run_in_process(make_job(files | given | options))


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    generate_pair(60, seed_share=0.3).write(folder)
    return run(folder)


@pytest.fixture
def folder(first, tmp_path):
    """The inputs and the cache of the first run, moved elsewhere."""
    return shutil.copytree(first.job.left.parent, tmp_path / "moved")


@pytest.fixture
def built_by(folder, monkeypatch):
    """Runs the job again, and gives the names of the artifacts that had to be built."""
    built, obtain = set(), Store.obtain

    def spy(store, recipe, **options):
        artifact, cached = obtain(store, recipe, **options)
        if not cached:
            built.add(artifact.manifest.key)
        return artifact, cached

    monkeypatch.setattr(Store, "obtain", spy)

    def built_by(**options):
        built.clear()
        stages = run(folder, **options).stages.values()
        return {name for stage in stages for name, key in stage.artifacts.items() if key in built}

    return built_by


def names(record, *stages):
    return {name for stage in stages for name in record.stages[stage].artifacts}


def edit_rows(path, change):
    path.write_text("".join(change(path.read_text().splitlines(keepends=True))))


def test_moved_files_and_spelt_out_defaults_rerun_nothing(built_by):
    assert built_by() == set()
    assert built_by(settings={"rounds": "2", "seed": 0, "validation_share": "0.0"}) == set()


def test_without_a_gpu_auto_and_cpu_share_their_model(built_by, monkeypatch):
    monkeypatch.setattr("ea_dgl.pipeline.device._has_driver", lambda: False)
    built_by(device="auto")
    assert built_by(device="cpu") == set()


@pytest.mark.parametrize(
    ("model", "decoder", "expected"),
    [("pairgraph", None, True), ("pairgraph", "greedy", False), ("paris", "belief", False)],
)
def test_only_true_log_odds_give_probabilities(folder, model, decoder, expected):
    record = run(folder, model=model, decoder=decoder)
    assert record.summaries["alignment"]["probabilities"] is expected


@pytest.mark.parametrize("stage", STAGE_NAMES)
def test_rerun_redoes_a_stage_and_all_after_it(first, built_by, stage):
    assert built_by(rerun=stage) == names(first, *STAGE_NAMES[STAGE_NAMES.index(stage) :])


def test_a_rerun_of_everything_gives_the_same_artifacts(first, folder):
    again = run(folder, rerun="ingest")
    assert [stage.artifacts for stage in again.stages.values()] == [
        stage.artifacts for stage in first.stages.values()
    ]


@pytest.mark.parametrize(
    "options", [{"decoder": "greedy"}, {"threshold": 0.9}, {"settings": {"top_k": 11}}]
)
def test_decoding_never_retrains(built_by, options):
    assert {"alignment", "metrics"} <= built_by(**options) <= DECODING


def test_a_model_setting_retrains_and_reruns_nothing_earlier(built_by):
    assert built_by(settings={"rounds": 1}) == {"model", *DECODING}


def test_new_test_links_rerun_their_split_and_what_reads_it(folder, built_by):
    edit_rows(folder / "gold.tsv", lambda rows: rows[3:])
    assert built_by() == {"test", "metrics", "report"}


def test_new_seeds_keep_the_graph_and_the_features(first, folder, built_by):
    edit_rows(folder / "seeds.tsv", lambda rows: rows[3:])
    assert built_by() == names(first, "split", "train") | DECODING


def test_a_changed_graph_keeps_the_other_side(first, folder, built_by):
    edit_rows(folder / "left.tsv", lambda rows: rows[10:])
    assert built_by() == names(first, *STAGE_NAMES) - {"right"}


def test_reordered_rows_are_read_and_change_nothing_more(folder, built_by):
    edit_rows(folder / "left.tsv", reversed)
    assert built_by() == {"left"}


def test_damage_to_any_artifact_rebuilds_that_one_alone(first, folder, built_by):
    store = Store(folder / "cache")
    for stage, record in first.stages.items():
        for name, key in record.artifacts.items():
            files = (path for path in store.folder(stage, key).rglob("*") if path.is_file())
            largest = max(files, key=lambda path: path.stat().st_size)
            largest.write_bytes(largest.read_bytes()[:-10])
            assert built_by() == {name}


def test_two_runs_at_once_share_the_work_and_leave_one_whole_result(folder):
    out = folder / "out"
    with ThreadPoolExecutor(2) as pool:
        futures = [
            pool.submit(run, folder, {"rounds": 1}, decoder=decoder, out=out)
            for decoder in ("greedy", "belief")
        ]
    records = [future.result() for future in futures]
    assert sorted(record.stages["train"].cached for record in records) == [False, True]
    shown = RunRecord.read(out)
    assert shown.files in [record.files for record in records]
    assert {name: digest_file(out / name) for name in shown.files} == shown.files


def test_pruning_leaves_a_published_run_all_its_artifacts(first, folder, built_by):
    record = run(folder, decoder="greedy", out=folder / "out")
    removed = {entry.stage for entry in prune(folder / "cache", 0).removed}
    assert removed == {"plan", "align", "evaluate", "report"}
    assert record.inputs
    assert built_by(decoder="greedy") == set()
