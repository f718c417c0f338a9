"""Step 4: from a pair's evidence to its log-odds against both entities staying unmatched."""

import math
from copy import copy
from typing import NamedTuple

import torch
from scipy.special import logit
from torch import Tensor
from torch.nn.functional import one_hot, pad, silu

from ea_dgl.common.arrays import Floats

# The weights before any learning, to which little data falls back. Other evidence starts at 0.
_PRIOR = {
    "degree_gap": -0.5,
    "neighbours.surprise": 4.3,
    "neighbours.unique": 4.0,
    "neighbours.parallel": 0.3,
    "neighbours.left_missing": -0.8,
    "neighbours.right_missing": -0.8,
    "neighbours.left_conflict": -0.4,
    "neighbours.right_conflict": -0.4,
    "left_detour": 0.8,
    "right_detour": 0.8,
    "kind": 0.8,
    "values.surprise": 3.5,
    "values.unique": 5.0,
    "values.left_missing": -0.8,
    "values.right_missing": -0.8,
    "values.left_conflict": -0.8,
    "values.right_conflict": -0.8,
    "values.words": 2.0,
    "values.words.high": 1.0,
    "name.trigrams": 3.0,
    "name.same_script": -4.0,
    "name.spelling": 2.0,
    "name.translated": 1.0,
    "name.translated.high": 1.0,
    "name.transcribed": 2.0,
    "name.meaning": 2.0,
    "name.meaning.high": 1.0,
}
_PRIOR_BIAS = -7.5
_PRIOR_UNMATCHED = 0.05
"""The share of entities without a partner for which the prior is calibrated."""
_FEW_ENTITIES = 1000
_STEPS = 25
_ROWS_PER_STEP = 40
_WRONG_SEEDS = 0.02
_TYPICAL_EVIDENCE = 0.7
_HIDDEN = 16
_BATCH = 256
_LEARNING_RATE = 0.04
# How hard each part of the weights is pulled back to the prior, in examples.
_PULL = (0.2, 0.1, 2.5, 0.1, 2.5)
_IMPOSSIBLE = -60.0


class Examples(NamedTuple):
    """Left entities with their candidates, padded to one width."""

    evidence: Tensor
    """Shape (rows, width, columns)."""
    log_free: Tensor
    """Shape (rows, width): the log chance that no rival has the candidate; -inf where padded."""
    partner: Tensor
    """Shape (rows,): the partner's place, or `width` if it is not among the candidates."""


class PairScorer:
    """A linear term, which starts at the prior, plus one small hidden layer, which starts at 0.

    All weights lie in one vector, with Adam written out: for so small a network, importing and
    calling torch's optimiser would take longer than the training.
    """

    def __init__(self, columns: list[str], entities: int, seed: int) -> None:
        # Among few entities, a resemblance is less likely to be chance.
        self._bias = _PRIOR_BIAS + 0.6 * max(math.log(_FEW_ENTITIES / entities), 0)
        self._shift = 0.0
        self._prior = torch.tensor([_PRIOR.get(name, 0.0) for name in columns])
        self._generator = torch.Generator().manual_seed(seed)
        count = len(columns)
        self._sizes = [count, 1, count * _HIDDEN, _HIDDEN, _HIDDEN]
        self._pull = torch.tensor(_PULL).repeat_interleave(torch.tensor(self._sizes))
        self._weights = torch.zeros(sum(self._sizes))
        self._weights.split(self._sizes)[2].normal_(0, count**-0.5, generator=self._generator)
        self._weights.requires_grad_()
        self._moments = torch.zeros(2, len(self._weights))
        self._steps = 0

    def _forward(self, evidence: Tensor) -> Tensor:
        linear, bias, into, hidden_bias, out = self._weights.split(self._sizes)
        into = into.view(-1, _HIDDEN)
        # What is learned acts on centred evidence, and so leaves the bias alone.
        hidden = silu(torch.addmm(hidden_bias - _TYPICAL_EVIDENCE * into.sum(0), evidence, into))
        offset = self._bias + self._shift + 4 * bias - _TYPICAL_EVIDENCE * linear.sum()
        log_odds: Tensor = evidence @ (self._prior + linear) + hidden @ out + offset
        return log_odds

    def log_odds(self, evidence: Floats) -> Floats:
        with torch.no_grad():
            return self._forward(torch.from_numpy(evidence)).numpy()

    def frozen(self) -> "PairScorer":
        """A copy that further learning leaves alone."""
        other = copy(self)
        other._weights = self._weights.detach().clone()
        return other

    def expect(self, unmatched: float) -> None:
        """Move the prior to this share of entities without a partner."""
        self._shift = min(logit(_PRIOR_UNMATCHED) - logit(unmatched), 0)

    def loss(self, examples: Examples, unmatched: float) -> Tensor:
        """A softmax over each row's candidates and "none of these".

        Every example has a partner, but the share `unmatched` of real entities has none. So each
        row also stands without its partner, as a case where "none" is right.
        """
        rows, width, _ = examples.evidence.shape
        logits = self._forward(examples.evidence.flatten(0, 1)).view(rows, width)
        logits = pad((logits + examples.log_free).clamp(min=_IMPOSSIBLE), (0, 1))
        is_partner = one_hot(examples.partner, width + 1).bool()
        with_partner = logits.logsumexp(1) - (logits * is_partner).sum(1)
        # A wrong seed looks like a sure pair that is said to be none, and must not teach doubt.
        excuse = _WRONG_SEEDS * is_partner[:, width]
        with_partner = -torch.logaddexp(-with_partner, excuse.clamp(min=1e-30).log())
        without = logits.masked_fill(pad(is_partner[:, :width], (0, 1)), _IMPOSSIBLE).logsumexp(1)
        without = without * ~is_partner[:, width]
        return (with_partner + unmatched / (1 - unmatched) * without).mean()

    def learn(self, examples: Examples, unmatched: float) -> float:
        """Go on from the weights so far. Returns the last steps' loss."""
        rows = len(examples.partner)
        steps = max(_STEPS, rows // _ROWS_PER_STEP) * (1 if self._steps else 2)
        losses = []
        for step in range(steps):
            batch = torch.randint(rows, (min(rows, _BATCH),), generator=self._generator)
            loss = self.loss(Examples(*(part[batch] for part in examples)), unmatched)
            (gradient,) = torch.autograd.grad(loss, self._weights)
            self._adam(gradient, rows, _LEARNING_RATE * (1.05 - step / steps))
            losses.append(loss.item())
        return math.fsum(losses[-10:]) / 10

    @torch.no_grad()
    def _adam(self, gradient: Tensor, rows: int, rate: float) -> None:
        gradient += self._pull / rows * self._weights
        self._steps += 1
        mean = self._moments[0].lerp_(gradient, 0.1) / (1 - 0.9**self._steps)
        square = self._moments[1].lerp_(gradient**2, 0.01) / (1 - 0.99**self._steps)
        self._weights -= rate * mean / (square.sqrt() + 1e-8)
