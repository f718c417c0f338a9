"""Trains the networks that weigh values before `pairgraph` has learned from the data at hand.

    python benchmarks/value_prior.py [--tasks N]

They see generated tables only, so every public data set is new to them. The script overwrites
value_prior.safetensors in the package.
"""

from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ea_dgl.datasets.synthetic.records import generate_records
from ea_dgl.features.cells import cells_of
from ea_dgl.features.statements import NAME
from ea_dgl.models.pairgraph.value_networks import TrainablePrior
from ea_dgl.models.pairgraph.value_prior import WEIGHTS
from ea_dgl.models.pairgraph.values import Values
from ea_dgl.scoring.pairs import pair_keys

ROWS_PER_TASK = 100
RANDOM_PARTNERS = 2
TASKS_PER_STEP = 8
EPOCHS = 40


class Examples(NamedTuple):
    cells: Tensor
    pair: Tensor
    """Of each cell."""
    slot: Tensor
    cell_context: Tensor
    records: Tensor
    record_context: Tensor
    log_count: Tensor
    match_prior: Tensor
    weight: Tensor
    is_link: Tensor


def stated_in(table: pl.DataFrame) -> pl.DataFrame:
    """A generated table as rows of `entity`, `attribute` and `text`."""
    attribute = pl.col("attribute").str.strip_prefix("column").cast(pl.Int32, strict=False)
    cells = table.unpivot(index="id", variable_name="attribute").drop_nulls()
    entity = pl.col("id").alias("entity").str.slice(1).cast(pl.Int32)
    return cells.select(entity, attribute.fill_null(NAME), text="value")


def examples(number: int) -> Examples:
    """A sample of one generated task's pairs, each weighted by how many it stands for."""
    rng = np.random.default_rng(number)
    count, overlap = round(100 * 40 ** rng.random()), 0.03 + 0.97 * rng.random() ** 1.5
    task = generate_records(count, overlap=overlap, noise=rng.random() ** 1.3, random_seed=number)
    sides = enumerate([task.left, task.right])
    stated = pl.concat(stated_in(table).with_columns(side=side) for side, table in sides)
    same_ids = np.arange(20).repeat(2).reshape(-1, 2)[: rng.choice([2, 20])]
    values = Values(
        cells_of(stated, [count, count])
        | {"same_attributes": same_ids, "name_attributes": same_ids[0]},
        count,
        same_ids[:0],
    )

    links = task.gold.drop_nulls().select(pl.all().str.slice(1).cast(pl.Int32)).to_numpy()
    # Where links are rare, they are drawn more often, and weigh less.
    has_partner = np.isin(np.arange(count), links[:, 0])
    chance = np.where(has_partner, 0.5 / overlap, 0.5 / (1.01 - overlap)) * ROWS_PER_TASK / count
    rows = np.flatnonzero(rng.random(count) < chance)
    proposed = [*values.propose(rows), links[np.isin(links[:, 0], rows)].T]
    listed = np.unique(np.concatenate([pair_keys(*pairs) for pairs in proposed]))
    others = pair_keys(rows.repeat(RANDOM_PARTNERS), rng.integers(count, size=2 * len(rows)))
    keys = np.union1d(listed, others)
    found = values.of(keys >> 32, keys.astype(np.int32))
    stands_for = np.where(np.isin(keys, listed), 1, count / RANDOM_PARTNERS)
    stands_for = stands_for / chance[keys >> 32].clip(max=1) / (count * overlap**0.5)
    per_pair = [
        np.full(len(keys), values.log_count),
        np.full(len(keys), np.log(overlap / count)),
        stands_for * found.comparable,
        np.isin(keys, pair_keys(*links.T)),
    ]
    return Examples(
        torch.from_numpy(found.cells.columns.copy()),
        torch.from_numpy(found.cells.pair.astype(np.int64)),
        torch.from_numpy(found.slot.astype(np.int64)),
        torch.from_numpy(values.cell_context),
        torch.from_numpy(found.records),
        torch.from_numpy(values.record_context[None]),
        *(torch.from_numpy(column.astype(np.float32)) for column in per_pair),
    )


def loss(prior: TrainablePrior, task: Examples) -> Tensor:
    cells = prior.cell(task.cells, task.cell_context, task.slot)
    records = prior.record(
        task.records, task.record_context, torch.zeros(len(task.records), dtype=int)
    )
    log_odds = task.match_prior + task.log_count * records.index_add(0, task.pair, cells)
    fit = binary_cross_entropy_with_logits(log_odds, task.is_link, task.weight, reduction="sum")
    return fit + 0.005 * cells.square().mean()


def train[Prior: torch.nn.Module, Task](
    kind: type[Prior],
    loss: Callable[[Prior, Task], Tensor],
    tasks: list[Task],
    epochs: int,
    weights: Path,
) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    prior = kind()
    with torch.no_grad():
        for network in (prior.cell, prior.record):
            network.out.weight.mul_(0.1)
            network.out.bias.zero_()
    optimiser = torch.optim.AdamW(prior.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 0.01, epochs * -(-len(tasks) // TASKS_PER_STEP)
    )
    for epoch in range(epochs):
        total = 0.0
        for batch in torch.randperm(len(tasks)).split(TASKS_PER_STEP):
            optimiser.zero_grad()
            value = torch.stack([loss(prior, tasks[at]) for at in batch]).sum()
            value.backward()
            torch.nn.utils.clip_grad_norm_(prior.parameters(), 5)
            optimiser.step()
            schedule.step()
            total += value.item()
        print(f"Epoch {epoch + 1}: loss {total / len(tasks):.4f}", flush=True)
    save_file(prior.state_dict(), weights)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=1200)
    tasks = [examples(number) for number in range(parser.parse_args().tasks)]
    train(TrainablePrior, loss, tasks, EPOCHS, WEIGHTS)


if __name__ == "__main__":
    main()
