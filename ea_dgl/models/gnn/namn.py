"""NAMN: a neighbourhood aggregation matching network, over trained name vectors.

    one hop = highway(x, relu(graph convolution of x))
    two hop = relu(attention over the entities two steps away)
    h       = further highway convolutions of gate(one hop, two hop)

An entity's nearest candidates by h are ranked again by cross-graph matching of a few sampled
neighbours. The distance d is Manhattan's, and the loss is the sum of d over the links plus
balance x max(0, margin - d) over negatives drawn from their candidates.

The text lacks most of its equations, so the two-hop attention, the gate and the loss are AliNet's,
and sampling and matching are NMN's. Departures:
- Each hop's output has unit length and no self-loop, since the highway carries the entity itself.
  Matrices start as rotations and learn more slowly than the names.
- Two-hop paths through hubs are left out, which bounds the two-hop graph.
- Candidates are the nearest entities, not a draw. The final ranking takes each entity's likeliest
  neighbours. Matching gates each neighbour after its projection, not before.
- Validation ranks by h alone, without the matching.
"""

from collections.abc import Iterator
from types import MappingProxyType
from typing import Literal

import torch
from pydantic import Field
from torch import Tensor, nn

from ea_dgl.models.gnn.parts.neighbourhoods import (
    NEIGHBOURHOOD_DIMENSIONS,
    Candidates,
    MatchingStrength,
    SampleSize,
    matching_scorer,
)
from ea_dgl.models.gnn.parts.settings import Balance, Layers, TwoHopLimit
from ea_dgl.nn.attention import GraphAttention
from ea_dgl.nn.convolution import Propagation
from ea_dgl.nn.distances import row_distances
from ea_dgl.nn.gates import Gate
from ea_dgl.nn.matching import CrossGraphMatching, NeighbourSampler, best_neighbours
from ea_dgl.nn.norm import unit
from ea_dgl.scoring.rerank import MatchingScorer
from ea_dgl.train.learner import Learner
from ea_dgl.train.losses import limit_loss
from ea_dgl.train.model import Model, Task, Trained
from ea_dgl.train.outcome import network_exports
from ea_dgl.train.samplers import draw_columns, hard_negatives_of_both_ends
from ea_dgl.train.settings import (
    Epochs,
    LearningRate,
    Negatives,
    RefreshEvery,
    SharedRate,
    TrainingSettings,
)
from ea_dgl.train.trainer import seeded, train


class NamnSettings(TrainingSettings):
    epochs: Epochs = 20
    learning_rate: LearningRate = 0.005
    shared_rate: SharedRate = 0.1
    negatives: Negatives = 10
    refresh_every: RefreshEvery = 5
    layers: Layers = 2
    margin: float = Field(1.5, gt=0, description="The distance that a negative should exceed.")
    balance: Balance = 0.1
    two_hop: Literal["attention", "gat", "convolution"] = Field(
        "attention", description="How to aggregate two-hop neighbours; convolution, as one-hop."
    )
    two_hop_limit: TwoHopLimit = 64
    gated: bool = Field(True, description="Join the two hops by a gate, not by their sum.")
    candidates: Candidates = 20
    sample_size: SampleSize = 3
    learned_sampling: bool = Field(True, description="Choose those by a model, not at random.")
    matching_strength: MatchingStrength = 0.1


class NamnNetwork(Learner):
    distance = "manhattan"
    negative_pool: Tensor
    """For each link, the candidates of its left end and then those of its right end."""
    neighbours: Tensor

    def __init__(self, task: Task, settings: NamnSettings) -> None:
        super().__init__(task)
        self.settings, graph = settings, self.graph
        self.entities = nn.Parameter(graph.stack(task.features["name_vectors"]))
        dim = self.entities.shape[1]
        self.one_hop = graph.neighbours()
        self.two_hop = graph.two_hop_neighbours(settings.two_hop_limit)
        merged = settings.two_hop == "convolution"
        self.convolve = Propagation.over(
            self.one_hop.joined(self.two_hop) if merged else self.one_hop
        )
        rotations = [nn.init.orthogonal_(torch.empty(dim, dim)) for _ in range(settings.layers)]
        self.weights = nn.Parameter(torch.stack(rotations))
        # The gates start in favour of the nearer neighbours.
        self.highways = nn.ModuleList(Gate(dim, bias=-layer) for layer in range(settings.layers))
        self.gate = Gate(dim, bias=1.5)
        self.attention = GraphAttention(dim, own_transforms=settings.two_hop == "attention")
        self.sampler = NeighbourSampler(dim)
        self.matching = CrossGraphMatching(
            dim, NEIGHBOURHOOD_DIMENSIONS, settings.matching_strength
        )
        self.register_buffer("negative_pool", self.seeds[:0])
        self.register_buffer("neighbours", self.seeds[:0])

    def embed(self) -> Tensor:
        hidden = names = unit(self.entities)
        for layer, (weight, highway) in enumerate(zip(self.weights, self.highways, strict=True)):
            aggregated = unit((self.convolve(hidden) @ weight).relu_())
            hidden = unit(highway(hidden, aggregated, hidden))
            if layer == 0 and self.settings.two_hop != "convolution":
                distant = unit(self.attention(self.two_hop, names, names).relu_())
                gated = self.settings.gated
                hidden = unit(self.gate(distant, hidden, distant) if gated else hidden + distant)
        scaled: Tensor = hidden * hidden.shape[1] ** -0.5
        return scaled

    def optimiser(self, learning_rate: float) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.two_rates(learning_rate, self.settings.shared_rate))

    def sample_neighbours(self, vectors: Tensor, *, draw: bool) -> Tensor:
        size = self.settings.sample_size
        if self.settings.learned_sampling:
            return self.sampler.forward(self.one_hop, vectors, size, draw=draw)
        return best_neighbours(self.one_hop, torch.rand(len(self.one_hop)).to(vectors), size)

    def losses(self, epoch: int) -> Iterator[Tensor]:
        settings, vectors = self.settings, self.embed()
        if epoch % settings.refresh_every == 0:
            found = hard_negatives_of_both_ends(
                vectors, self.seeds, self.graph.sides, settings.candidates, "cosine"
            )
            self.negative_pool = torch.cat(found, dim=1)
            self.neighbours = self.sample_neighbours(vectors, draw=True)
        others = torch.cat(
            [self.seeds[:, 1:], draw_columns(self.negative_pool, settings.negatives)], 1
        )
        # Each is paired with the end of the link that lies in the other graph.
        anchors = torch.where(others < self.graph.left_count, self.seeds[:, 1:], self.seeds[:, :1])
        pairs = anchors.flatten(), others.flatten()
        apart = row_distances(vectors, pairs[0], pairs[1][:, None])[:, 0]
        scores = -(apart + self.matching(vectors, self.neighbours, *pairs)).view_as(others)
        loss = limit_loss(scores[:, 0], scores[:, 1:], settings.margin, settings.balance)
        if settings.learned_sampling:
            loss = loss + self.sampler.loss(self.one_hop, vectors, self.seeds)
        yield loss

    def scorer(self) -> MatchingScorer:
        vectors = self.snapshot()
        sides, neighbours = self.graph.split(vectors), self.sample_neighbours(vectors, draw=False)
        return matching_scorer(sides, neighbours, self.matching, self.settings.candidates)


class Namn(Model[NamnSettings]):
    paper = "An Entity Alignment Method Based on Neighborhood Aggregation (Tan, Li and Li)"
    settings_type = NamnSettings
    scorer_type = MatchingScorer
    decoder = "greedy"
    needs = ("seeds", "names")
    features = ("name_vectors",)
    stage_defaults = MappingProxyType({"validation_share": 0.1, "name_dimensions": 128})

    def fit(self, task: Task) -> Trained:
        # Random sampling draws the final neighbours too.
        with seeded(self.settings.seed):
            network = NamnNetwork(task, self.settings)
            history = train(network, task, self.settings)
            scorer = network.scorer()
        return Trained(scorer, history, network_exports(network, scorer))


MODEL = Namn
