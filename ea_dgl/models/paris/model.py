"""PARIS: probabilistic alignment of relations and instances, with nothing to train.

Equal values are equal with probability 1. Each round then computes, for all r(x, y), r'(x', y'):

    Pr(x ≡ x') = 1 - Π (1 - Pr(r' ⊆ r) fun⁻¹(r) Pr(y ≡ y')) (1 - Pr(r ⊆ r') fun⁻¹(r') Pr(y ≡ y'))

keeps the maximal assignment, and counts Pr(r ⊆ r') over it. Every inclusion starts at θ, and a
probability under θ counts as 0.

Departures from the paper:

- Seeds, which it does not have, are equalities with probability 1.
- Values are compared after normalising (features/values.py), and names and shared IRIs are values.
- The assignment that the next round builds on is maximal for both ends, and leaves ties open.
- The final assignment is one to one (the decoder `stable`); `greedy` gives the paper's.
- A neighbour that too many entities share gives no evidence (`widest_fan`). `preset=paper` lifts
  that limit, so a hub or a common value can then exhaust the memory.
- Classes are nodes like any other: inclusions between them are not computed.
"""

from types import MappingProxyType

import numpy as np
from pydantic import Field

from ea_dgl.common.arrays import Arrays, Ints, membership
from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import SIDES
from ea_dgl.models.paris.equations import (
    Inclusions,
    initial_inclusions,
    instance_evidence,
    relation_inclusions,
)
from ea_dgl.models.paris.ontology import OWN_ATTRIBUTES, Ontology
from ea_dgl.scoring.best import mutual_best
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.scoring.table import ScoreTable
from ea_dgl.train.model import Model, Task, Trained
from ea_dgl.train.presets import PresetSettings


class ParisSettings(PresetSettings):
    paper_preset = MappingProxyType(
        {
            "widest_fan": 1000000,
        }
    )

    rounds: int = Field(10, ge=1, description="The most rounds.")
    theta: float = Field(
        0.1, gt=0, lt=1, description="The first guess at each inclusion, and the least probability."
    )
    tolerance: float = Field(
        0.01, ge=0, le=1, description="Stop when no more than this share of the links changes."
    )
    widest_fan: int = Field(
        300, ge=1, description="Ignore a neighbour that suggests more pairs than this squared."
    )


class Paris(Model[ParisSettings]):
    paper = "Suchanek, Abiteboul and Senellart, PARIS, PVLDB 5(3), 2011"
    settings_type = ParisSettings
    scorer_type = ScoreTable
    decoder = "stable"
    features = ("values",)

    def fit(self, task: Task) -> Trained:
        settings = self.settings
        left, right, given = _ontologies(task)
        is_open = (
            ~membership(task.seeds[:, 0], left.entity_count),
            ~membership(task.seeds[:, 1], right.entity_count),
        )
        equal, inclusions = given, initial_inclusions(settings.theta)
        history: list[dict[str, float]] = []
        for step in range(1, settings.rounds + 1):
            pairs = instance_evidence(
                left, right, equal, inclusions, *is_open, settings.theta, settings.widest_fan
            )
            pairs = task.undecided(pairs)
            best = pairs.where(mutual_best(pairs.left, pairs.right, pairs.score))
            before, equal = (
                equal,
                ScoredPairs.merged([given, best.rescored(-np.expm1(-best.score))]),
            )
            inclusions = relation_inclusions(left, right, equal)
            changed = len(np.setxor1d(before.keys, equal.keys, assume_unique=True))
            history.append({"step": step, "links": len(best), "changed_links": changed})
            task.progress(step, settings.rounds)
            if step > 1 and changed <= settings.tolerance * len(best):
                break
        log_odds = pairs.score + np.log(-np.expm1(-pairs.score))
        exports = _correspondences(left, right, inclusions, settings.theta)
        return Trained(ScoreTable(pairs.rescored(log_odds)), history, exports, {"device": "cpu"})


def _ontologies(task: Task) -> tuple[Ontology, Ontology, ScoredPairs]:
    """Both, and the nodes that are equal from the start."""
    values = [task.features["values"].get(side, np.zeros((0, 3), np.int64)) for side in SIDES]
    count = 1 + int(max(rows[:, 2].max(initial=0) for rows in values))
    left = Ontology.of(task.graphs.left, values[0], count)
    right = Ontology.of(task.graphs.right, values[1], count)
    shared = np.intersect1d(values[0][:, 2], values[1][:, 2])
    if not len(shared) and not len(task.seeds):
        raise InputError(
            "The model 'paris' has nothing to start from: no seeds, and no value in both graphs. "
            "Give known links with --seeds, or --left-attributes and --right-attributes."
        )
    nodes = shared[:, None] + np.array([left.entity_count, right.entity_count])
    given = np.concatenate([_one_to_one(task.seeds), nodes])
    return left, right, ScoredPairs.collect(given[:, 0], given[:, 1], np.ones(len(given)))


def _one_to_one(links: Ints) -> Ints:
    for end in (0, 1):
        links = links[np.unique(links[:, end], return_index=True)[1]]
    return links


def _correspondences(
    left: Ontology, right: Ontology, inclusions: Inclusions, theta: float
) -> dict[str, Arrays]:
    support, forward, backward = (
        inclusions.support,
        inclusions.left_in_right,
        inclusions.right_in_left,
    )
    inverse, other = np.divmod(support.right, right.first_inverse)
    own, order = support.left, np.argsort(-support.score, kind="stable")
    likely = (np.maximum(forward, backward) >= theta) & (own < left.first_inverse)
    figures = {
        "support": support.score,
        "score": np.sqrt(forward * backward),
        "left_in_right": forward,
        "right_in_left": backward,
    }
    relations = {"left_relation": own, "right_relation": other, "inverse": inverse > 0}
    attributes = {
        "left_attribute": own - left.first_attribute,
        "right_attribute": other - right.first_attribute,
    }
    kinds = {
        "relations": (relations, own < left.first_attribute - OWN_ATTRIBUTES),
        "attributes": (
            attributes,
            (own >= left.first_attribute) & (other >= right.first_attribute),
        ),
    }
    return {
        name: {
            title: column[order[(likely & mask)[order]]]
            for title, column in (ids | figures).items()
        }
        for name, (ids, mask) in kinds.items()
    }


MODEL = Paris
