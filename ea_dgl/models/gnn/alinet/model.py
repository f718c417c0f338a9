"""AliNet: a gate joins each entity's neighbours with attention over those two steps away.

    H[1] = gate(tanh(P X W), tanh(attention over two-hop neighbours' X))
    H[l+1] = tanh(P H[l] W[l])
    output = unit(X | H[1] | H[2] ...), compared by cosine and CSLS

An edge between two seeds is copied to the other graph. From the epoch `augment_from`, training also
copies the edges between pairs that the model itself finds. The loss draws links together and pushes
near negatives a margin apart. The relation loss asks that head - tail be the same for all the
triples of a relation.

Departures from the paper:
- As in the authors' code, only the first layer has two hops, and the links' distances are squared.
- The relation loss takes a sample of the triples. The preset has that of the authors' code instead,
  which scales each relation's vector to unit length and squares the distances.
- There is no batch normalisation and no dropout of values. The gate is a sigmoid of a unit vector,
  and starts at `gate_start`. It and the attention take larger steps than the other weights.
- Two-hop paths through hubs are left out, in place of those over the commonest relations.
- Entities without a partner stay in the graphs and may be negatives. The authors' code removes them
  by the test links, and stops at the first worse check on those links too. The preset trains on all
  seeds, as that code does, so it cannot stop early. Its 200 epochs are our own choice.

The defaults add these shortcuts. `preset=paper` takes the settings of the authors' code instead:
- Both ends of a seed start from one vector, matrices start as identities, and dropout hides whole
  seeds. Training then takes fewer and larger steps, with a smaller margin.
- All layers have one, smaller width. They are scaled to unit length together, each weighing three
  times the one before, since the first is mere noise for an entity without a seed beside it.
- Negatives are the nearest other seeds: pushing away an entity without a seed would also move it
  away from its own partner.
"""

from collections.abc import Iterator
from itertools import pairwise
from types import MappingProxyType
from typing import Self

import torch
from pydantic import Field, model_validator
from scipy.special import logit
from torch import Tensor, nn

from ea_dgl.models.gnn.alinet.augmentation import AugmentedGraph
from ea_dgl.models.gnn.parts.negatives import with_hard_negatives, with_truncated_negatives
from ea_dgl.models.gnn.parts.seed_vectors import drop_seeds, initial_vectors
from ea_dgl.models.gnn.parts.settings import (
    ATTENTION_GAIN,
    Balance,
    Dropout,
    Layers,
    SharedSeedVectors,
    TwoHopLimit,
    XavierStart,
)
from ea_dgl.nn.attention import GraphAttention
from ea_dgl.nn.distances import row_distances
from ea_dgl.nn.gates import Gate
from ea_dgl.nn.norm import unit
from ea_dgl.nn.ops import neighbour_mean
from ea_dgl.scoring.embeddings import EmbeddingScorer
from ea_dgl.train.fitting import fit_embeddings
from ea_dgl.train.learner import Learner
from ea_dgl.train.losses import limit_loss
from ea_dgl.train.model import Model, Task, Trained
from ea_dgl.train.samplers import draw_columns
from ea_dgl.train.settings import (
    Epochs,
    GateRate,
    LearningRate,
    Negatives,
    PublishedSettings,
    RefreshEvery,
    SharedRate,
)

_GROWTH = 3
"""Makes up for how much a convolution shortens the vectors."""
_TRIPLES_PER_RELATION = 15
"""The authors' code draws so many for its relation loss, and sums over them."""


class AlinetSettings(PublishedSettings):
    paper_preset = MappingProxyType(
        {
            "epochs": 200,
            "learning_rate": 0.001,
            "shared_rate": 1,
            "gate_rate": 50,
            "dimensions": 500,
            "narrowing": 100,
            "shared_seed_vectors": False,
            "dropout": 0,
            "xavier_start": True,
            "unit_layers": True,
            "nearest_share": 0.1,
            "margin": 1.5,
            "balance": 0.1,
            "unit_relations": True,
            "gate_start": 0.88,
        }
    )

    epochs: Epochs = 35
    learning_rate: LearningRate = 0.005
    negatives: Negatives = 10
    refresh_every: RefreshEvery = 5
    shared_rate: SharedRate = 0.03
    gate_rate: GateRate = 20
    gate_start: float = Field(
        0.5, gt=0, lt=1, description="The share that the gate first gives to direct neighbours."
    )
    shared_seed_vectors: SharedSeedVectors = True
    xavier_start: XavierStart = False
    dropout: Dropout = 0.4
    dimensions: int = Field(256, ge=2, le=4096, description="The length of the input vectors.")
    narrowing: int = Field(0, ge=0, description="How much narrower each layer is than the last.")
    layers: Layers = 2
    unit_layers: bool = Field(False, description="Scale each layer of the output to unit length.")
    two_hop_limit: TwoHopLimit = 64
    augment_from: int = Field(
        20, ge=0, description="The first epoch in which pseudo-links copy edges, as seeds do."
    )
    negative_pool: int = Field(
        20, ge=1, le=1000, description="Negatives come from so many nearest seeds."
    )
    nearest_share: float | None = Field(
        None, ge=0.001, le=1, description="Or from this share of all, by the last layer."
    )
    margin: float = Field(
        1.2, gt=0, description="The squared distance that a negative should exceed."
    )
    balance: Balance = 0.3
    relation_weight: float = Field(0.01, ge=0, description="The weight of the relation loss.")
    batch_size: int = Field(5000, ge=1, description="Triples drawn per epoch for that loss.")
    unit_relations: bool = Field(
        False, description="That loss has relations of unit length, squares, and all triples."
    )

    @property
    def widths(self) -> list[int]:
        return [self.dimensions - layer * self.narrowing for layer in range(self.layers + 1)]

    @model_validator(mode="after")
    def _layers_fit(self) -> Self:
        if self.widths[-1] < 2:
            raise ValueError(
                f"narrowing={self.narrowing} leaves nothing of dimensions={self.dimensions} "
                f"after layers={self.layers}."
            )
        return self


class AlinetNetwork(Learner):
    examples: Tensor

    def __init__(self, task: Task, settings: AlinetSettings) -> None:
        super().__init__(task)
        self.settings, widths = settings, settings.widths
        self.convolve = AugmentedGraph(task)
        self.two_hop = self.convolve.through_seeds.two_hop_neighbours(settings.two_hop_limit)
        self.triples = torch.tensor(self.graph.triples, device=task.device)
        self.relation_sizes = self.graph.incidence.reversed.in_degrees
        shape = self.graph.entity_count, settings.dimensions
        self.entities = nn.Parameter(
            initial_vectors(self.seeds, *shape, shared=settings.shared_seed_vectors, variance=2)
        )
        start = nn.init.xavier_uniform_ if settings.xavier_start else nn.init.eye_
        self.weights = nn.ParameterList(start(torch.empty(size)) for size in pairwise(widths))
        self.attention = GraphAttention(
            *widths[:2], own_transforms=True, gain=ATTENTION_GAIN, start=start
        )
        self.gate = Gate(widths[1])
        nn.init.constant_(self.gate.bias, logit(settings.gate_start))
        self.register_buffer("examples", self.seeds[:0])

    def optimiser(self, learning_rate: float) -> torch.optim.Optimizer:
        rates = self.settings.shared_rate, self.settings.gate_rate
        return torch.optim.Adam(self.three_rates(learning_rate, *rates))

    def layers(self) -> list[Tensor]:
        """The input, and each layer's output."""
        layers = [drop_seeds(self.entities, self.seeds, self.settings.dropout * self.training)]
        for weight in self.weights:
            hidden = self.convolve(layers[-1] @ weight).tanh_()
            if len(layers) == 1:
                distant = self.attention(self.two_hop, layers[0], layers[0]).tanh_()
                hidden = self.gate(unit(distant), hidden, distant)
            layers.append(hidden)
        return layers

    def joined(self, layers: list[Tensor]) -> Tensor:
        if self.settings.unit_layers:
            return unit(torch.cat([unit(layer) for layer in layers], dim=1))
        return unit(torch.cat([layer * _GROWTH**depth for depth, layer in enumerate(layers)], 1))

    def embed(self) -> Tensor:
        return self.joined(self.layers())

    def relation_vectors(self, vectors: Tensor) -> Tensor:
        """For each relation, r: the mean of its heads less that of its tails."""
        heads, tails = neighbour_mean(self.graph.incidence.reversed, vectors).tensor_split(2)
        return heads - tails

    def relation_loss(self, vectors: Tensor) -> Tensor:
        """Over the relations, the sum of the mean |h - t - r|."""
        drawn = self.triples[torch.randperm(len(self.triples))[: self.settings.batch_size]]
        heads, relations, tails = drawn.T
        head_vectors, tail_vectors = vectors.index_select(0, torch.cat([heads, tails])).chunk(2)
        gaps = (
            head_vectors - tail_vectors - self.relation_vectors(vectors).index_select(0, relations)
        )
        lengths: Tensor = torch.linalg.vector_norm(gaps, dim=1) / self.relation_sizes[relations]
        return lengths.sum() * len(self.triples) / max(len(drawn), 1)

    def unit_relation_loss(self, vectors: Tensor) -> Tensor:
        """Likewise with |h - t - unit(r)|^2, whose mean is mean(|h - t|^2) - 2 |r| + 1."""
        heads, relations, tails = self.triples.T
        squares = row_distances(vectors, heads, tails[:, None], squared=True)[:, 0]
        lengths: Tensor = torch.linalg.vector_norm(self.relation_vectors(vectors), dim=1)
        total = (squares / self.relation_sizes[relations]).sum() + (1 - 2 * lengths).sum()
        return _TRIPLES_PER_RELATION * total

    def negative_pools(self, vectors: Tensor, last_layer: Tensor) -> Tensor:
        settings = self.settings
        if settings.nearest_share:
            return with_truncated_negatives(
                last_layer, self.seeds, self.graph.sides, settings.nearest_share
            )
        sides = self.seeds[:, 0], self.seeds[:, 1]
        return with_hard_negatives(vectors, self.seeds, sides, settings.negative_pool, "cosine")

    @torch.no_grad()
    def augment(self) -> None:
        last = unit(self.eval().layers()[-1])
        self.train().convolve.find_pseudo_links(*self.graph.split(last))

    def losses(self, epoch: int) -> Iterator[Tensor]:
        settings = self.settings
        due = epoch % settings.refresh_every == 0
        if due and epoch >= settings.augment_from:
            self.augment()
        layers = self.layers()
        vectors = self.joined(layers)
        if due:
            self.examples = self.negative_pools(vectors, unit(layers[-1]))
        negatives = draw_columns(self.examples[:, 2:], settings.negatives)
        others = torch.cat([self.examples[:, 1:2], negatives], dim=1)
        scores = -row_distances(vectors, self.examples[:, 0], others, squared=True)
        loss = limit_loss(scores[:, 0], scores[:, 1:], settings.margin, settings.balance)
        spread = self.unit_relation_loss if settings.unit_relations else self.relation_loss
        yield loss + settings.relation_weight * spread(vectors) / len(self.seeds)


class Alinet(Model[AlinetSettings]):
    paper = (
        "Knowledge Graph Alignment Network with Gated Multi-hop Neighborhood Aggregation"
        " (AAAI 2020)"
    )
    settings_type = AlinetSettings
    scorer_type = EmbeddingScorer
    decoder = "csls"
    needs = ("seeds",)

    def fit(self, task: Task) -> Trained:
        return fit_embeddings(AlinetNetwork, task, self.settings)[1]


MODEL = Alinet
