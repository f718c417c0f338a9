"""AGEA: an adaptive graph convolutional network, in which only the name vectors are trained.

    X[l+1] = unit(relu(weighted mean of the neighbours' X[l]))
    output = X[0] | ... | X[L] | unit(mean of the entity's relations), compared by cosine

A relation is the mean of its heads' X[0], and its inverse that of its tails'. Each refresh runs
Sinkhorn on the similarities, and weights an edge by how surely both its ends match two neighbours
in the other graph. The loss is the cross-entropy of each link among its nearest wrong partners.
Without seeds, the links are the pairs that Sinkhorn is sure of.

Departures from the paper:
- Name vectors are hashed from spelling, unless the user gives others.
- Sinkhorn runs on each entity's nearest candidates, not on all pairs, and takes seeds as certain.
- As in the authors' code, a relation's heads and tails are averaged apart, with a ReLU.
- Validation links come out of the seeds, not out of the test links.

The defaults add these shortcuts, which `preset=paper` turns off:
- Edge weights read only each entity's five likeliest partners, and any other counts as a share of
  zero. The preset reads 21, which is as many as the search finds for an entity.
- Negatives and pseudo-links are renewed with the edge weights, not in every epoch, and the first
  refresh comes before the first epoch. Training takes fewer and larger steps, and the loss runs
  in both directions. It has a temperature (the paper's is 1), so that a reused negative is pushed
  no further once it is far.
- Name vectors are longer than GloVe's, and the final Sinkhorn has 50 rounds, not 10.
- As in the authors' code, there are no self-loops.

The paper gives no learning rate or number of epochs, so the preset's come from the authors' code.
"""

from collections.abc import Iterator
from types import MappingProxyType

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from ea_dgl.common.arrays import Arrays
from ea_dgl.common.settings import SIDES
from ea_dgl.models.gnn.agea.reliability import Reliability
from ea_dgl.models.gnn.parts.negatives import with_hard_negatives
from ea_dgl.models.gnn.parts.settings import Layers
from ea_dgl.nn.edges import Edges
from ea_dgl.nn.norm import unit
from ea_dgl.nn.ops import edge_dot, edge_shares, neighbour_mean, weighted_sum
from ea_dgl.nn.tensors import to_array
from ea_dgl.scoring.embeddings import EmbeddingScorer
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.scoring.similarity import nearest_both_ways
from ea_dgl.train.joint import JointGraph
from ea_dgl.train.learner import Learner
from ea_dgl.train.losses import contrastive_loss
from ea_dgl.train.model import Model, Task, Trained
from ea_dgl.train.outcome import embedding_scorer, network_exports
from ea_dgl.train.proposals import Proposals
from ea_dgl.train.samplers import both_ways, hard_negatives, wrong_partners
from ea_dgl.train.settings import (
    Epochs,
    LearningRate,
    Negatives,
    PublishedSettings,
    RefreshEvery,
    Temperature,
    ValidateEvery,
)
from ea_dgl.train.trainer import train


class AgeaSettings(PublishedSettings):
    paper_preset = MappingProxyType(
        {
            "epochs": 100,
            "learning_rate": 0.001,
            "patience": 10,
            "temperature": 1,
            "refresh_every": 15,
            "fresh_negatives": True,
            "early_weights": False,
            "both_directions": False,
            "self_loops": True,
            "reliability_partners": 21,
            "name_dimensions": 300,
            "sinkhorn_rounds": 10,
        }
    )

    epochs: Epochs = 20
    learning_rate: LearningRate = 0.002
    validate_every: ValidateEvery = 10
    negatives: Negatives = 20
    refresh_every: RefreshEvery = 10
    temperature: Temperature = 0.1
    fresh_negatives: bool = Field(False, description="Renew the negatives in every epoch.")
    both_directions: bool = Field(True, description="Learn from right to left as well.")
    layers: Layers = 2
    self_loops: bool = Field(False, description="Let a convolution hear the entity itself too.")
    relation_enhancement: bool = Field(True, description="Add the mean of an entity's relations.")
    adaptive_weights: bool = Field(True, description="Weight edges by their reliability.")
    early_weights: bool = Field(True, description="Weight them before the first epoch already.")
    reliability_partners: int = Field(
        5, ge=2, le=100, description="The likeliest partners of an entity that those weights read."
    )
    weight_floor: float = Field(0.2, gt=0, le=1, description="The least reliability of an end.")
    reliability_sharpness: float = Field(50, gt=0, description="Sinkhorn's sharpness in training.")
    reliability_rounds: int = Field(10, ge=1, description="Sinkhorn's rounds in training.")
    pseudo_link_threshold: float = Field(
        0.5, ge=0, lt=1, description="Without seeds, learn from pairs more reliable than this."
    )
    names_only: bool = Field(False, description="Compare the name vectors, and train nothing.")


class AgeaNetwork(Learner):
    edge_weights: Tensor
    examples: Tensor
    """A row per link and direction: one end, the other end, and then the first end's negatives."""

    def __init__(self, task: Task, settings: AgeaSettings) -> None:
        super().__init__(task)
        self.task, self.settings = task, settings
        self.edges = self.graph.neighbours(self_loops=settings.self_loops)
        self.entities = nn.Parameter(self.graph.stack(task.features["name_vectors"]))
        self.proposals = Proposals(task.graphs)
        self.register_buffer("edge_weights", torch.ones(len(self.edges)))
        self.register_buffer("examples", self.seeds[:0])

    def channels(self) -> list[Tensor]:
        channels = [unit(self.entities)]
        if self.settings.names_only:
            return channels
        shares = edge_shares(self.edges, self.edge_weights)
        for _ in range(self.settings.layers):
            channels.append(unit(weighted_sum(self.edges, channels[-1], shares).relu_()))
        if self.settings.relation_enhancement:
            relations = neighbour_mean(self.graph.incidence.reversed, channels[0]).relu()
            channels.append(unit(weighted_sum(self.graph.incidence, relations)))
        return channels

    def embed(self) -> Tensor:
        return unit(torch.cat(self.channels(), dim=1))

    def refresh(self, *, reweigh: bool) -> None:
        settings, graph = self.settings, self.graph
        k = settings.negatives + 1
        forward, reverse = nearest_both_ways(*graph.split(self.snapshot()), k, self.distance)
        near = forward.pairs_with(reverse)
        reliability = Reliability.of(
            near,
            self.task,
            settings.reliability_sharpness,
            settings.reliability_rounds,
            settings.reliability_partners,
        )
        if reweigh:
            weights = reliability.edge_weights(self.edges, settings.weight_floor)
            self.edge_weights = self.edge_weights.new_tensor(weights)
        links = self.seeds
        if not len(links):
            found = reliability.pseudo_links(settings.pseudo_link_threshold)
            by_side = np.stack([found[:, 0], found[:, 1] - graph.left_count], axis=1)
            self.proposals.weigh(by_side, near, self.task.seeds, self.task.features["name_vectors"])
            links = links.new_tensor(found)
        links = both_ways(links) if settings.both_directions else links
        sides = forward.partners + graph.left_count, reverse.partners
        width = min(side.shape[1] for side in sides)
        candidates = torch.cat([side[:, :width] for side in sides])[links[:, 0]]
        self.examples = torch.cat([links, wrong_partners(candidates, links[:, 1:])], dim=1)

    def renew_negatives(self) -> None:
        """Of the seeds alone, which spares the search over all entities."""
        vectors, count = self.snapshot(), self.settings.negatives
        if self.settings.both_directions:
            self.examples = with_hard_negatives(
                vectors, self.seeds, self.graph.sides, count, "cosine"
            )
        else:
            found = hard_negatives(vectors, self.seeds, self.graph.sides[1], count, "cosine")
            self.examples = torch.cat([self.seeds, found], dim=1)

    def losses(self, epoch: int) -> Iterator[Tensor]:
        settings = self.settings
        due = epoch % settings.refresh_every == 0
        reweigh = due and settings.adaptive_weights and (epoch > 0 or settings.early_weights)
        if settings.fresh_negatives and len(self.seeds) and not reweigh:
            self.renew_negatives()
        elif due or settings.fresh_negatives:
            self.refresh(reweigh=reweigh)
        if len(self.examples):
            pairs = Edges.from_table(self.examples[:, 1:], self.graph.entity_count)
            # Each channel has unit length, so the cosine of the whole is the mean of theirs.
            dots = [
                edge_dot(pairs, channel, channel.index_select(0, self.examples[:, 0]))
                for channel in self.channels()
            ]
            cosines = torch.stack(dots).mean(dim=0).view(len(self.examples), -1)
            yield contrastive_loss(cosines[:, 0], cosines[:, 1:], self.settings.temperature)


def edge_weight_exports(graph: JointGraph, edges: Edges, weights: Tensor) -> dict[str, Arrays]:
    """Each side's triples, with the weight of the edge from tail to head, or 0 if there is none."""
    table = ScoredPairs.collect(*map(to_array, (edges.targets, edges.sources, weights)))
    found = table.lookup(graph.triples[:, 0], graph.triples[:, 2], 0).astype(np.float32)
    sides = graph.graphs.left.triples, graph.graphs.right.triples
    return {
        f"{side}_edge_weights": {
            f"{side}_entity:head": triples[:, 0],
            f"{side}_relation:relation": triples[:, 1],
            f"{side}_entity:tail": triples[:, 2],
            "weight": own,
        }
        for side, triples, own in zip(SIDES, sides, np.split(found, [len(sides[0])]), strict=True)
    }


class Agea(Model[AgeaSettings]):
    paper = "Adaptive Graph Convolutional Network for Knowledge Graph Entity Alignment (EMNLP 2022)"
    settings_type = AgeaSettings
    scorer_type = EmbeddingScorer
    decoder = "sinkhorn"
    needs = ("names",)
    features = ("name_vectors",)
    stage_defaults = MappingProxyType(
        {"validation_share": 0.05, "name_dimensions": 448, "sinkhorn_rounds": 50}
    )

    def fit(self, task: Task) -> Trained:
        network = AgeaNetwork(task, self.settings).to(task.device)
        history = [] if self.settings.names_only else train(network, task, self.settings)
        scorer = embedding_scorer(network)
        weights = edge_weight_exports(network.graph, network.edges, network.edge_weights)
        exports = network_exports(network, scorer) | weights | network.proposals.export()
        return Trained(scorer, history, exports, {"epochs": len(history)})


MODEL = Agea
