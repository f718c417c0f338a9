"""The one training loop: reproducible, stopped on validation links, and resumable."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
import torch

from ea_dgl.common.errors import InputError
from ea_dgl.train.checkpoint import Checkpoint, copy_state, restore_state
from ea_dgl.train.learner import Learner
from ea_dgl.train.model import Task
from ea_dgl.train.settings import TrainingSettings

History = list[dict[str, float]]
_GENERATOR_LOCK = threading.RLock()


@contextmanager
def seeded(*random_seeds: int) -> Iterator[None]:
    """Set torch's random seed for this block alone. It is global, so threads take turns."""
    gpus = [torch.cuda.current_device()] if torch.cuda.is_initialized() else []
    with _GENERATOR_LOCK, torch.random.fork_rng(gpus):
        torch.manual_seed(int(np.random.SeedSequence(random_seeds).generate_state(1)[0]))
        yield


def train(learner: Learner, task: Task, settings: TrainingSettings) -> History:
    """Train in place, and leave the learner at its best check, or its last epoch without any."""
    optimiser = learner.to(task.device).train().optimiser(settings.learning_rate)
    folder = task.checkpoints
    state = Checkpoint.resume(folder, learner, optimiser) if folder else Checkpoint()
    history, saved_at = state.history, time.monotonic()
    behind = partial(_checks_since_best, history, len(task.validation))
    while len(history) < settings.epochs and behind() < settings.patience:
        step = len(history) + 1
        # A random seed per epoch, so that a resumed run draws the same numbers as a whole one.
        with seeded(settings.seed, step):
            history.append({"step": step, "loss": _run_epoch(learner, optimiser, step - 1)})
        due = step % settings.validate_every == 0 or step == settings.epochs
        if due and step >= learner.first_check and len(task.validation):
            history[-1] |= validate(learner, task)
            if not behind():
                state.best = copy_state(learner)
        if folder and time.monotonic() - saved_at >= settings.checkpoint_seconds:
            state.save(folder, learner, optimiser)
            saved_at = time.monotonic()
        task.progress(step, settings.epochs)
    learner.zero_grad()
    if state.best:
        restore_state(learner, state.best)
    return history


def validate(learner: Learner, task: Task) -> dict[str, float]:
    """Ranks each validation partner among all the right entities that are no seeds."""
    # Under `many_to_one`, a seed may have the same partner.
    among = np.union1d(task.unseeded()[1], task.validation[:, 1])
    links, others = (torch.tensor(each, device=task.device) for each in (task.validation, among))
    first, last = learner.validation_places(links, others)
    return {
        "validation_hits@1": float(((first == 1) / last).mean()),
        "validation_mrr": float((2 / (first + last)).mean()),
    }


def _run_epoch(learner: Learner, optimiser: torch.optim.Optimizer, epoch: int) -> float:
    values = []
    for loss in learner.losses(epoch):
        optimiser.zero_grad()
        loss.backward()
        if learner.gradient_limit:
            torch.nn.utils.clip_grad_norm_(learner.parameters(), learner.gradient_limit)
        optimiser.step()
        values.append(loss.item())
    mean = sum(values) / max(len(values), 1)
    if not math.isfinite(mean):
        raise InputError(f"Training diverged in epoch {epoch + 1}. Set a lower learning_rate.")
    return mean


def _checks_since_best(history: History, links: int) -> int:
    """The best check is the latest one whose MRR is close to the highest: within 2 / `links`, and
    0.01 at most. On few links so small a gap is noise, and stopping for it would lose progress."""
    marks = [row["validation_mrr"] for row in reversed(history) if "validation_mrr" in row]
    enough = max(marks, default=0) - min(2 / max(links, 1), 0.01)
    return next((since for since, mark in enumerate(marks) if mark >= enough), 0)
