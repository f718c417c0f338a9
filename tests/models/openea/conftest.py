import numpy as np
import pytest
import torch

from ...train.by_hand import graph_of, task_of


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


@pytest.fixture
def twins():
    """Two copies of one graph of 40 entities, in which entity i is entity i. Ten are seeds."""
    rng = np.random.default_rng(0)
    triples = np.unique(rng.integers(0, [40, 4, 40], (200, 3)), axis=0)
    side = graph_of(40, triples)
    return task_of(side, side, seeds=[(at, at) for at in range(10)])
