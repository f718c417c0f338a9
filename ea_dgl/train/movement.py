"""How far training moved a network's gates, attention and sampling.

Each such layer gets the trained network's inputs twice: with its trained weights, and with those
that it started from. `moved` is the part of the mixture that went elsewhere, from 0 to 1. For a
gate that is the mean change of its values. For the others it is the mean total variation distance,
over the targets that have a choice. A layer that learned nothing has 0, however its inputs changed.
"""

from collections.abc import Callable
from contextlib import ExitStack
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from ea_dgl.nn.choosers import Chooser
from ea_dgl.nn.edges import Edges
from ea_dgl.nn.tensors import to_array

type Movement = dict[str, dict[str, float]]
"""By layer: `moved`, and for a gate `low` and `high`, between which 90% of its values lie."""


class MovementMeter:
    """Make it before the training."""

    def __init__(self, network: nn.Module) -> None:
        layers = network.named_modules()
        self._layers = {name: layer for name, layer in layers if isinstance(layer, Chooser)}
        self._starts = deepcopy(self._layers)

    def measure(self, use_network: Callable[[], object]) -> Movement:
        """Of the layers that this call uses."""
        movement: Movement = {}
        with ExitStack() as hooks, torch.no_grad():
            for name, layer in self._layers.items():
                note = partial(self._note, movement, name)
                hooks.enter_context(layer.register_forward_pre_hook(note, with_kwargs=True))
            if self._layers:
                use_network()
        return movement

    def _note(
        self, movement: Movement, name: str, layer: Chooser, inputs: Any, options: Any
    ) -> None:
        now = layer.shares(*inputs, **options)
        change = (now - self._starts[name].to(now.device).shares(*inputs, **options)).abs()
        if isinstance(edges := inputs[0], Edges):
            choosing = max(int((edges.in_degrees > 1).sum()), 1)
            figures = {"moved": float(change.sum()) / 2 / choosing}
        else:
            low, high = np.quantile(to_array(now), [0.05, 0.95])
            figures = {"moved": float(change.mean()), "low": float(low), "high": float(high)}
        movement[name] = {key: round(value, 3) for key, value in figures.items()}
