"""DCEA: each entity seen through two contexts, its neighbours and its relations. It reads no names.

    neighbour level = gate(hop 1, hop 2), each hop a relation-aware graph attention
    relation level  = gate(attention over the entity's relations, graph attention over those)
    joint level     = the two after multi-head interaction, mixed with the entity's own weights

Each level has an InfoNCE loss with in-batch negatives, and the three losses have learned weights.
The final score is a weighted sum of the three cosines, with weights chosen on validation links.

One departure from its authors' description: the loss weights are a softmax, since free ones would
only sink. The defaults add these shortcuts, which `preset=paper` turns off:
- A hop's output is scaled to unit length and has no ReLU, which measured better. So did a larger
  learning rate and temperature, and a rate of their own for the weights that entities share.
- An epoch takes one step on all its batches together, so the graph is encoded once.

The description gives no batch size, patience or number of epochs, so the preset's are guesses.
"""

from collections.abc import Iterator
from types import MappingProxyType
from typing import Self

import torch
from pydantic import Field, model_validator
from torch import Tensor, nn

from ea_dgl.models.gnn.dcea.decision_fusion import fuse, tune_weights
from ea_dgl.nn.attention import AttentivePooling, GraphAttention
from ea_dgl.nn.fusion import HybridFusion
from ea_dgl.nn.gates import Gate
from ea_dgl.nn.norm import unit
from ea_dgl.scoring.embeddings import EmbeddingScorer
from ea_dgl.train.fitting import trained_network
from ea_dgl.train.learner import Learner
from ea_dgl.train.losses import in_batch_loss
from ea_dgl.train.model import Model, Task, Trained
from ea_dgl.train.outcome import embedding_scorer, network_exports
from ea_dgl.train.settings import (
    Epochs,
    GateRate,
    LearningRate,
    PublishedSettings,
    SharedRate,
    Temperature,
    ValidateEvery,
)


class DceaSettings(PublishedSettings):
    paper_preset = MappingProxyType(
        {
            "epochs": 1000,
            "learning_rate": 0.0005,
            "validate_every": 20,
            "shared_rate": 1,
            "gate_rate": 1,
            "temperature": 0.1,
            "relu_hops": True,
            "step_per_batch": True,
        }
    )

    epochs: Epochs = 80
    learning_rate: LearningRate = 0.005
    validate_every: ValidateEvery = 10
    shared_rate: SharedRate = 0.2
    gate_rate: GateRate = 0.2
    dimensions: int = Field(128, ge=4, le=4096, description="The length of each level's vectors.")
    heads: int = Field(4, ge=1, description="Attention heads in the interaction of the levels.")
    dropout: float = Field(0.1, ge=0, lt=1, description="The share of values dropped in training.")
    temperature: Temperature = 0.15
    batch_size: int = Field(
        512, ge=2, le=8192, description="Links that are each other's negatives."
    )
    step_per_batch: bool = Field(False, description="Take a step per batch, not one per epoch.")
    relu_hops: bool = Field(False, description="End each hop by a ReLU, not by unit length.")
    neighbour_level: bool = Field(True, description="Use the neighbour-level embedding.")
    relation_level: bool = Field(True, description="Use the relation-level embedding.")
    hybrid_fusion: bool = Field(True, description="Fuse the two by attention, not by their sum.")
    relation_aware: bool = Field(True, description="Let relations steer attention to neighbours.")
    neighbour_context: bool = Field(True, description="Add the neighbours' relations to one's own.")

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if not (self.neighbour_level or self.relation_level):
            raise ValueError("Keep at least one of neighbour_level and relation_level.")
        if self.dimensions % self.heads:
            raise ValueError(f"dimensions={self.dimensions} is no multiple of heads={self.heads}.")
        return self


class DceaNetwork(Learner):
    gradient_limit = 1.0
    level_weights: Tensor

    def __init__(self, task: Task, settings: DceaSettings) -> None:
        super().__init__(task)
        self.settings, dim = settings, settings.dimensions
        self.edges, self.edge_relations = self.graph.relational_edges
        self.entities = nn.Parameter(0.01 * torch.randn(self.graph.entity_count, dim))
        self.relations = nn.Parameter(0.01 * torch.randn(2 * self.graph.relation_count, dim))
        self.first_hop, self.second_hop, self.context = (GraphAttention(dim) for _ in range(3))
        self.own_relations = AttentivePooling(dim)
        self.hop_gate, self.context_gate = Gate(dim), Gate(dim)
        self.fusion = HybridFusion(dim, settings.heads)
        self.dropout = nn.Dropout(settings.dropout)
        both = settings.neighbour_level and settings.relation_level
        self.register_buffer("level_weights", torch.tensor([0.4, 0.3, 0.3] if both else [1.0]))
        self.loss_logits = nn.Parameter(torch.zeros(len(self.level_weights)))

    def neighbour_level(self, rows: Tensor) -> Tensor:
        edges, kept = self.edges.into(rows)
        first_relations = second_relations = None
        if self.settings.relation_aware:
            vectors = unit(self.relations)
            first_relations = vectors, self.edge_relations
            second_relations = vectors, self.edge_relations[kept]
        activate = torch.relu if self.settings.relu_hops else unit
        everyone = activate(
            self.first_hop(self.edges, self.entities, self.entities, first_relations)
        )
        everyone = self.dropout(everyone)
        first = everyone.index_select(0, rows)
        second = self.dropout(activate(self.second_hop(edges, everyone, first, second_relations)))
        return unit(self.hop_gate(first, first, second))

    def relation_level(self, rows: Tensor) -> Tensor:
        everyone = unit(self.own_relations(self.graph.incidence, self.relations))
        own = everyone.index_select(0, rows)
        if self.settings.neighbour_context:
            context = unit(self.context(self.edges.into(rows)[0], everyone, own))
            own = self.context_gate(own, own, context)
        return unit(self.dropout(own))

    def levels(self, rows: Tensor | None = None) -> list[Tensor]:
        """The embeddings of these entities, or of all, at each level."""
        if rows is None:
            rows = self.graph.entities
        if not self.settings.relation_level:
            return [self.neighbour_level(rows)]
        if not self.settings.neighbour_level:
            return [self.relation_level(rows)]
        levels = [self.neighbour_level(rows), self.relation_level(rows)]
        stacked = torch.stack(levels, dim=1)
        joint = self.fusion(stacked) if self.settings.hybrid_fusion else stacked.sum(dim=1)
        return [*levels, unit(joint)]

    def embed(self) -> Tensor:
        return fuse(self.levels(), self.level_weights)

    def losses(self, epoch: int) -> Iterator[Tensor]:
        shuffled = self.seeds[torch.randperm(len(self.seeds))]
        settings = self.settings
        steps = -(-len(shuffled) // settings.batch_size) if settings.step_per_batch else 1
        for links in shuffled.tensor_split(steps):
            losses = [
                in_batch_loss(left, right, settings.temperature, settings.batch_size)
                for left, right in (level.chunk(2) for level in self.levels(links.T.flatten()))
            ]
            yield torch.stack(losses) @ self.loss_logits.softmax(dim=0)

    def optimiser(self, learning_rate: float) -> torch.optim.Optimizer:
        groups = self.three_rates(learning_rate, self.settings.shared_rate, self.settings.gate_rate)
        return torch.optim.AdamW(groups, weight_decay=1e-5)


class Dcea(Model[DceaSettings]):
    paper = "DCEA: Dual Context Representation Learning Framework for Entity Alignment"
    settings_type = DceaSettings
    scorer_type = EmbeddingScorer
    decoder = "greedy"
    needs = ("seeds",)
    stage_defaults = MappingProxyType({"validation_share": 0.1})

    def fit(self, task: Task) -> Trained:
        network, history, summary = trained_network(DceaNetwork, task, self.settings)
        with torch.no_grad():
            levels = network.eval().levels()
            network.level_weights = tune_weights(levels, network.level_weights, task)
        scorer = embedding_scorer(network)
        summary |= {
            "loss_weights": network.loss_logits.softmax(dim=0).tolist(),
            "level_weights": network.level_weights.tolist(),
        }
        return Trained(scorer, history, network_exports(network, scorer), summary)


MODEL = Dcea
