"""HGCN: highway graph convolutions over names, trained jointly with the relations.

1. Entities:  H = two graph convolutions with highway gates, over the name vectors.
2. Relations: r = W [mean H of its heads | mean H of its tails]
3. Jointly:   output = [H | the sum of the entity's relations], which trains the convolutions on

Stage 1 trains alone at first. The export `relation_alignment` pairs relations by the distance

    |r - r'| - overlap_reward x (seeds from E to E') / (|E| + |E'|)

as in the authors' code. The first term is Manhattan's, and E holds a relation's heads and tails.

Departures from the paper:
- As in the authors' code, the convolutions have diagonal weights, and stage 3 adds none of its own
  unless `joint_layers` asks for them.
- The sum of the relations is scaled by a tenth.
- Training takes fewer and larger steps, with fewer negatives: the nearest entities of the other
  graph by Euclidean distance.

`preset=paper` undoes the last two points, with the settings of the authors' code for zh_en.
"""

from collections.abc import Iterator
from types import MappingProxyType

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from ea_dgl.common.arrays import Arrays
from ea_dgl.models.gnn.parts.highway_gcn import (
    AUTHORS_TRAINING,
    HighwayGcn,
    HighwayLayer,
    HighwaySettings,
)
from ea_dgl.models.gnn.parts.relation_ends import RelationEnds
from ea_dgl.nn.matrices import weighted_edges
from ea_dgl.nn.ops import weighted_sum
from ea_dgl.nn.tensors import to_array
from ea_dgl.scoring.best import mutual_best
from ea_dgl.scoring.embeddings import EmbeddingScorer
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.train.fitting import fit_embeddings
from ea_dgl.train.model import Model, Task, Trained

_RELATION_CANDIDATES = 10


class HgcnSettings(HighwaySettings):
    paper_preset = MappingProxyType(
        AUTHORS_TRAINING
        | {
            "epochs": 1000,
            "joint_share": 0.54,
            "relation_scale": 1,
        }
    )

    joint_share: float = Field(0.4, ge=0, le=1, description="The share of the epochs in stage 3.")
    joint_layers: int = Field(0, ge=0, le=8, description="Further convolutions in stage 3.")
    relation_dimensions: int = Field(
        100, ge=1, le=4096, description="The length of relation vectors."
    )
    relation_scale: float = Field(
        0.1, gt=0, description="Keeps the sum of a hub's relations from outweighing its own vector."
    )
    overlap_reward: float = Field(
        20, ge=0, description="What shared seeds count for in aligning relations."
    )


class HgcnNetwork(HighwayGcn):
    is_joint: Tensor

    def __init__(self, task: Task, settings: HgcnSettings) -> None:
        super().__init__(task, settings)
        self.settings, self.ends = settings, RelationEnds(self.graph)
        self.to_entities = weighted_edges(self.ends.members.T, task.device)[0]
        self.projection = nn.Linear(2 * self.dim, settings.relation_dimensions, bias=False)
        joint_dim = self.dim + settings.relation_dimensions
        self.joint = nn.ModuleList(HighwayLayer(joint_dim) for _ in range(settings.joint_layers))
        self.entity_epochs = int(settings.epochs * (1 - settings.joint_share))
        self.first_check = min(self.entity_epochs + 1, settings.epochs)
        self.register_buffer("is_joint", torch.tensor(False))

    def embed(self) -> Tensor:
        hidden = self.encode()
        if not self.is_joint:
            return hidden
        relations = self.projection(self.ends.describe(hidden)) * self.settings.relation_scale
        hidden = torch.cat([hidden, weighted_sum(self.to_entities, relations)], dim=1)
        for layer in self.joint:
            hidden = layer(self.propagate, hidden)
        return hidden

    def losses(self, epoch: int) -> Iterator[Tensor]:
        self.is_joint.fill_(epoch >= self.entity_epochs)
        return super().losses(epoch)

    @torch.no_grad()
    def relation_alignment(self, task: Task) -> Arrays:
        """The pairs of relations that are each other's best."""
        count = task.graphs.left.relation_count
        vectors = to_array(self.projection(self.ends.describe(self.encode())))
        scorer = EmbeddingScorer(vectors[:count], vectors[count:], self.distance)
        left, right = self.ends.members[:count], self.ends.members[count:]
        seeds = to_array(self.seeds)
        joined = (left[:, seeds[:, 0]] @ right[:, seeds[:, 1]].T).tocoo()
        sizes = left.sum(axis=1)[joined.row] + right.sum(axis=1)[joined.col]
        shared = ScoredPairs.collect(joined.row, joined.col, joined.data / sizes)
        near = scorer.best(np.arange(count), np.arange(len(vectors) - count), _RELATION_CANDIDATES)
        ends = np.append(shared.left, near.left), np.append(shared.right, near.right)
        reward = self.settings.overlap_reward * shared.lookup(*ends, 0)
        pairs = ScoredPairs.collect(*ends, scorer.score(*ends) + reward)
        pairs = pairs.where(mutual_best(pairs.left, pairs.right, pairs.score))
        return {
            "left_relation:left": pairs.left,
            "right_relation:right": pairs.right,
            "score": pairs.score,
        }


class Hgcn(Model[HgcnSettings]):
    paper = "Jointly Learning Entity and Relation Representations for Entity Alignment (EMNLP 2019)"
    settings_type = HgcnSettings
    scorer_type = EmbeddingScorer
    decoder = "greedy"
    needs = ("seeds", "names")
    features = ("name_vectors",)

    def fit(self, task: Task) -> Trained:
        network, trained = fit_embeddings(HgcnNetwork, task, self.settings)
        trained.exports["relation_alignment"] = network.relation_alignment(task)
        return trained


MODEL = Hgcn
