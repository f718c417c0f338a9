"""What every registered model must do."""

import dataclasses
import shutil
from unittest.mock import Mock

import numpy as np
import polars as pl
import pytest

import ea_dgl
from ea_dgl.datasets.synthetic.pair import generate_pair
from ea_dgl.models.registry import load_model, model_names
from ea_dgl.nn import ops
from ea_dgl.nn.kernels import TorchKernels
from ea_dgl.pipeline.job import STAGE_NAMES, make_job
from ea_dgl.pipeline.run import Run
from ea_dgl.stages.train import stage as train_stage
from ea_dgl.stages.train.stored import load_history, load_scorer
from ea_dgl.train.settings import TrainingSettings

EPOCHS = 4
# Every other model must use the shared trainer, and the shared kernels of message passing.
WITHOUT_TRAINER = {"pairgraph", "paris"}
WITHOUT_KERNELS = {
    *("attre", "bootea", "gmnn", "imuse", "iptranse", "kdcoe"),
    *("mtranse", "multike", "paris", "rsn4ea", "sea"),
}


class KilledError(Exception):
    pass


def for_every_model(but=()):
    names = [name for name in model_names() if name not in but]
    return pytest.mark.parametrize("name", names)


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    """All models share the cached graph and features."""
    folder = tmp_path_factory.mktemp("contract")
    pair = generate_pair(150, triples_per_entity=5, missing_edges=0.1, seed_share=0.4)
    return pair.write(folder / "input") | {"cache": folder / "cache", "device": "cpu"}


def train(name, options, progress=lambda done, total: None):
    """A few epochs, which pass a refresh and a check. Gives the model's artifact."""
    brief = {"epochs": EPOCHS, "validate_every": 1, "refresh_every": 3, "patience": EPOCHS}
    brief |= {"checkpoint_seconds": 0, "seed": 1}
    known = load_model(name).settings_type.model_fields
    settings = {key: value for key, value in brief.items() if key in known}
    with Run(make_job(options | {"model": name, "settings": settings})) as run:
        for stage in STAGE_NAMES[: STAGE_NAMES.index("train")]:
            run.perform(stage)
        assert not run.perform("train", progress).cached
    return run.artifacts["model"]


@dataclasses.dataclass
class FirstRun:
    files: dict
    scorer: object
    loaded: object
    history: list
    passed_messages: bool


@pytest.fixture(scope="module")
def first_runs():
    return {}


@pytest.fixture
def first_run(name, options, first_runs):
    if name not in first_runs:
        first_runs[name] = run_first(name, options)
    return first_runs[name]


def run_first(name, options):
    scorers, save = [], train_stage.save_model

    def save_and_keep(scorer, *rest):
        scorers.append(scorer)
        save(scorer, *rest)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(train_stage, "save_model", save_and_keep)
        patch.setattr(ops, "kernels_for", chooser := Mock(wraps=ops.kernels_for))
        model = train(name, options)
    kind = load_model(name).scorer_type
    loaded = load_scorer(f"{kind.__module__}:{kind.__name__}", model.folder)
    history = load_history(model.folder)
    shutil.rmtree(model.folder)
    return FirstRun(model.manifest.files, scorers[0], loaded, history, chooser.called)


@for_every_model()
def test_declares_itself(name):
    model = load_model(name)
    assert model.paper
    assert issubclass(model.settings_type, TrainingSettings) == (name not in WITHOUT_TRAINER)
    assert all(field.description for field in model.settings_type.model_fields.values())


@for_every_model()
def test_learns_with_its_defaults(name, options):
    result = ea_dgl.align(**options, model=name)
    # Chance is about 0.01.
    assert result.metrics["test_candidates"]["hits@1"] > 0.2
    assert result.matches["left"].is_unique().all()
    assert result.candidates["score"].is_finite().all()
    if name not in WITHOUT_TRAINER:
        losses = [row["loss"] for row in load_history(result.record.artifact("model").folder)]
        assert min(losses) < losses[0]


@for_every_model()
def test_repeats_under_a_seed(name, options, first_run):
    again = train(name, options)
    shutil.rmtree(again.folder)
    assert again.manifest.files == first_run.files


@for_every_model(but=WITHOUT_TRAINER)
def test_resumes_as_if_never_killed(name, options, first_run):
    before, after = [], []

    def kill_halfway(done, total):
        before.append(done)
        if done >= total // 2:
            raise KilledError

    with pytest.raises(KilledError):
        train(name, options, kill_halfway)
    resumed = train(name, options, lambda done, total: after.append(done))
    shutil.rmtree(resumed.folder)
    assert after[0] == before[-1] + 1
    assert resumed.manifest.files == first_run.files


@for_every_model()
def test_passes_messages_through_the_shared_kernels(name, first_run):
    assert first_run.passed_messages == (name not in WITHOUT_KERNELS)


@for_every_model(but=WITHOUT_KERNELS)
def test_trains_alike_on_the_kernels_that_a_gpu_may_use(name, options, first_run, monkeypatch):
    monkeypatch.setattr(ops, "kernels_for", lambda device: TorchKernels)
    model = train(name, options)
    history = load_history(model.folder)
    shutil.rmtree(model.folder)
    # Later on, rounding has changed which negatives are the nearest.
    for ours, theirs in zip(history[:2], first_run.history[:2], strict=True):
        curves = ["loss"] if "loss" in theirs else list(theirs)
        np.testing.assert_allclose([ours[c] for c in curves], [theirs[c] for c in curves], 0.01)


@for_every_model()
def test_scores_the_same_once_saved_and_loaded(first_run):
    left, right = np.arange(0, 100, 2), np.arange(120)
    pairs = first_run.scorer.best(left, right, 10)
    assert set(pairs.left) == set(left)
    assert set(pairs.right) <= set(right)
    np.testing.assert_array_equal(first_run.loaded.best(left, right, 10).keys, pairs.keys)
    scores = first_run.loaded.score(pairs.left, pairs.right)
    np.testing.assert_allclose(scores, pairs.score, rtol=1e-4, atol=1e-5)
    first, last = first_run.loaded.places(left, right[: len(left)], right)
    assert ((first >= 1) & (first <= last) & (last <= len(right))).all()


@pytest.mark.parametrize(
    ("model", "need"), [(each, need) for each in model_names() for need in load_model(each).needs]
)
def test_names_the_input_that_it_lacks(model, need, options):
    supplying = ["seeds"] if need == "seeds" else ["left_attributes", "right_attributes"]
    hint = supplying[0].replace("_", "-")
    with pytest.raises(ea_dgl.InputError, match=f"'{model}' needs .*--{hint}"):
        ea_dgl.align(**options | dict.fromkeys([*supplying, "gold"]), model=model)


@for_every_model()
def test_copes_with_tiny_graphs_of_one_seed(name, tmp_path):
    def graph(side):
        a, b, c, lone = (f"{side}{number}" for number in range(4))
        triples = pl.DataFrame({"head": [a, b, b], "relation": "r", "tail": [b, c, b]})
        names = {"entity": [a, b, lone], "attribute": "name", "value": ["Ada", "Bob", "Cy"]}
        return {side: triples, f"{side}_attributes": pl.DataFrame(names)}

    known = load_model(name).settings_type.model_fields
    result = ea_dgl.align(
        **graph("left") | graph("right"),
        seeds=pl.DataFrame({"left": ["left0"], "right": ["right0"]}),
        model=name,
        settings={"epochs": 2} if "epochs" in known else {},
        cache=tmp_path.parent / "tiny-cache",
        out=tmp_path / "out",
    )
    assert set(result.candidates["left"]) == {"left1", "left2", "left3"}
    assert result.candidates["score"].is_finite().all()
