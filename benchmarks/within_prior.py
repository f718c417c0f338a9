"""Trains the networks with which `resolve` weighs two records of one source.

    python benchmarks/within_prior.py [--tasks N]

They see generated tables only, so every public data set is new to them. The script overwrites
within/prior.safetensors in the package.
"""

from argparse import ArgumentParser

import numpy as np
import polars as pl
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from value_prior import stated_in, train

from ea_dgl.datasets.synthetic.sources import generate_sources
from ea_dgl.features.own_cells import own_cells_of
from ea_dgl.models.pairgraph.within.prior import (
    PASSES,
    WEIGHTS,
    Pairs,
    Sample,
    WithinPrior,
    sampled_pairs,
)
from ea_dgl.models.pairgraph.within.values import OwnValues

ROWS_PER_TASK = 400
FARTHER_PAIRS = 300
EPOCHS = 90
STEPS_PER_CONTEXT = 6
EASY_SHARE = 0.08


class Examples:
    """One generated source. Its contexts follow the networks, but only every few steps."""

    def __init__(self, sample: Sample, is_duplicate: Tensor) -> None:
        self.sample, self.is_duplicate, self.steps = sample, is_duplicate, 0

    def loss(self, prior: WithinPrior) -> Tensor:
        if self.steps % STEPS_PER_CONTEXT == 0:
            self._refresh(prior)
        context = self.contexts[min(int(torch.randint(PASSES + 1, ())), PASSES - 1)]
        self.steps += 1
        log_odds = prior(self.pairs, context, self.sample.log_count)[1]
        return binary_cross_entropy_with_logits(log_odds, self.labels, self.weight, reduction="sum")

    @torch.no_grad()
    def _refresh(self, prior: WithinPrior) -> None:
        """Most pairs are plainly no duplicates, and a few of those stand for the rest."""
        self.contexts, log_odds = zip(*prior.passes(self.sample), strict=True)
        error = (torch.stack(log_odds).sigmoid() - self.is_duplicate).abs().amax(dim=0)
        chance = (EASY_SHARE + 10 * error + 0.2 * self.is_duplicate).clamp(max=1)
        kept, pairs = torch.rand(len(chance)) < chance, self.sample.pairs
        cells = kept[pairs.pair]
        renumbered = (kept.cumsum(0) - 1)[pairs.pair[cells]]
        self.pairs = Pairs(pairs.cells[cells], renumbered, pairs.slot[cells], pairs.records[kept])
        self.labels = self.is_duplicate[kept]
        # Where duplicates are rare, each mistake matters more.
        self.weight = (40 + self.is_duplicate.sum()) ** -0.5 / 6 / chance[kept]


def examples(number: int) -> Examples:
    rng = np.random.default_rng(number)
    rows = round(12 * 300 ** rng.random() ** 0.5)
    share = rng.choice([0, 0.005 * 20 ** rng.random(), rng.uniform(0.1, 1)], p=[0.22, 0.38, 0.4])
    copies = rng.choice([1, rng.uniform(1, 4), 30 ** rng.random()], p=[0.4, 0.4, 0.2])
    # Many copies of one thing are found only where copies are common, or are quite equal.
    copies = copies if share > 0.1 else min(copies, rng.uniform(1, 2))
    task = generate_sources(
        1,
        max(round(rows / (1 + share * copies)), 6),
        coverage=1,
        duplicates=share,
        copies=copies,
        look_alikes=rng.choice([0, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7]),
        noise=rng.random() ** 1.5,
        random_seed=number,
    )
    table = task.tables["source1"]
    if rng.random() < 0.1:
        # A second key or a time stamp, on which copies differ as much as strangers.
        stamps = rng.integers(10 ** rng.integers(4, 10), size=len(table))
        table = table.with_columns(column19=pl.Series(stamps).cast(pl.String))
    if rng.random() < 0.15 and table.width > 2:
        is_named = pl.Series(rng.random(len(table)) > 0.5 * rng.random())
        table = table.with_columns(pl.when(is_named | pl.nth(2).is_null()).then(pl.nth(1)))
    arrays = own_cells_of(stated_in(table), len(table))
    values, record = OwnValues(arrays), arrays["record"]
    thing = task.gold.sort(pl.col("id").str.slice(1).cast(pl.Int32))["cluster"].to_numpy()
    first, last = np.zeros((2, record.max() + 1), np.int64)
    first[record[::-1]], last[record] = thing[::-1], thing

    chosen = np.flatnonzero(values.described)[:ROWS_PER_TASK]
    near = sampled_pairs(values, chosen)
    # Clustering also asks about farther neighbours, and about the neighbours' neighbours.
    starts = rng.choice(chosen, FARTHER_PAIRS)
    ends = values.nearest[starts, rng.integers(10, size=len(starts))]
    onward = values.nearest[values.nearest[starts, 0], rng.integers(6, size=len(starts))]
    ends = np.where(rng.random(len(starts)) < 0.5, ends, onward)
    is_pair = (ends >= 0) & (ends != starts)
    left, right = np.append(near[0], starts[is_pair]), np.append(near[1], ends[is_pair])
    row = np.append(np.searchsorted(chosen, near[0]), np.full(is_pair.sum(), len(chosen)))
    pairs = Pairs.of(values, left, right, values.of(left, right))
    sample = Sample(pairs, torch.from_numpy(row), len(chosen), values.slot_count, values.log_count)
    return Examples(sample, torch.from_numpy(first[left] == last[right]).float())


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=2000)
    tasks = [examples(number) for number in range(parser.parse_args().tasks)]
    train(WithinPrior, lambda prior, task: task.loss(prior), tasks, EPOCHS, WEIGHTS)


if __name__ == "__main__":
    main()
