"""Which rounds are run: links spread, the prior settles, and doubtful seeds are set aside."""

import math

import numpy as np

from ea_dgl.common.arrays import Arrays, Ints
from ea_dgl.models.pairgraph.journal import Journal
from ea_dgl.models.pairgraph.rounds import Round
from ea_dgl.models.pairgraph.search import Search
from ea_dgl.models.pairgraph.structure_learning import FEWEST_EXAMPLES, trust_in
from ea_dgl.models.pairgraph.suspects import suspect_seeds
from ea_dgl.train.model import Task

_MOST_HIDDEN = 3000
_FIRST_ROUNDS = 3
_RESTARTS, _ROUNDS_TO_RECOVER = 2, 5
_SETTLING_ROUNDS = 5
_CLOSING_ROUNDS = 3


def align(task: Task, search: Search) -> Arrays:
    """Run the search to its end. Gives the seeds that it doubts."""
    # The user's answers bind. Seeds may be hidden for a while, or be found wrong.
    seeds = task.seeds[~np.isin(task.seeds[:, 0], task.confirmed[:, 0])]
    hidden, journal = _to_hide(seeds, search), Journal(search, task.checkpoints)
    if values := search.problem.values:
        journal.once(lambda: search.start_from_values(task, values))
    plain = Round(without(task.seeds, hidden[:, 0]), hidden)
    names = search.learned.names
    # Links spread along triples, and through a dictionary from one script to another.
    spreads = bool(search.problem.structure or (names and names.cross_scripts))
    if search.history:
        task.progress(1, 1 + spreads * (_FIRST_ROUNDS + _CLOSING_ROUNDS))
    if spreads:
        _spread(task, search, journal, plain)
        _settle(task, search, journal, plain)

    def doubted() -> Arrays:
        snapshot = search.snapshot if spreads else search.take_snapshot(plain)
        return suspect_seeds(seeds, snapshot, search.pool)

    suspects = journal.once(doubted)

    # The last rounds use every seed that held up. Without seeds, they have nothing to add.
    closing = Round(without(task.seeds, suspects["left_entity:left"]), hidden[:0], relearn=False)
    for number in range(_CLOSING_ROUNDS if spreads and len(seeds) else 0):
        round_ = closing._replace(everyone=number == 0, relearn=number != 1)
        _run(task, search, journal, round_, _CLOSING_ROUNDS - number)
    journal.save()
    search.take_snapshot(closing)
    task.progress(len(search.history), len(search.history))
    return suspects


def _spread(task: Task, search: Search, journal: Journal, plain: Round) -> None:
    # With nothing to start from, optimism would only spread chance links.
    has_start = journal.once(lambda: len(task.seeds) + len(search.beliefs.above(0.5)) > 0)

    def step(everyone: bool, second_look: bool = False) -> float:
        number = len(search.history)
        round_ = plain._replace(
            everyone=everyone,
            second_look=second_look,
            relearn=everyone or number % 2 == 0,
            new_dictionary=number % 3 == 1,
            new_overlap=everyone and number > 0,
            optimistic=has_start,
        )
        return _run(task, search, journal, round_, _CLOSING_ROUNDS + 2)

    def drop_weaker_half() -> None:
        search.beliefs = search.beliefs.firmer_half()

    settings = search.problem.settings
    found: list[float] = []
    for number in range(settings.rounds):
        if number >= _FIRST_ROUNDS and found[-1] <= (1 + settings.least_growth) * found[-2]:
            break
        # Entities that settled early, under a scorer that knew little, get a second look.
        found.append(step(number < _FIRST_ROUNDS, second_look=number == _FIRST_ROUNDS - 1))

    # Where most links came late, they rest on long chains of guesses, which hold each other up.
    # Made again, they profit from what is now known.
    if found[-1] > 2 * found[:_FIRST_ROUNDS][-1]:
        for _ in range(_RESTARTS):
            journal.once(drop_weaker_half)
            for number in range(_ROUNDS_TO_RECOVER):
                step(everyone=number < 2)


def _settle(task: Task, search: Search, journal: Journal, plain: Round) -> None:
    """Take back the optimism, as far as hidden seeds have not borne it out."""

    def rounds_needed() -> int:
        structure = search.learned.structure
        doubt = math.sqrt(1 - structure.trust) if structure else 0.4
        count = min(math.ceil(2 * _SETTLING_ROUNDS * doubt) - 3, _SETTLING_ROUNDS)
        search.doubt = doubt if count > 0 else 0
        return count

    count = journal.once(rounds_needed)
    for number in range(count):
        # Chance links must die first, or learning from the beliefs would confirm them.
        round_ = plain._replace(
            everyone=True,
            new_overlap=True,
            from_beliefs=number >= min(2, count - 1),
            new_dictionary=number == 0,
        )
        _run(task, search, journal, round_, count - number)


def _run(task: Task, search: Search, journal: Journal, round_: Round, to_come: int) -> float:
    """Gives the number of sure links."""

    def step() -> float:
        search.step(round_)
        task.progress(len(search.history), len(search.history) + to_come)
        return search.history[-1]["confident_pairs"]

    journal.save()
    return journal.once(step)


def _to_hide(seeds: Ints, search: Search) -> Ints:
    settings = search.problem.settings
    count = min(int(len(seeds) * settings.hidden_share), _MOST_HIDDEN)
    # A handful of seeds does more good as links than as examples.
    count = int(count * trust_in(2 * count, settings))
    count *= count * trust_in(count, settings) >= FEWEST_EXAMPLES
    # Entities are numbered by a hash, so any stretch of the seeds is a random sample. Unlike a
    # shuffle, it stays the same when the graphs change a little, and so do the links.
    start = int(np.random.default_rng(settings.seed).random() * len(seeds))
    ordered = np.roll(seeds[np.argsort(seeds[:, 0])], -start, axis=0)
    return ordered[: count if search.problem.structure else 0]


def without(links: Ints, left: Ints) -> Ints:
    return links[~np.isin(links[:, 0], left)]
