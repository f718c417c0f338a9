"""The match weight of a pair's neighbourhood, from a small network that hidden seeds train."""

import math
from copy import copy
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot, pad, silu

from ea_dgl.common.arrays import Floats
from ea_dgl.models.pairgraph.tuning import PairGraphSettings

_STEPS = 25
_ROWS_PER_STEP = 40
_TYPICAL_EVIDENCE = 0.7
_HIDDEN = 16
_BATCH = 256
_BIAS_UNIT = 4
_IMPOSSIBLE = -60.0


class Examples(NamedTuple):
    """Left entities with their candidates, padded to one width."""

    evidence: Tensor
    """Shape (rows, width, columns)."""
    offset: Tensor
    """Shape (rows, width): the log-odds from all but the structure; -inf where padded."""
    partner: Tensor
    """Shape (rows,): the partner's place, or `width` if it is not among the candidates."""


def first_weights(settings: PairGraphSettings) -> dict[str, float]:
    """Other columns start at 0."""
    weights = {
        "neighbours.surprise": settings.weight_surprise,
        "neighbours.unique": settings.weight_unique,
        "neighbours.parallel": settings.weight_parallel,
        "types.degree_gap": -settings.weight_degree_gap,
        "types.score": settings.weight_type,
    }
    for side in ("left", "right"):
        weights[f"neighbours.{side}_missing"] = -settings.weight_missing
        weights[f"neighbours.{side}_conflict"] = -settings.weight_conflict
        weights[f"two_hop.{side}"] = settings.weight_two_hop
    return weights


class StructureScorer:
    """A linear term, which starts at `first_weights`, plus a hidden layer, which starts at 0.

    Learning gives a new scorer, so that a round can go on using the old one.
    """

    def __init__(self, columns: list[str], settings: PairGraphSettings) -> None:
        self.columns, self._settings = columns, settings
        self._first = torch.zeros(count := len(columns))
        for name, weight in first_weights(settings).items():
            if name not in columns:
                raise ValueError(f"No evidence column is named {name}.")
            self._first[columns.index(name)] = weight
        self._sizes = [count, 1, count * _HIDDEN, _HIDDEN, _HIDDEN]
        linear, hidden = settings.linear_pull, settings.hidden_pull
        pulls = torch.tensor([linear, linear / 2, hidden, linear / 2, hidden])
        self._pull = pulls.repeat_interleave(torch.tensor(self._sizes))
        self._weights = torch.zeros(sum(self._sizes))
        generator = torch.Generator().manual_seed(settings.seed)
        self._weights.split(self._sizes)[2].normal_(0, count**-0.5, generator=generator)
        self._moments = torch.zeros(2, len(self._weights))
        self._steps = 0
        self.trust = 0.0
        """How much of what it has learned is used: from 0 with no examples, to nearly 1."""

    def layers(self) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
        """The linear weights, their bias, and the hidden layer's input, bias and output."""
        linear, bias, into, hidden_bias, out = self._weights.split(self._sizes)
        into, trust = into.view(-1, _HIDDEN), 1 if self._weights.requires_grad else self.trust
        # What is learned acts on centred evidence, and so leaves the biases alone.
        bias = _BIAS_UNIT * bias - _TYPICAL_EVIDENCE * linear.sum()
        hidden_bias = hidden_bias - _TYPICAL_EVIDENCE * into.sum(0)
        return self._first + trust * linear, trust * bias, into, hidden_bias, trust * out

    def _forward(self, evidence: Tensor) -> Tensor:
        linear, bias, into, hidden_bias, out = self.layers()
        weights: Tensor = evidence @ linear + silu(torch.addmm(hidden_bias, evidence, into)) @ out
        return weights + bias

    def total(self, evidence: Floats, discount: float = 1) -> Floats:
        """The `discount` multiplies what the evidence adds, and not the bias."""
        bias = self._forward(torch.zeros(1, len(self.columns)))
        return torch.lerp(bias, self._forward(torch.from_numpy(evidence)), discount).numpy()

    def by_column(self, evidence: Floats) -> Floats:
        """Each column's part of the total, less the total of no evidence at all.

        A hidden unit's change is shared in proportion to what each column puts in (DeepLIFT).
        """
        linear, _, into, hidden_bias, out = self.layers()
        rows = torch.from_numpy(evidence)
        change = rows @ into
        change = change.where(change.abs() > 1e-3, 1e-3)
        slopes = (silu(hidden_bias + change) - silu(hidden_bias)) / change
        parts: Floats = (rows * (linear + (slopes * out) @ into.T)).numpy()
        return parts

    def shifted(self, log_odds: float) -> Self:
        other = copy(self)
        other._weights = self._weights.clone()
        other._weights.split(self._sizes)[1].add_(log_odds / _BIAS_UNIT)
        return other

    def doubting_neighbours(self, log_odds: float) -> Self:
        """With this much taken off every pair that shares a neighbour."""
        other = copy(self)
        other._first = self._first.clone()
        other._first[self.columns.index("neighbours.any")] = -log_odds
        return other

    def loss(self, examples: Examples, unmatched: float) -> Tensor:
        """A softmax over each row's candidates and "none of these".

        Every example has a partner, but the share `unmatched` of real entities has none. So each
        row also stands without its partner, as a case where "none" is right.
        """
        rows, width, _ = examples.evidence.shape
        logits = self._forward(examples.evidence.flatten(0, 1)).view(rows, width)
        logits = pad((logits + examples.offset).clamp(min=_IMPOSSIBLE), (0, 1))
        is_partner = one_hot(examples.partner, width + 1).bool()
        with_partner = logits.logsumexp(1) - (logits * is_partner).sum(1)
        # A wrong seed looks like a sure pair that is said to be none, and must not teach doubt.
        excuse = self._settings.wrong_seeds * is_partner[:, width]
        with_partner = -torch.logaddexp(-with_partner, excuse.clamp(min=1e-30).log())
        without = logits.masked_fill(pad(is_partner[:, :width], (0, 1)), _IMPOSSIBLE).logsumexp(1)
        without = without * ~is_partner[:, width]
        return (with_partner + unmatched / (1 - unmatched) * without).mean()

    def taught(self, examples: Examples, unmatched: float, trust: float) -> tuple[Self, float]:
        """Goes on from the weights so far. Also gives the last steps' loss."""
        other, rows = copy(self), len(examples.partner)
        other._weights = self._weights.clone().requires_grad_()
        other._moments = self._moments.clone()
        steps = max(_STEPS, rows // _ROWS_PER_STEP) * (1 if self._steps else 2)
        rng, losses = np.random.default_rng([self._settings.seed, self._steps]), []
        for step in range(steps):
            batch = torch.from_numpy(rng.integers(rows, size=min(rows, _BATCH)))
            loss = other.loss(Examples(*(part[batch] for part in examples)), unmatched)
            (gradient,) = torch.autograd.grad(loss, other._weights)
            other._adam(gradient, rows, self._settings.learning_rate * (1.05 - step / steps))
            losses.append(loss.item())
        other._weights = other._weights.detach()
        other.trust = trust
        return other, math.fsum(losses[-10:]) / 10

    @torch.no_grad()
    def _adam(self, gradient: Tensor, rows: int, rate: float) -> None:
        # torch's optimisers import its compiler, which takes a quarter of a whole run.
        gradient += self._pull / rows * self._weights
        self._steps += 1
        mean = self._moments[0].lerp_(gradient, 0.1) / (1 - 0.9**self._steps)
        square = self._moments[1].lerp_(gradient**2, 0.01) / (1 - 0.99**self._steps)
        self._weights -= rate * mean / (square.sqrt() + 1e-8)
