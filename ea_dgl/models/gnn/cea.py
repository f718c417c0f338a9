"""CEA: three similarities, fused with adaptive weights and decided by stable matching.

- Structure: the cosine after two graph convolutions, trained as in GCN-Align.
- Meaning: the cosine of name vectors. Give `word_vectors` or a `sentence_model`; the default
  vectors, hashed from character n-grams, only see spelling.
- Spelling: the Levenshtein ratio of the names.

Meaning and spelling are fused first, and the result with the structure. A similarity weighs as
much as the confident pairs that it finds: see `adaptive_weights`. No labels are needed for that.

Departures from the paper:
- As in the authors' code, the convolutions have diagonal weights and count parallel triples.
- Adam takes tens of steps where SGD took 300, and both ends of a seed start from one vector.
- The paper's code has fixed weights, and its formulas for adaptive ones were not at hand. The code
  of its journal version (CEAFF) counts confident and easy pairs as here. But it drops none, takes
  their mean in place of their sum, and fuses all three similarities at once.
- The weights come from all entities without a seed, not from those known to have a partner, and
  from each entity's best few candidates under each similarity.

`preset=paper` trains as the authors' code does: by SGD, from independent vectors.
"""

from collections.abc import Sequence
from dataclasses import replace
from types import MappingProxyType

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from ea_dgl.common.arrays import Floats
from ea_dgl.models.gnn.parts.adjacency import weighted_propagation
from ea_dgl.models.gnn.parts.plain_gcn import PlainGcn, PlainGcnSettings
from ea_dgl.scoring.best import mutual_best
from ea_dgl.scoring.embeddings import EmbeddingScorer
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.scoring.spelling import Spellings, SpellingScorer
from ea_dgl.train.fitting import trained_network
from ea_dgl.train.model import Model, Task, Trained
from ea_dgl.train.outcome import embedding_scorer, network_exports

_SIMILARITIES = ("structure", "meaning", "spelling")
_CANDIDATES = 3


class CeaSettings(PlainGcnSettings):
    paper_preset = MappingProxyType(
        {
            "epochs": 300,
            "optimiser": "sgd",
            "learning_rate": 25,
            "redraw_every": 10,
            "shared_seed_vectors": False,
            "dimensions": 300,
        }
    )

    adaptive_fusion: bool = Field(True, description="Weigh the similarities; else all are equal.")
    easy_similarity: float = Field(0.98, description="A confident pair above this is an easy one.")
    easy_weight: float = Field(0.1, ge=0, description="What an easy pair counts for.")


def adaptive_weights(tables: Sequence[ScoredPairs], easy: float, easy_weight: float) -> Floats:
    """Weights that sum to one, for several similarities of the same pairs.

    A similarity is confident of a pair that is the best of both its ends. Pairs that contradict
    another confident pair are dropped, and so are those that all agree on. The rest count one over
    the number that are confident of them, or `easy_weight` where they score above `easy`.
    """
    left, right = tables[0].left, tables[0].right
    scores = np.stack([table.score for table in tables])
    confident = np.stack([mutual_best(left, right, row) for row in scores])
    votes = confident.sum(axis=0)
    for end in (left, right):
        confident &= np.bincount(end, votes > 0)[end] == 1
    confident &= votes < len(tables)
    totals = (confident * np.where(scores > easy, easy_weight, 1 / votes.clip(min=1))).sum(axis=1)
    weights: Floats = (
        totals / totals.sum() if totals.any() else np.full(len(tables), 1 / len(tables))
    )
    return weights


class CeaNetwork(PlainGcn):
    def __init__(self, task: Task, settings: CeaSettings) -> None:
        super().__init__(task, settings)
        ones = np.ones(len(self.graph.triples))
        self.propagate = weighted_propagation(self.graph, ones, ones)
        self.diagonals = nn.Parameter(torch.ones(2, settings.dimensions))

    def convolve(self, inputs: Tensor) -> Tensor:
        return super().convolve(inputs * self.diagonals[0]) * self.diagonals[1]


class Cea(Model[CeaSettings]):
    paper = "Collective Entity Alignment via Adaptive Features (ICDE 2020)"
    settings_type = CeaSettings
    scorer_type = SpellingScorer
    decoder = "stable"
    needs = ("seeds", "names")
    features = ("name_vectors", "name_strings")

    def fit(self, task: Task) -> Trained:
        network, history, summary = trained_network(CeaNetwork, task, self.settings)
        structure, names = embedding_scorer(network), task.features["name_vectors"]
        views = (
            structure.measured_by("cosine"),
            EmbeddingScorer(names["left"], names["right"], "cosine"),
        )
        scorer = SpellingScorer(views, Spellings(task.features["name_strings"]), np.full(3, 1 / 3))
        if self.settings.adaptive_fusion:
            scorer = replace(scorer, weights=self._weights(scorer, task))
        summary |= {"weights": dict(zip(_SIMILARITIES, scorer.weights.tolist(), strict=True))}
        return Trained(scorer, history, network_exports(network, structure), summary)

    def _weights(self, scorer: SpellingScorer, task: Task) -> Floats:
        left, right = task.unseeded()
        found = [replace(scorer, weights=one).best(left, right, _CANDIDATES) for one in np.eye(3)]
        ends = np.concatenate([np.stack([each.left, each.right]) for each in found], axis=1)
        pairs = ScoredPairs.collect(ends[0], ends[1], np.zeros(ends.shape[1]))
        structure, *texts = map(pairs.rescored, scorer.similarities(pairs.left, pairs.right))
        limits = self.settings.easy_similarity, self.settings.easy_weight
        inner = adaptive_weights(texts, *limits)
        text = pairs.rescored(inner[0] * texts[0].score + inner[1] * texts[1].score)
        outer = adaptive_weights([structure, text], *limits)
        return np.concatenate([outer[:1], outer[1] * inner])


MODEL = Cea
