"""NAMN: a neighbourhood aggregation matching network, over trained name vectors.

    one hop = highway(x, relu(graph convolution of x))
    two hop = relu(attention over the entities two steps away)
    h       = further highway convolutions of gate(one hop, two hop)

An entity's nearest candidates by h are ranked again by cross-graph matching of a few sampled
neighbours. The distance d is Manhattan's, and the loss is the sum of d over the links plus
balance x max(0, margin - d) over negatives drawn from their candidates.

The text lacks most of its equations, so the two-hop attention, the gate and the loss are AliNet's,
and sampling and matching are NMN's. Its local subgraph keeps each edge's direction, but it does not
say what reads that. Here a neighbour attends to none that stands in the opposite direction.

Departures from the paper:
- Each hop's output has unit length. Gates start half open, and they, the attention and the sampler
  take larger steps than the other weights.
- Two-hop paths through hubs are left out, which bounds the two-hop graph.
- Candidates are the nearest entities, not a draw. The final ranking takes each entity's likeliest
  neighbours. Matching gates each neighbour after its projection, not before.
- By default there are no self-loops, since the highway carries the entity itself. Matrices start as
  rotations and learn more slowly than the names, and training takes fewer and larger steps.

`preset=paper` drops the last point, and allows 1,000 two-hop neighbours. The text gives 2 layers,
20 candidates, 10 negatives and a sample of 3, but our copy lacks its table of the rest. So the
learning rate, margin and balance are AliNet's, and the width and matching strength NMN's, all from
the grid that the text searched. The 500 epochs, with early stopping, are a guess.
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
from ea_dgl.models.gnn.parts.reranking import reranked_places
from ea_dgl.models.gnn.parts.settings import (
    ATTENTION_GAIN,
    Balance,
    Layers,
    TwoHopLimit,
    XavierStart,
)
from ea_dgl.nn.attention import GraphAttention
from ea_dgl.nn.convolution import Propagation
from ea_dgl.nn.distances import row_distances
from ea_dgl.nn.gates import Gate
from ea_dgl.nn.matching import (
    CrossGraphMatching,
    NeighbourSampler,
    best_neighbours,
    with_directions,
)
from ea_dgl.nn.norm import unit
from ea_dgl.scoring.rerank import MatchingScorer
from ea_dgl.train.fitting import trained_network
from ea_dgl.train.learner import Learner
from ea_dgl.train.losses import limit_loss
from ea_dgl.train.model import Model, Task, Trained
from ea_dgl.train.outcome import network_exports
from ea_dgl.train.samplers import draw_columns, hard_negatives_of_both_ends
from ea_dgl.train.settings import (
    Epochs,
    GateRate,
    LearningRate,
    Negatives,
    PublishedSettings,
    RefreshEvery,
    SharedRate,
)
from ea_dgl.train.trainer import seeded


class NamnSettings(PublishedSettings):
    paper_preset = MappingProxyType(
        {
            "epochs": 500,
            "learning_rate": 0.001,
            "shared_rate": 1,
            "gate_rate": 17,
            "xavier_start": True,
            "self_loops": True,
            "balance": 0.1,
            "two_hop_limit": 1000,
            "name_dimensions": 300,
        }
    )

    epochs: Epochs = 20
    learning_rate: LearningRate = 0.005
    shared_rate: SharedRate = 0.1
    gate_rate: GateRate = 4
    negatives: Negatives = 10
    refresh_every: RefreshEvery = 5
    layers: Layers = 2
    xavier_start: XavierStart = False
    self_loops: bool = Field(False, description="Let a convolution hear the entity itself too.")
    margin: float = Field(1.5, gt=0, description="The distance that a negative should exceed.")
    balance: Balance = 0.06
    two_hop: Literal["attention", "gat", "convolution"] = Field(
        "attention", description="How to aggregate two-hop neighbours; convolution, as one-hop."
    )
    two_hop_limit: TwoHopLimit = 64
    gated: bool = Field(True, description="Join the two hops by a gate, not by their sum.")
    candidates: Candidates = 20
    sample_size: SampleSize = 3
    learned_sampling: bool = Field(True, description="Choose those by a model, not at random.")
    directed: bool = Field(True, description="Match no neighbours of opposite directions.")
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
        heard = graph.neighbours(self_loops=settings.self_loops)
        merged = settings.two_hop == "convolution"
        self.convolve = Propagation.over(heard.joined(self.two_hop) if merged else heard)
        start = nn.init.xavier_uniform_ if settings.xavier_start else nn.init.orthogonal_
        matrices = [start(torch.empty(dim, dim)) for _ in range(settings.layers)]
        self.weights = nn.Parameter(torch.stack(matrices))
        self.highways = nn.ModuleList(Gate(dim) for _ in range(settings.layers))
        self.gate = Gate(dim)
        self.attention = GraphAttention(
            dim, own_transforms=settings.two_hop == "attention", gain=ATTENTION_GAIN, start=start
        )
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
        rates = self.settings.shared_rate, self.settings.gate_rate
        return torch.optim.Adam(self.three_rates(learning_rate, *rates))

    def sample_neighbours(self, vectors: Tensor, *, draw: bool) -> Tensor:
        size = self.settings.sample_size
        if self.settings.learned_sampling:
            table: Tensor = self.sampler(self.one_hop, vectors, size, draw=draw)
        else:
            table = best_neighbours(self.one_hop, torch.rand(len(self.one_hop)).to(vectors), size)
        heads, _, tails = torch.as_tensor(self.graph.triples, device=table.device).T
        return with_directions(table, heads, tails) if self.settings.directed else table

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
        # Random sampling draws the final neighbours too.
        with seeded(self.settings.seed):
            neighbours = self.sample_neighbours(vectors, draw=False)
        sides = self.graph.split(vectors)
        return matching_scorer(sides, neighbours, self.matching, self.settings.candidates)

    def validation_places(self, links: Tensor, among: Tensor) -> tuple[Tensor, Tensor]:
        return reranked_places(self.scorer(), links, among)

    def use_all_layers(self) -> object:
        return self.scorer()


class Namn(Model[NamnSettings]):
    paper = "An Entity Alignment Method Based on Neighborhood Aggregation (Tan, Li and Li)"
    settings_type = NamnSettings
    scorer_type = MatchingScorer
    decoder = "greedy"
    needs = ("seeds", "names")
    features = ("name_vectors",)
    stage_defaults = MappingProxyType({"validation_share": 0.1, "name_dimensions": 128})

    def fit(self, task: Task) -> Trained:
        network, history, summary = trained_network(NamnNetwork, task, self.settings)
        scorer = network.scorer()
        return Trained(scorer, history, network_exports(network, scorer), summary)


MODEL = Namn
