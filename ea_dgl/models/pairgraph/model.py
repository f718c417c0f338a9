"""Message passing on the pair graph, whose nodes are candidate pairs.

An edge joins (a, b) to (x, y) when a-x and b-y are both triples. A few dozen candidates per entity
are enough, so the cost follows the number of triples. Each round:

1. counts which relations and attributes correspond (relations.py),
2. proposes candidates through the aligned neighbours (candidates.py), by text, and where those
   are weak, by near misses and by relations (surroundings.py, profiles.py),
3. sums the evidence for and against each (evidence.py, kinds.py, texts.py), less what is only an
   echo of the pair itself (echoes.py),
4. scores it with a small network (scorer.py), trained on seeds that are hidden from the rounds,
5. turns the scores into probabilities under an at-most-one-to-one matching (beliefs.py).

schedule.py orders the rounds. They run on the CPU: the time goes into irregular loops, not into
dense products.
"""

from collections.abc import Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import torch
from pydantic import Field

from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import ModelSettings
from ea_dgl.models.pairgraph.correspondences import correspondence_tables
from ea_dgl.models.pairgraph.ground import Ground
from ea_dgl.models.pairgraph.schedule import align
from ea_dgl.scoring.table import ScoreTable
from ea_dgl.train.model import Model, Task, Trained


class PairGraphSettings(ModelSettings):
    rounds: int = Field(30, ge=1, description="The most rounds in which links spread.")
    candidates: int = Field(20, ge=1, le=1000, description="Partners proposed by the neighbours.")
    many_to_one: bool = Field(False, description="Several left entities may share a partner.")


class PairGraph(Model[PairGraphSettings]):
    paper = "This project's own"
    settings_type = PairGraphSettings
    scorer_type = ScoreTable
    decoder = "belief"
    features = ("name_tokens", "values")

    @classmethod
    def features_for(cls, stage_settings: Mapping[str, Any]) -> tuple[str, ...]:
        chosen = stage_settings["sentence_model"] or stage_settings["word_vectors"]
        return (*cls.features, "name_vectors") if chosen else cls.features

    def fit(self, task: Task) -> Trained:
        if not len(task.seeds) and not task.features["values"]:
            raise InputError(
                "There is nothing to start from: no seeds, and no names or values on both sides. "
                "Give known links with --seeds, or --left-attributes and --right-attributes."
            )
        settings = self.settings
        with _workers() as pool:
            ground = Ground(task, settings.candidates, not settings.many_to_one)
            search, suspects = align(task, ground, pool, settings.rounds, settings.seed)

        notices = []
        if count := len(suspects["score"]):
            notices.append(f"Seeds that the graphs speak against: {count:,}. See review.csv.")
        if not search.history[-1]["confident_pairs"]:
            notices.append(
                "There are no seeds, and too few names or values in common to start from."
            )
        exports = correspondence_tables(ground.left, ground.right, search.round.relations)
        return Trained(
            ScoreTable(search.scores()),
            search.history,
            exports | {"suspect_seeds": suspects},
            {"device": "cpu", "notices": notices},
        )


@contextmanager
def _workers() -> Iterator[Executor]:
    """Torch's threads, each given whole chunks: its own operations here are too small to share."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            yield pool
    finally:
        torch.set_num_threads(threads)


MODEL = PairGraph
