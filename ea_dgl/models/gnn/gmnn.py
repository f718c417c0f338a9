"""GMNN: a classifier decides whether two entities' topic graphs match.

A topic graph holds an entity, its neighbours and the triples among them, without their relations.

1. Input: a graph convolution over the nodes' names, in both directions.
2. Nodes: each is compared with the attentive mean of the other graph's, from several perspectives.
3. Graphs: two more convolutions spread these matches, and maximum and mean pooling gather them.
4. Prediction: a classifier of two layers gives the log-odds of a match, which is the score.

An entity's candidates are its nearest by name alone. Its partner is never added to them.

Departures from the paper:
- Names enter as fixed name vectors with a learned projection, not through an LSTM, and the input
  convolution is linear, with diagonal weights.
- A topic graph keeps the `topic_size` neighbours that have the fewest neighbours themselves.
- As in the authors' code, a node's match also holds its best and its mean cosine. It holds its
  cosine with the other topic as well, and whether it is a topic.
- There are 20 candidates, not 1,000, and each epoch draws a few of them as negatives.

`preset=paper` undoes the last point with the settings of the authors' code, and keeps 50
neighbours. The share of the seeds for validation is a guess.
"""

from collections.abc import Iterator
from types import MappingProxyType

import numpy as np
import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ea_dgl.common.sorted_keys import is_among
from ea_dgl.models.gnn.parts.reranking import reranked_places
from ea_dgl.nn.matching import NO_NEIGHBOUR, best_neighbours
from ea_dgl.nn.tensors import to_array
from ea_dgl.nn.topic_matching import TopicMatcher, Topics
from ea_dgl.scoring.pairs import pair_keys
from ea_dgl.scoring.topics import TopicScorer
from ea_dgl.train.fitting import trained_network
from ea_dgl.train.joint import JointGraph
from ea_dgl.train.learner import Learner
from ea_dgl.train.model import Model, Task, Trained
from ea_dgl.train.samplers import draw_columns, hard_negatives
from ea_dgl.train.settings import Epochs, LearningRate, Negatives, PublishedSettings, ValidateEvery

_FEWEST_BATCHES = 12


class GmnnSettings(PublishedSettings):
    paper_preset = MappingProxyType(
        {
            "epochs": 10,
            "patience": 10,
            "learning_rate": 0.001,
            "negatives": 20,
            "candidates": 1000,
            "top_k": 1000,
            "topic_size": 50,
            "dimensions": 100,
            "validation_share": 0.1,
        }
    )

    epochs: Epochs = 3
    learning_rate: LearningRate = 0.005
    validate_every: ValidateEvery = 1
    negatives: Negatives = 4
    candidates: int = Field(20, ge=10, le=1000, description="Candidates that the classifier ranks.")
    training_candidates: int = Field(
        20, ge=1, le=1000, description="The nearest entities that negatives are drawn from."
    )
    topic_size: int = Field(11, ge=1, le=50, description="The most neighbours in a topic graph.")
    dimensions: int = Field(128, ge=2, le=4096, description="The length of node vectors.")
    perspectives: int = Field(10, ge=1, le=100, description="Weightings of the cosine.")
    batch_size: int = Field(32, ge=1, description="The most seeds in one step.")


def topic_graphs(graph: JointGraph, names: Tensor, size: int) -> Topics:
    edges = graph.neighbours()
    # Between equal degrees the names decide, and alike in both graphs.
    priorities = names.double().sum(dim=1).sigmoid() - edges.in_degrees
    neighbours = best_neighbours(edges, priorities[edges.sources], size)
    nodes = torch.cat([graph.entities[:, None], neighbours], dim=1)
    keys = np.unique(pair_keys(graph.triples[:, 0], graph.triples[:, 2]))
    table = to_array(nodes)
    wanted = (pair_keys(heads[:, None], table) for heads in table.T)
    arcs = np.stack([is_among(keys, row) for row in wanted], axis=1)
    return Topics(nodes, torch.as_tensor(arcs, device=names.device))


class GmnnNetwork(Learner):
    gradient_limit = 1

    def __init__(self, task: Task, settings: GmnnSettings) -> None:
        super().__init__(task)
        self.settings, graph = settings, self.graph
        self.names = graph.stack(task.features["name_vectors"])
        self.topics = topic_graphs(graph, self.names, settings.topic_size)
        _, right = graph.sides
        self.negative_pool = hard_negatives(
            self.names, self.seeds, right, settings.training_candidates, "cosine"
        )
        self.matcher = TopicMatcher(self.names.shape[1], settings.dimensions, settings.perspectives)

    def embed(self) -> Tensor:
        return self.names

    def losses(self, epoch: int) -> Iterator[Tensor]:
        others = torch.cat(
            [self.seeds[:, 1:], draw_columns(self.negative_pool, self.settings.negatives)], 1
        )
        size = min(self.settings.batch_size, len(others) // _FEWEST_BATCHES + 1)
        for batch in torch.randperm(len(others)).split(size):
            pairs = self.seeds[batch, :1].expand_as(others[batch]), others[batch]
            topics = self.topics.of(torch.cat(pairs).flatten())
            # Only the names in this batch are projected.
            entities, rows = topics.nodes.unique(return_inverse=True)
            nodes = rows.masked_fill(topics.nodes == NO_NEIGHBOUR, NO_NEIGHBOUR)
            sides = map(Topics, nodes.chunk(2), topics.arcs.chunk(2))
            log_odds = self.matcher(self.names[entities] @ self.matcher.projection, *sides)
            is_link = (pairs[1] == pairs[1][:, :1]).flatten()
            yield binary_cross_entropy_with_logits(log_odds, is_link.float())

    def scorer(self) -> TopicScorer:
        left, right = map(to_array, self.graph.split(self.names))
        topics = {name: to_array(value) for name, value in self.topics._asdict().items()}
        weights = {name: to_array(value) for name, value in self.matcher.named_parameters()}
        return TopicScorer(left, right, "cosine", self.settings.candidates, topics, weights)

    def validation_places(self, links: Tensor, among: Tensor) -> tuple[Tensor, Tensor]:
        return reranked_places(self.scorer(), links, among)


class Gmnn(Model[GmnnSettings]):
    paper = "Cross-lingual Knowledge Graph Alignment via Graph Matching Neural Network (ACL 2019)"
    settings_type = GmnnSettings
    scorer_type = TopicScorer
    decoder = "greedy"
    needs = ("seeds", "names")
    features = ("name_vectors",)

    def fit(self, task: Task) -> Trained:
        network, history, summary = trained_network(GmnnNetwork, task, self.settings)
        scorer = network.scorer()
        return Trained(scorer, history, {"weights": scorer.weights}, summary)


MODEL = Gmnn
