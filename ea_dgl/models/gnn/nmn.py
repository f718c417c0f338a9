"""NMN: highway graph convolutions over names, and then a matching of sampled neighbourhoods.

The convolutions are pre-trained as in HGCN. Each entity then draws a few neighbours, by a learned
bilinear score. Those of two entities attend to each other, and a gated sum of the neighbours and
their mismatches gives each entity a neighbourhood vector g. The distance is Manhattan's on [h | g],
and its margin loss is added to that of pre-training. Its negatives are drawn from the nearest
candidates, by the softmax of minus their distance. A draw has no gradient, so a soft step trains
the sampler on the neighbours weighted by their chances.

Departures from the paper:
- As in the authors' code, the convolutions have diagonal weights, and the final ranking covers each
  entity's nearest candidates. It takes the likeliest neighbours, not a draw.
- The soft step comes in every epoch, and compares the two ends' expected neighbours without a gate.
- Matching gates each neighbour after its projection, not before.
- Training takes fewer and larger steps, with fewer negatives: the nearest entities of the other
  graph by Euclidean distance.

`preset=paper` undoes the last point, with the settings of the authors' code.
"""

from collections.abc import Iterator
from types import MappingProxyType

import torch
from pydantic import Field
from torch import Tensor

from ea_dgl.models.gnn.parts.highway_gcn import AUTHORS_TRAINING, HighwayGcn, HighwaySettings
from ea_dgl.models.gnn.parts.neighbourhoods import (
    NEIGHBOURHOOD_DIMENSIONS,
    Candidates,
    MatchingStrength,
    SampleSize,
    matching_scorer,
)
from ea_dgl.models.gnn.parts.reranking import reranked_places
from ea_dgl.nn.distances import row_distances
from ea_dgl.nn.matching import CrossGraphMatching, NeighbourSampler, with_gumbel_noise
from ea_dgl.scoring.rerank import MatchingScorer
from ea_dgl.train.fitting import trained_network
from ea_dgl.train.losses import margin_loss
from ea_dgl.train.model import Model, Task, Trained
from ea_dgl.train.outcome import network_exports


class NmnSettings(HighwaySettings):
    paper_preset = MappingProxyType(
        AUTHORS_TRAINING
        | {
            "epochs": 600,
            "matching_share": 0.166,
            "matching_negatives": 19,
            "candidates": 50,
        }
    )

    matching_share: float = Field(
        0.4, ge=0, le=1, description="The share of the epochs after pre-training."
    )
    matching_negatives: int = Field(
        3, ge=1, le=100, description="Negatives matched per entity and epoch."
    )
    candidates: Candidates = 20
    sample_size: SampleSize = 5
    matching_strength: MatchingStrength = 0.1


class NmnNetwork(HighwayGcn):
    def __init__(self, task: Task, settings: NmnSettings) -> None:
        super().__init__(task, settings)
        self.settings, self.edges = settings, self.graph.neighbours()
        self.pretraining_epochs = int(settings.epochs * (1 - settings.matching_share))
        self.first_check = min(self.pretraining_epochs + 1, settings.epochs)
        self.sampler = NeighbourSampler(self.dim)
        self.matching = CrossGraphMatching(
            self.dim, NEIGHBOURHOOD_DIMENSIONS, settings.matching_strength
        )

    def losses(self, epoch: int) -> Iterator[Tensor]:
        vectors = self.embed()
        loss = self.link_loss(vectors, epoch)
        if epoch >= self.pretraining_epochs:
            loss = (
                loss
                + self.matching_loss(vectors)
                + self.sampler.loss(self.edges, vectors, self.seeds)
            )
        yield loss

    def matching_loss(self, vectors: Tensor) -> Tensor:
        settings, anchors, others = self.settings, self.examples[:, 0], self.examples[:, 1:]
        apart = row_distances(vectors, anchors, others)
        keys = -with_gumbel_noise(-apart.detach())
        # The partner is always drawn.
        keys[:, 0] = -torch.inf
        drawn = keys.argsort(dim=1)[:, : settings.matching_negatives + 1]
        neighbours = self.sampler(self.edges, vectors, settings.sample_size, draw=True)
        pairs = anchors.repeat_interleave(drawn.shape[1]), others.gather(1, drawn).flatten()
        scores = -apart.gather(1, drawn) - self.matching(vectors, neighbours, *pairs).view_as(drawn)
        return margin_loss(scores[:, 0], scores[:, 1:], settings.margin)

    def scorer(self) -> MatchingScorer:
        settings, vectors = self.settings, self.snapshot()
        neighbours = self.sampler(self.edges, vectors, settings.sample_size, draw=False)
        sides = self.graph.split(vectors)
        return matching_scorer(sides, neighbours, self.matching, settings.candidates)

    def use_all_layers(self) -> object:
        return self.scorer()

    def validation_places(self, links: Tensor, among: Tensor) -> tuple[Tensor, Tensor]:
        return reranked_places(self.scorer(), links, among)


class Nmn(Model[NmnSettings]):
    paper = "Neighborhood Matching Network for Entity Alignment (ACL 2020)"
    settings_type = NmnSettings
    scorer_type = MatchingScorer
    decoder = "greedy"
    needs = ("seeds", "names")
    features = ("name_vectors",)

    def fit(self, task: Task) -> Trained:
        network, history, summary = trained_network(NmnNetwork, task, self.settings)
        scorer = network.scorer()
        return Trained(scorer, history, network_exports(network, scorer), summary)


MODEL = Nmn
