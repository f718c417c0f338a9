"""The default aligner: match weights from values and from neighbours, under one matching.

1. Values are compared cell by cell (comparison.py). A small trained network weighs them
   (value_prior.py), and the data at hand corrects it and gives the overlap (value_learning.py).
2. Links then spread over the pair graph, whose nodes are candidate pairs. An edge joins (a, b) to
   (x, y) when a-x and b-y are both triples. In each round (search.py, schedule.py), the aligned
   neighbours propose candidates and give evidence (structure.py), a second network weighs that
   (structure_scorer.py), and belief propagation gives probabilities (beliefs.py).
3. A last pass allows for duplicates and for conflicts that the data cannot judge (final.py).

warm.py starts from an earlier result instead, and lookup/ scores new entities against one.
docs/pairgraph.md has the equations. It all runs on the CPU: the time goes into irregular loops,
not into dense products.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ea_dgl.common.arrays import Arrays
from ea_dgl.common.errors import InputError
from ea_dgl.models.pairgraph.correspondences import attribute_table, relation_table
from ea_dgl.models.pairgraph.final import Outcome, conclude, pattern_table
from ea_dgl.models.pairgraph.notices import notices_of
from ea_dgl.models.pairgraph.problem import Problem
from ea_dgl.models.pairgraph.reapplied import earlier_fields, fits
from ea_dgl.models.pairgraph.restored import Saved
from ea_dgl.models.pairgraph.saved import learned_table
from ea_dgl.models.pairgraph.schedule import align
from ea_dgl.models.pairgraph.search import Search
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.models.pairgraph.warm import WarmSearch
from ea_dgl.models.pairgraph.workers import workers
from ea_dgl.scoring.table import ScoreTable
from ea_dgl.train.earlier import Earlier
from ea_dgl.train.graphs import KnowledgeGraph
from ea_dgl.train.model import Model, Task, Trained


class PairGraph(Model[PairGraphSettings]):
    paper = "This project's own"
    settings_type = PairGraphSettings
    scorer_type = ScoreTable
    decoder = "belief"
    features = ("cells",)
    index_type = np.int32

    @classmethod
    def features_for(cls, stage_settings: Mapping[str, Any]) -> tuple[str, ...]:
        chosen = stage_settings["sentence_model"] or stage_settings["word_vectors"]
        return (*cls.features, "name_vectors") if chosen else cls.features

    def fit(self, task: Task) -> Trained:
        if not len(task.seeds) and not task.features["cells"]:
            raise InputError(
                "There is nothing to start from: no seeds, and no names or values on both sides. "
                "Give known links with --seeds, or --left-attributes and --right-attributes."
            )
        with workers() as pool:
            search = Search(task, Problem(task, self.settings), pool)
            task = _without_statements(task)
            suspects = align(task, search)
            outcome = conclude(task, search)
        return _trained(task, search, outcome, suspects)

    def update(self, task: Task, earlier: Earlier) -> Trained | None:
        with workers() as pool:
            saved = Saved(earlier.learned)
            problem = Problem(task, self.settings, earlier_fields(saved, task.features["cells"]))
            if not fits(saved, problem):
                return None
            search = WarmSearch(task, earlier, problem, pool)
            suspects = search.run()
            outcome = conclude(task, search, search.standing())
        trained = _trained(task, search, outcome, suspects)
        trained.summary["rescored"] = int(search.rescored.sum())
        return trained


def _without_statements(task: Task) -> Task:
    """The problem has them in a layout of its own."""
    none = np.zeros((0, 3), np.int32)
    left, right = (
        KnowledgeGraph(side.entity_count, none, none)
        for side in (task.graphs.left, task.graphs.right)
    )
    return replace(task, graphs=replace(task.graphs, left=left, right=right))


def _trained(task: Task, search: Search, outcome: Outcome, suspects: Arrays) -> Trained:
    exports = _exports(task, search, outcome) | {"suspect_seeds": suspects}
    summary = {"device": "cpu", "notices": notices_of(search, outcome, len(suspects["score"]))}
    return Trained(ScoreTable(outcome.scores), search.history, exports, summary, outcome.weights)


def _exports(task: Task, search: Search, outcome: Outcome) -> dict[str, Arrays]:
    problem, learned = search.problem, search.learned
    exports = {"learned": learned_table(search, outcome, task.features["cells"])}
    if problem.structure and learned.relations:
        exports["relations"] = relation_table(problem.structure, learned.relations)
    if problem.values:
        exports["attributes"] = attribute_table(problem.values)
        if outcome.patterns:
            exports["patterns"] = pattern_table(problem.values, outcome.scores, outcome.patterns)
    return exports


MODEL = PairGraph
