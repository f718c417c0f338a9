"""What values say of a pair before anything is learned from the data at hand.

Two small networks give log-likelihood ratios: one for each compared cell, and one for the two
records as a whole. benchmarks/value_prior.py trains them, on generated tables alone.
"""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ea_dgl.common.arrays import Arrays, Floats, Ints, load_arrays
from ea_dgl.common.compiled import kernel

WEIGHTS = Path(__file__).with_name("value_prior.safetensors")


class Network(NamedTuple):
    """One hidden layer, whose bias follows the context of each row.

    It runs without PyTorch, whose import takes longer than all the rest of `ea-dgl match`.
    """

    hidden: Floats
    """Shape (columns, width)."""
    hidden_bias: Floats
    context: Floats
    """Shape (width, context)."""
    out: Floats
    out_bias: float

    @classmethod
    def stored(cls, weights: Arrays, name: str) -> Self:
        """From the state of a `ContextNetwork` of value_networks.py."""
        # Idle units fill the layer up, since the compiled loop is quick only on 32 at a time.
        idle = (0, -len(weights[f"{name}.hidden.bias"]) % 32)
        return cls(
            np.ascontiguousarray(np.pad(weights[f"{name}.hidden.weight"].T, ((0, 0), idle))),
            np.pad(weights[f"{name}.hidden.bias"], idle),
            np.pad(weights[f"{name}.context.weight"], (idle, (0, 0))),
            np.pad(weights[f"{name}.out.weight"][0], idle),
            float(weights[f"{name}.out.bias"][0]),
        )

    def run(self, columns: Floats, contexts: Floats, which: Ints) -> Floats:
        biases = np.einsum("ij,kj->ik", contexts, self.context) + self.hidden_bias
        ratios, units = np.empty(len(columns), np.float32), np.empty_like(self.out)
        _run(self, np.ascontiguousarray(columns), biases, which.astype(np.int32), units, ratios)
        return ratios


@kernel
def _run(
    network: Network, columns: Floats, biases: Floats, which: Ints, units: Floats, ratios: Floats
) -> None:
    hidden, count = network.hidden, columns.shape[1]
    for row in range(len(columns)):
        for unit in range(len(units)):
            units[unit] = biases[which[row], unit]
        # Five columns at a time, or loading and storing the units takes most of the time.
        for at in range(0, count - 4, 5):
            for unit in range(len(units)):
                units[unit] += (
                    columns[row, at] * hidden[at, unit]
                    + columns[row, at + 1] * hidden[at + 1, unit]
                    + columns[row, at + 2] * hidden[at + 2, unit]
                    + columns[row, at + 3] * hidden[at + 3, unit]
                    + columns[row, at + 4] * hidden[at + 4, unit]
                )
        for at in range(count - count % 5, count):
            for unit in range(len(units)):
                units[unit] += columns[row, at] * hidden[at, unit]
        total = np.float32(network.out_bias)
        for unit in range(len(units)):
            # max(x, 0), in a form that the compiler turns into vector instructions.
            total += (units[unit] + abs(units[unit])) * np.float32(0.5) * network.out[unit]
        ratios[row] = total


class ValuePrior(NamedTuple):
    """The ratios are shares of the log of the number of entities, which singles one out."""

    cell: Network
    record: Network

    @classmethod
    def trained(cls) -> Self:
        weights = load_arrays(WEIGHTS)
        return cls(*(Network.stored(weights, name) for name in cls._fields))
