"""Trains the networks with which `resolve` weighs two records of one source.

    python benchmarks/within_prior.py [--tasks N]

They see generated tables only, so every public data set is new to them. The script overwrites
within/prior.safetensors in the package.
"""

from argparse import ArgumentParser
from typing import NamedTuple

import numpy as np
import polars as pl
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from value_prior import stated_in, train

from ea_dgl.datasets.synthetic.sources import generate_sources
from ea_dgl.features.own_cells import own_cells_of
from ea_dgl.models.pairgraph.within.prior import WEIGHTS, Pairs, Sample, WithinPrior, sampled_pairs
from ea_dgl.models.pairgraph.within.values import OwnValues

ROWS_PER_TASK = 400
FARTHER_PAIRS = 300
EPOCHS = 24


class Examples(NamedTuple):
    sample: Sample
    is_duplicate: Tensor
    weight: float


def examples(number: int) -> Examples:
    rng = np.random.default_rng(number)
    rows = round(30 * 120 ** rng.random() ** 0.6)
    share = rng.choice([0, 0.005 * 20 ** rng.random(), rng.uniform(0.1, 1)], p=[0.25, 0.35, 0.4])
    copies = rng.choice([1, rng.uniform(1, 4), 30 ** rng.random()], p=[0.4, 0.4, 0.2])
    task = generate_sources(
        1,
        max(round(rows / (1 + share * copies)), 15),
        coverage=1,
        duplicates=share,
        copies=copies,
        look_alikes=rng.choice([0, 0.05, 0.15, 0.3, 0.5, 0.7]),
        noise=rng.random() ** 1.5,
        random_seed=number,
    )
    table = task.tables["source1"]
    if rng.random() < 0.1:
        # A second key or a time stamp, on which copies differ as much as strangers.
        stamps = rng.integers(10 ** rng.integers(4, 10), size=len(table))
        table = table.with_columns(column9=pl.Series(stamps).cast(pl.String))
    arrays = own_cells_of(stated_in(table), len(table))
    values, record = OwnValues(arrays), arrays["record"]
    thing = task.gold.sort(pl.col("id").str.slice(1).cast(pl.Int32))["cluster"].to_numpy()
    first, last = np.zeros((2, record.max() + 1), np.int64)
    first[record[::-1]], last[record] = thing[::-1], thing

    chosen = np.flatnonzero(values.described)[:ROWS_PER_TASK]
    near = sampled_pairs(values, chosen, np.flatnonzero(np.bincount(record) > 1))
    # Clustering also asks about farther neighbours, and about the neighbours' neighbours.
    starts = rng.choice(chosen, FARTHER_PAIRS)
    ends = values.nearest[starts, rng.integers(10, size=len(starts))]
    onward = values.nearest[values.nearest[starts, 0], rng.integers(6, size=len(starts))]
    ends = np.where(rng.random(len(starts)) < 0.5, ends, onward)
    is_pair = (ends >= 0) & (ends != starts)
    left, right = np.append(near[0], starts[is_pair]), np.append(near[1], ends[is_pair])
    row = np.append(np.searchsorted(chosen, near[0]), np.full(is_pair.sum(), len(chosen)))
    pairs = Pairs.of(values, left, right, values.of(left, right))
    pairs = pairs._replace(cells=pairs.cells.clone())
    sample = Sample(pairs, torch.from_numpy(row), len(chosen), values.slot_count, values.log_count)
    is_duplicate = torch.from_numpy(first[left] == last[right]).float()
    # Where duplicates are rare, each mistake matters more.
    return Examples(sample, is_duplicate, (20 + is_duplicate.sum().item()) ** -0.6 / 4)


def loss(prior: WithinPrior, task: Examples) -> Tensor:
    fits = [
        binary_cross_entropy_with_logits(log_odds, task.is_duplicate, reduction="sum")
        for _, log_odds in prior.passes(task.sample)
    ]
    return task.weight * (0.25 * fits[0] + 0.25 * fits[1] + 0.5 * fits[2])


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=1500)
    tasks = [examples(number) for number in range(parser.parse_args().tasks)]
    train(WithinPrior, loss, tasks, EPOCHS, WEIGHTS)


if __name__ == "__main__":
    main()
