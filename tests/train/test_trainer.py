from dataclasses import replace

import pytest
import torch

from ea_dgl.common.errors import InputError
from ea_dgl.train import trainer
from ea_dgl.train.checkpoint import CHECKPOINT_FILE
from ea_dgl.train.device import choose_device
from ea_dgl.train.learner import Learner
from ea_dgl.train.settings import TrainingSettings

from .by_hand import graph_of, rows, task_of

TASK = task_of(graph_of(4), graph_of(4), seeds=[(0, 0)], validation=[(1, 1)])


class Drifter(Learner):
    """Draws random numbers, and has a buffer that grows by one each epoch."""

    def __init__(self):
        super().__init__(TASK)
        self.entities = torch.nn.Parameter(torch.eye(4).repeat(2, 1))
        self.register_buffer("drawn", torch.zeros(0))

    def embed(self):
        return self.entities

    def losses(self, epoch):
        self.drawn = torch.cat([self.drawn, torch.rand(1)])
        yield (self.entities - self.drawn.sum()).square().mean()


def run(task=TASK, **settings):
    learner = Drifter()
    defaults = {"epochs": 6, "validate_every": 1, "patience": 9, "checkpoint_seconds": 0}
    return learner, trainer.train(learner, task, TrainingSettings(**defaults | settings))


def test_the_seed_decides_and_the_callers_generator_is_left_alone():
    before = torch.get_rng_state()
    assert run()[1] == run()[1] != run(seed=1)[1]
    assert torch.equal(before, torch.get_rng_state())


def test_stops_early_and_returns_to_the_best_check(monkeypatch):
    marks = iter([0.1, 0.5, 0.495, 0.4, 0.3, 0.9])
    monkeypatch.setattr(trainer, "validate", lambda *_: {"validation_mrr": next(marks)})
    learner, history = run(epochs=50, patience=2)
    assert [row["step"] for row in history] == [1, 2, 3, 4, 5]
    third = run(replace(TASK, validation=rows(width=2)), epochs=3)[0]
    torch.testing.assert_close(learner.state_dict(), third.state_dict(), rtol=0, atol=0)


def test_checks_on_schedule_and_at_the_end():
    history = run(epochs=5, validate_every=2)[1]
    assert [row["step"] for row in history if "validation_hits@1" in row] == [2, 4, 5]


def test_validation_shares_tied_places_and_ignores_seeds():
    learner = Drifter()
    learner.entities.data = torch.tensor([[1.0]] * 7 + [[-1.0]])
    assert trainer.validate(learner, TASK)["validation_hits@1"] == 0.5


def test_a_partner_that_a_seed_has_too_still_ties_with_its_rivals():
    learner = Drifter()
    learner.entities.data = torch.ones(8, 1)
    task = replace(TASK, validation=rows([(1, 0)], 2))
    assert trainer.validate(learner, task)["validation_hits@1"] == 1 / 4


@pytest.mark.parametrize("damaged", [False, True])
def test_resumes_or_starts_afresh_to_the_same_end(tmp_path, damaged):
    steps = []
    task = replace(TASK, checkpoints=tmp_path / "new", progress=lambda done, _: steps.append(done))
    run(task, epochs=3)
    if damaged:
        path = task.checkpoints / CHECKPOINT_FILE
        path.write_bytes(path.read_bytes()[:-9])
    (resumed, history), (unbroken, expected) = run(task), run()
    assert steps[3] == (1 if damaged else 4)
    assert history == expected
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)


def test_divergence_names_the_cure():
    with pytest.raises(InputError, match="learning_rate"):
        run(learning_rate=1e30)


@pytest.mark.parametrize(("build", "cause"), [(None, "without CUDA"), ("12.1", "no GPU")])
def test_an_absent_gpu(monkeypatch, build, cause):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", build)
    assert choose_device("auto") == "cpu"
    with pytest.raises(InputError, match=cause):
        choose_device("cuda")
