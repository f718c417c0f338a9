"""Which rounds are run: links spread, doubtful seeds are set aside, and the scores settle."""

from concurrent.futures import Executor

import numpy as np

from ea_dgl.common.arrays import Arrays, Ints
from ea_dgl.models.pairgraph.ground import Ground
from ea_dgl.models.pairgraph.search import Search
from ea_dgl.train.model import Task

_MOST_HIDDEN = 3000
_FEWEST_HIDDEN = 100
# Text more than doubles the kinds of evidence that there are to weigh: it takes more hidden
# seeds, and a round more.
_FEWEST_HIDDEN_WITH_TEXT = 250
# With and without hidden seeds: the number of closing rounds, and the hope (see Beliefs).
_TAUGHT = (4, 1.2)
_UNTAUGHT = (7, 0.0)
_STILL_SPREADING = 1.03
_FIRST_ROUNDS = 3
_SECOND_THOUGHTS = 2
_ROUNDS_TO_RECOVER = 5


def align(
    task: Task, ground: Ground, pool: Executor, rounds: int, seed: int
) -> tuple[Search, Arrays]:
    """The finished search, and the seeds that it doubts."""
    # The user's answers bind. Seeds may be hidden for a while, or be found wrong.
    seeds = task.seeds[~np.isin(task.seeds[:, 0], task.confirmed[:, 0])]
    has_text = bool(task.features["values"])
    hidden = _to_hide(seeds, has_text, seed)
    shown = task.seeds if hidden is None else _without(task.seeds, hidden[:, 0])
    closing, hope = _UNTAUGHT if hidden is None else _TAUGHT
    search = Search(ground, pool, seed, hope)

    def report(to_come: int) -> None:
        task.progress(len(search.history), len(search.history) + to_come)

    found: list[float] = []
    for number in range(rounds):
        if number >= _FIRST_ROUNDS + has_text and found[-1] <= _STILL_SPREADING * found[-2]:
            break
        # Entities that settled early, under a scorer that knew little, get a second look.
        second_look = number == _FIRST_ROUNDS - 1
        search.step(shown, hidden, everyone=number < _FIRST_ROUNDS, settled_too=second_look)
        found.append(search.history[-1]["confident_pairs"])
        report(closing + 1)

    # Where most links came late, they rest on long chains of guesses.
    if found[-1] > 2 * found[:_FIRST_ROUNDS][-1]:
        for _ in range(_SECOND_THOUGHTS):
            search.forget_weaker_half()
            for number in range(_ROUNDS_TO_RECOVER):
                search.step(shown, hidden, everyone=number < 2)
                report(closing + 1)

    # The last rounds use every seed that held up.
    suspects = search.suspects(seeds)
    trusted = _without(task.seeds, suspects["left_entity:left"])
    for number in range(closing):
        if hidden is not None:
            search.step(trusted, None, everyone=number == 0)
        elif number < closing // 2:
            # Chance links support each other, and self-teaching would confirm them.
            search.allow_for_unmatched()
            search.step(trusted, None, everyone=True, settled_too=True)
        else:
            search.step(trusted, "itself", everyone=True)
        report(closing - number - 1)
    return search, suspects


def _to_hide(seeds: Ints, has_text: bool, seed: int) -> Ints | None:
    """A quarter of the seeds, for the scorer to learn from, if that is enough to learn from."""
    count = min(len(seeds) // 4, _MOST_HIDDEN)
    if count < (_FEWEST_HIDDEN_WITH_TEXT if has_text else _FEWEST_HIDDEN):
        return None
    # Entities are numbered by a hash, so any stretch of the seeds is a random sample. Unlike a
    # shuffle, it stays the same when the graphs change a little, and so do the links.
    start = int(np.random.default_rng(seed).random() * len(seeds))
    return np.roll(seeds[np.argsort(seeds[:, 0])], -start, axis=0)[:count]


def _without(links: Ints, left: Ints) -> Ints:
    return links[~np.isin(links[:, 0], left)]
