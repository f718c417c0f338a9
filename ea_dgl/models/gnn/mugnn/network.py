"""MuGNN's two channels and four losses. The rules are already mined and grounded."""

from collections.abc import Iterator
from types import MappingProxyType

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import dropout, elu

from ea_dgl.common.arrays import Ints
from ea_dgl.models.gnn.parts.negatives import (
    ranking_loss,
    with_hard_negatives,
    with_random_negatives,
)
from ea_dgl.models.gnn.parts.seed_vectors import drop_seeds, initial_vectors
from ea_dgl.models.gnn.parts.settings import OPTIMISERS, Dropout, Optimiser, SharedSeedVectors
from ea_dgl.nn.attention import GraphAttention
from ea_dgl.nn.distances import row_distances
from ea_dgl.nn.norm import unit
from ea_dgl.nn.ops import edge_softmax, weighted_sum
from ea_dgl.scoring.similarity import nearest
from ea_dgl.train.joint import JointGraph
from ea_dgl.train.learner import Learner
from ea_dgl.train.model import Task
from ea_dgl.train.settings import (
    Epochs,
    GateRate,
    LearningRate,
    Negatives,
    PublishedSettings,
    RefreshEvery,
    SharedRate,
)

_RELATION_NEGATIVES = 2


class MugnnSettings(PublishedSettings):
    paper_preset = MappingProxyType(
        {
            "epochs": 500,
            "optimiser": "adagrad",
            "learning_rate": 0.001,
            "weight_decay": 0.01,
            "shared_rate": 1,
            "gate_rate": 1,
            "dimensions": 128,
            "shared_seed_vectors": False,
            "dropout": 0,
            "feature_dropout": 0.2,
            "truth_weight": 1,
            "truth_negatives": 2,
            "batch_size": None,
            "implied_edges": False,
            "rule_confidence": 0.8,
        }
    )

    epochs: Epochs = 30
    learning_rate: LearningRate = 0.005
    negatives: Negatives = 25
    refresh_every: RefreshEvery = 5
    shared_rate: SharedRate = 0.03
    gate_rate: GateRate = 0.03
    optimiser: Optimiser = "adam"
    weight_decay: float = Field(0, ge=0, description="The weight of the L2 penalty.")
    shared_seed_vectors: SharedSeedVectors = True
    dropout: Dropout = 0.4
    feature_dropout: float = Field(0, ge=0, lt=1, description="The share of values dropped.")
    dimensions: int = Field(200, ge=2, le=4096, description="The length of all vectors.")
    layers: int = Field(2, ge=1, le=8, description="Layers of both channels.")
    margin: float = Field(1, gt=0, description="The margin of seeds and relation seeds.")
    truth_margin: float = Field(0.12, gt=0, description="The margin of triples and groundings.")
    truth_weight: float = Field(0.3, ge=0, description="The weight of their two losses.")
    truth_negatives: int = Field(1, ge=1, le=100, description="Negatives of each of them.")
    batch_size: int | None = Field(
        20_000, ge=1, description="Triples, and groundings, drawn per epoch; unset takes all."
    )
    implied_edges: bool = Field(
        True, description="Add what the rules imply to the graphs, not only to the rules' loss."
    )
    rule_confidence: float = Field(0.95, gt=0, le=1, description="The least confidence of a rule.")
    rule_support: int = Field(10, ge=1, description="The fewest triples that bear out a rule.")


def truth(entities: Tensor, relations: Tensor, triples: Tensor) -> Tensor:
    """Of triples of shape (..., 3), from 0 to 1 for unit vectors."""
    heads, middles, tails = triples.reshape(-1, 3).T
    moved = torch.stack([heads, middles + len(entities)], dim=1)
    lengths = row_distances(torch.cat([entities, relations]), moved, tails[:, None])
    truths: Tensor = 1 - lengths.view(triples.shape[:-1]) / (3 * entities.shape[1] ** 0.5)
    return truths


def corrupted(triples: Tensor, graph: JointGraph) -> Tensor:
    """Each triple with its head or its tail replaced by any entity of its graph."""
    left, right = (
        torch.randint(*span, (len(triples), 1)).to(triples.device)
        for span in ((0, graph.left_count), (graph.left_count, graph.entity_count))
    )
    ends = 2 * torch.randint(2, (len(triples), 1)).to(triples.device)
    return triples.scatter(1, ends, torch.where(triples[:, :1] < graph.left_count, left, right))


class MugnnNetwork(Learner):
    examples: Tensor

    def __init__(
        self, task: Task, settings: MugnnSettings, pairs: Ints, groundings: list[Ints]
    ) -> None:
        super().__init__(task)
        self.settings, graph, dim = settings, self.graph, settings.dimensions
        self.left_relations = task.graphs.left.relation_count
        shift = np.array([graph.left_count, self.left_relations, graph.left_count])
        joint = np.concatenate([groundings[0], groundings[1] + shift])
        self.groundings = torch.tensor(joint, device=task.device)
        self.triples = torch.tensor(graph.triples, device=task.device)
        inverse, plain = np.divmod(pairs[:, 1], max(task.graphs.right.relation_count, 1))
        others = self.left_relations + plain + graph.relation_count * inverse
        self.relation_seeds = torch.tensor(np.stack([pairs[:, 0], others], 1), device=task.device)

        self.edges = graph.neighbours(self_loops=True)
        relational, self.edge_relations = graph.relational_edges
        keys = (e.targets * graph.entity_count + e.sources for e in (self.edges, relational))
        self.edge_numbers = torch.searchsorted(*keys)

        self.entities = nn.Parameter(
            initial_vectors(
                self.seeds, graph.entity_count, dim, shared=settings.shared_seed_vectors, variance=2
            )
        )
        translations = torch.empty(graph.relation_count, dim)
        if settings.shared_seed_vectors:
            translations = unit(translations.normal_())
            partners = translations.numpy()[pairs[:, 0]] * (1 - 2 * inverse[:, None])
            translations.numpy()[self.left_relations + plain] = partners
        else:
            nn.init.xavier_uniform_(translations)
        # Only their directions count, so short vectors learn at the full rate.
        self.translations = nn.Parameter(translations * settings.shared_rate)
        layers = range(settings.layers)
        self.attention = nn.ModuleList(GraphAttention(dim, start=nn.init.eye_) for _ in layers)
        self.cross_weights = nn.Parameter(torch.eye(dim).repeat(settings.layers, 1, 1))
        self.register_buffer("examples", self.seeds[:0])

    def cross_graph_attention(self) -> Tensor:
        """A2's weights. Of parallel triples the best counts, and a self-loop scores one."""
        relations = unit(self.translations)
        left, right = relations[: self.left_relations], relations[self.left_relations :]
        scores = (self.edges.sources == self.edges.targets) * 2.0 - 1
        if len(left) and len(right):
            partners = [
                others.index_select(0, nearest(own, others, 1, "cosine").partners[:, 0])
                for own, others in ((left, right), (right, left))
            ]
            likeness = (relations * torch.cat(partners)).sum(dim=1).repeat(2)
            by_triple = likeness.index_select(0, self.edge_relations)
            scores = scores.scatter_reduce(0, self.edge_numbers, by_triple, "amax")
        return edge_softmax(self.edges, scores)

    def optimiser(self, learning_rate: float) -> torch.optim.Optimizer:
        settings = self.settings
        groups = self.three_rates(learning_rate, settings.shared_rate, settings.gate_rate)
        return OPTIMISERS[settings.optimiser](groups, weight_decay=settings.weight_decay)

    def embed(self) -> Tensor:
        hidden = drop_seeds(self.entities, self.seeds, self.settings.dropout * self.training)
        shares = self.cross_graph_attention()
        for attend, weight in zip(self.attention, self.cross_weights, strict=True):
            hidden = dropout(hidden, self.settings.feature_dropout, self.training)
            pruned = weighted_sum(self.edges, hidden, shares) @ weight
            hidden = (elu(attend(self.edges, hidden, hidden)) + elu(pruned)) / 2
        return unit(hidden)

    def truth_losses(self, entities: Tensor, relations: Tensor) -> Iterator[Tensor]:
        """Of triples and of groundings. A triple is a grounding without premises, and a negative
        has another head or tail in its conclusion."""
        for facts in (self.triples[:, None], self.groundings):
            if len(facts):
                drawn = facts[torch.randperm(len(facts))[: self.settings.batch_size]]
                count = self.settings.truth_negatives
                wrong = [corrupted(drawn[:, -1], self.graph)[:, None] for _ in range(count)]
                truths = truth(entities, relations, torch.cat([drawn, *wrong], dim=1))
                premises, right, negative = truths.tensor_split([-count - 1, -count], dim=1)
                gaps = premises.prod(dim=1, keepdim=True) * (right - negative)
                yield self.settings.truth_weight * (self.settings.truth_margin - gaps).relu().mean()

    def losses(self, epoch: int) -> Iterator[Tensor]:
        settings, vectors, relations = self.settings, self.embed(), unit(self.translations)
        if epoch % settings.refresh_every == 0:
            among = self.seeds[:, 0], self.seeds[:, 1]
            self.examples = with_hard_negatives(
                vectors, self.seeds, among, settings.negatives, "cosine"
            )
        terms = [ranking_loss(vectors, self.examples, settings.margin, "euclidean")]
        if len(self.relation_seeds):
            both = torch.cat([relations, -relations])
            examples = with_random_negatives(
                self.relation_seeds, len(relations), _RELATION_NEGATIVES
            )
            terms.append(ranking_loss(both, examples, settings.margin, "euclidean"))
        yield torch.stack([*terms, *self.truth_losses(vectors, relations)]).sum()
