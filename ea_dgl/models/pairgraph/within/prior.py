"""The value networks for pairs within one source.

Two sources can hold a thing once each, so rivals show what a look-alike is. One source has no such
rule. Instead the networks judge a sample of the pairs a few times over. Each time they are told
how many pairs they believed before, and how those pairs differ from the near misses, field by
field. This does the work of expectation-maximisation, but cannot drift to a wrong kind of pair,
such as the tracks of one album. benchmarks/within_prior.py trains them, on generated tables alone.
"""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.models.pairgraph.comparison import CELL_COLUMNS
from ea_dgl.models.pairgraph.value_networks import ContextNetwork
from ea_dgl.models.pairgraph.values import RECORD_COLUMNS, ValueEvidence
from ea_dgl.models.pairgraph.within.differences import DIFFERENCE_COLUMNS, differences
from ea_dgl.models.pairgraph.within.values import OwnValues

WEIGHTS = Path(__file__).with_name("prior.safetensors")
PASSES = 3
SAMPLED_NEIGHBOURS = 3
_COLUMNS = (*CELL_COLUMNS, *DIFFERENCE_COLUMNS)
_WATCHED = [
    _COLUMNS.index(name)
    for name in (
        "trigrams.high",
        "words.low",
        "worst_word.low",
        "closeness",
        "usual.low",
        "one_edit",
    )
]
_COSINE_STEPS = torch.tensor([0.3, 0.45, 0.6, 0.7, 0.8, 0.9, 0.99])
_BELIEF_STEPS = torch.tensor([-7.0, -5, -3, -1.5, 0, 1.5, 3.5]).sigmoid()
_RECORD_CONTEXT = len(_COSINE_STEPS) + len(_BELIEF_STEPS) + 5 + 2 * len(_WATCHED)
_CELL_CONTEXT = 2 * (len(_WATCHED) + 1) + _RECORD_CONTEXT
_SUMMARY, _OWN_RECORD_COLUMNS, _SUMS = 32, 5, 4
_RARE = 0.002
"""Shares of the records below this one all look alike to the networks."""


class Pairs(NamedTuple):
    """Compared pairs, as the networks take them."""

    cells: Tensor
    pair: Tensor
    slot: Tensor
    records: Tensor

    @classmethod
    def of(cls, values: OwnValues, left: Ints, right: Ints, found: ValueEvidence) -> Self:
        # How alike each end's nearest is tells a pair from the next best.
        best = np.sort([values.best_cosine[left], values.best_cosine[right]], axis=0)
        fullness = np.sort([values.fullness[left], values.fullness[right]], axis=0)
        records = np.column_stack([found.records, *best, *fullness, left == right]).astype(
            np.float32
        )
        indexes = found.cells.pair.astype(np.int64), found.slot.astype(np.int64)
        cells = np.hstack(
            [found.cells.columns, differences(values.cells, values.spellings, found.cells)]
        )
        return cls(*map(torch.from_numpy, (cells, *indexes, records)))

    def column(self, name: str) -> Floats:
        column: Floats = self.cells[:, _COLUMNS.index(name)].numpy()
        return column


class Sample(NamedTuple):
    """Some records' pairs with their nearest, and with their equal copies."""

    pairs: Pairs
    row: Tensor
    """Of each pair: its place among the sampled records, or `rows` if it is only to be judged."""
    rows: int
    slots: int
    log_count: float


class Context(NamedTuple):
    cells: Tensor
    """Per slot."""
    records: Tensor


class WithinPrior(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.field_summary = nn.Linear(_CELL_CONTEXT, _SUMMARY)
        self.source_summary = nn.Linear(_RECORD_CONTEXT, _SUMMARY)
        self.cell = ContextNetwork(len(_COLUMNS), _SUMMARY, 48)
        self.record = ContextNetwork(
            len(RECORD_COLUMNS) + _OWN_RECORD_COLUMNS + _SUMS, _SUMMARY, 48
        )

    @classmethod
    def trained(cls) -> "WithinPrior":
        prior = cls()
        prior.load_state_dict(load_file(WEIGHTS))
        return prior.requires_grad_(False)

    def forward(self, pairs: Pairs, context: Context, log_count: float) -> tuple[Tensor, Tensor]:
        """The weight of each cell, and the log-odds of each pair, which include them."""
        cells = self.cell(pairs.cells, self.field_summary(context.cells).relu(), pairs.slot)
        slips, others = (
            pairs.cells[:, _COLUMNS.index("one_edit")],
            pairs.cells[:, _COLUMNS.index("worst_word.low")],
        )
        parts = torch.stack([cells.clamp(min=0), cells.clamp(max=0), slips / 2, others / 3], dim=1)
        sums = torch.zeros(len(pairs.records), _SUMS).index_add(0, pairs.pair, parts)
        whole = torch.cat([pairs.records, sums.tanh()], dim=1)
        source = self.source_summary(context.records[None]).relu()
        rest = self.record(whole, source, torch.zeros(len(whole), dtype=torch.long))
        return log_count * cells, log_count * (sums[:, 0] + sums[:, 1] + rest - 1)

    def passes(self, sample: Sample) -> list[tuple[Context, Tensor]]:
        """Each pass's context, and the log-odds that the sample gets under it."""
        believed = sample.pairs.records[:, 0].clamp(0, 1) ** 12
        found = []
        for number in range(PASSES):
            context = _context(sample, believed, is_first=number == 0)
            found.append((context, self(sample.pairs, context, sample.log_count)[1]))
            believed = found[-1][1].detach().sigmoid()
        return found


def _context(sample: Sample, believed: Tensor, *, is_first: bool) -> Context:
    pairs, counted = sample.pairs, sample.row < sample.rows
    cosine = pairs.records[:, 0].clamp(0, 1)
    believed, missed = believed * counted, (1 - believed) * cosine**4 * counted

    def shares(by_pair: Tensor, steps: Tensor) -> Tensor:
        best = torch.zeros(sample.rows + 1).scatter_reduce(0, sample.row, by_pair, "amax")[:-1]
        return _scaled((best[:, None] > steps).sum(dim=0) / sample.rows)

    totals = [
        _scaled(believed.sum() / sample.rows / SAMPLED_NEIGHBOURS),
        _scaled(missed.sum() / sample.rows / SAMPLED_NEIGHBOURS),
        (believed * cosine).sum() / (believed.sum() + 0.5),
        torch.tensor(min(sample.log_count / 8, 1)),
        torch.tensor(float(is_first)),
    ]
    steps = shares(cosine, _COSINE_STEPS), shares(believed, _BELIEF_STEPS)

    watched = torch.cat([torch.ones(len(pairs.cells), 1), pairs.cells[:, _WATCHED]], dim=1)
    by_slot, overall = [], []
    for weight in (believed, missed):
        sums = torch.zeros(sample.slots, watched.shape[1])
        sums.index_add_(0, pairs.slot, watched * weight[pairs.pair, None])
        by_slot += [sums[:, :1] / (weight.sum() + 0.5), sums[:, 1:] / (sums[:, :1] + 0.5)]
        overall.append(sums[:, 1:].sum(dim=0) / (sums[:, 0].sum() + 2))
    records = torch.cat([*steps, *overall, torch.stack(totals)])
    return Context(torch.cat([*by_slot, records.expand(sample.slots, -1)], dim=1), records)


def _scaled(share: Tensor) -> Tensor:
    """From 0 for none to about 1 for all."""
    return (1 + share / _RARE).log() / 6


def sampled_pairs(values: OwnValues, rows: Ints) -> tuple[Ints, Ints]:
    """For a `Sample` of these records."""
    left, right = values.neighbours(rows, SAMPLED_NEIGHBOURS)
    own = np.intersect1d(rows, values.copied)
    return np.append(left, own), np.append(right, own)
