"""Every model keeps its tensors on the device that it is given."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from ea_dgl.datasets.synthetic.pair import generate_pair
from ea_dgl.models.registry import load_model, model_names
from ea_dgl.nn import ops
from ea_dgl.nn.kernels import TorchKernels
from ea_dgl.pipeline.job import STAGE_NAMES, make_job
from ea_dgl.pipeline.run import Run

from ..pretend_gpu import GPU, MixedDevicesError, pretend_gpu

BRIEF = {"epochs": 3, "validate_every": 1, "refresh_every": 2, "checkpoint_seconds": 0}


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    folder = tmp_path_factory.mktemp("devices")
    pair = generate_pair(60, missing_edges=0.1, seed_share=0.5)
    return pair.write(folder / "input") | {"gold": None, "cache": folder / "cache", "device": "cpu"}


def train_on_a_pretend_gpu(name, options, monkeypatch, **settings):
    """Gives the train stage's summary, and how many operations ran on the GPU."""
    model = load_model(name)
    fit, counts = model.fit, {}

    def fit_there(self, task):
        with pretend_gpu() as seen:
            trained = fit(self, replace(task, device=GPU))
        counts.update(seen)
        return trained

    monkeypatch.setattr(model, "fit", fit_there)
    monkeypatch.setattr(ops, "kernels_for", lambda device: TorchKernels)
    settings |= {key: BRIEF[key] for key in BRIEF.keys() & model.settings_type.model_fields}
    job = make_job(options | {"model": name, "settings": settings | {"validation_share": 0.2}})
    with Run(job) as run:
        for stage in STAGE_NAMES[: STAGE_NAMES.index("align")]:
            run.perform(stage)
    return run.artifacts["model"].summary, counts.get(GPU, 0)


@pytest.mark.parametrize("name", model_names())
def test_a_model_never_mixes_devices(name, options, monkeypatch):
    summary, on_gpu = train_on_a_pretend_gpu(name, options, monkeypatch)
    assert on_gpu > 100 or (name in ("pairgraph", "paris") and summary["device"] == "cpu")


def test_a_model_with_a_fault_in_its_gradient_is_caught(options, monkeypatch):
    backward = ops._WeightedSum.backward

    def faulty(context, gradient):
        return backward(context, gradient + torch.zeros(gradient.shape))

    monkeypatch.setattr(ops._WeightedSum, "backward", faulty)
    with pytest.raises(MixedDevicesError, match=r"aten\.add"):
        train_on_a_pretend_gpu("gcn-align", options, monkeypatch, seed=5)


@pytest.mark.parametrize(
    "refused",
    [
        lambda there: there + torch.ones(3),
        lambda there: there[1:] * torch.from_numpy(np.ones(2)),
        lambda there: torch.cat([there, torch.arange(2)]),
        lambda there: there.index_select(0, torch.tensor([0])),
        lambda there: torch.ones(3)[there.long()],
        lambda there: torch.zeros(()).add_(there.sum()),
        lambda there: torch.nn.Linear(3, 1)(there),
        lambda there: there.numpy(),
        lambda there: np.asarray(there),
    ],
)
def test_the_pretend_gpu_refuses_what_cuda_refuses(refused):
    with pretend_gpu(), pytest.raises(MixedDevicesError):
        refused(torch.ones(3, device=GPU))


def test_the_pretend_gpu_allows_what_cuda_allows():
    with pretend_gpu():
        weight = torch.ones(3, requires_grad=True)
        there = weight.to(GPU)[torch.tensor([0, 0, 2])] * torch.tensor(2.0)
        (there + torch.ones(3, device=there.device)).sum().backward()
        assert (there.device.type, there.cpu().device.type) == (GPU, "cpu")
        assert weight.grad.numpy().tolist() == [4, 0, 2]
