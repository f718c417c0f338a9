"""Gates, attention and sampling must train, and the measure of that must be right."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.functional import normalize

from ea_dgl.models.registry import load_model
from ea_dgl.nn.attention import AttentivePooling
from ea_dgl.nn.edges import Edges
from ea_dgl.nn.gates import Gate
from ea_dgl.train.movement import MovementMeter

from ...train.by_hand import graph_of, task_of


def test_movement_is_the_share_that_the_layers_own_weights_moved():
    network = nn.ModuleDict({"gate": Gate(1), "pool": AttentivePooling(1), "unused": Gate(1)})
    # The second target has one source, and so no choice.
    edges = Edges.of(np.array([0, 1, 1]), np.array([0, 0, 1]), 2, 2)
    meter, x = MovementMeter(network), torch.tensor([[0.0], [1]])

    def use():
        return network["gate"](x, x, x), network["pool"](edges, x)

    assert meter.measure(use) == {
        "gate": {"moved": 0, "low": 0.5, "high": 0.5},
        "pool": {"moved": 0},
    }
    network["gate"].weight.data += np.log(9)
    network["pool"].attention.data += np.log(3)
    # The gate's values are now 0.5 and 0.9, and the attention's 0.25 and 0.75.
    assert meter.measure(use) == {
        "gate": {"moved": 0.2, "low": 0.52, "high": 0.88},
        "pool": {"moved": 0.25},
    }


@pytest.fixture(scope="module")
def task():
    """Two noisy copies of one graph and its names."""
    rng, size = np.random.default_rng(0), 100
    triples, names = rng.integers([size, 4, size], size=(300, 3)), rng.normal(size=(size, 64))
    sides = [graph_of(size, triples[rng.random(300) < 0.8]) for _ in range(2)]
    noisy = (torch.tensor(names + rng.normal(size=names.shape)).float() for _ in range(2))
    left, right = (normalize(each).numpy() for each in noisy)
    task = task_of(*sides, {"name_vectors": {"left": left, "right": right}})
    return replace(task, seeds=np.arange(40).repeat(2).reshape(-1, 2))


@pytest.mark.parametrize(
    ("name", "layers"),
    [
        ("namn", {"highways.0", "highways.1", "gate", "attention", "sampler"}),
        ("alinet", {"gate", "attention"}),
    ],
)
def test_the_defaults_move_every_gate_attention_and_sampler(task, name, layers):
    def moved(**settings):
        model = load_model(name)
        movement = model(model.settings_type(**settings)).fit(task).summary["movement"]
        return {layer: figures["moved"] for layer, figures in movement.items()}

    trained, fixed = moved(), moved(gate_rate=0, epochs=3)
    assert trained.keys() == layers
    assert min(trained.values()) > 0.03
    assert max(fixed.values()) < 0.005
