"""RDGCN: a dual graph of relations decides how much weight each entity gives its neighbours.

Two relations are neighbours in the dual graph by w = Jaccard(heads) + Jaccard(tails). Each round:

    c = [mean X of a relation's heads | of its tails]
    D = relu(sum over neighbours of softmax(LeakyReLU(w a . [c | c'])) D'),  at first D = c
    X = X[0] + beta x relu(sum over an entity's triples of softmax(LeakyReLU(b . D)) X of the tail)

X[0] holds the name vectors. Two graph convolutions with highway gates follow, as in HGCN.

Departures from the paper:
- c is projected to `dual_dimensions`, since each relation ends as one number anyway.
- As in the authors' code, the convolutions have diagonal weights.
- Training takes fewer and larger steps, with fewer negatives: the nearest entities of the other
  graph by Euclidean distance.

`preset=paper` undoes the last point with the settings of the authors' code, and projects c to its
full length.
"""

from types import MappingProxyType

import torch
from pydantic import Field
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from ea_dgl.models.gnn.parts.highway_gcn import AUTHORS_TRAINING, HighwayGcn, HighwaySettings
from ea_dgl.models.gnn.parts.relation_ends import RelationEnds
from ea_dgl.nn.choosers import Chooser
from ea_dgl.nn.edges import Edges
from ea_dgl.nn.matrices import weighted_edges
from ea_dgl.nn.ops import edge_softmax, weighted_sum
from ea_dgl.scoring.embeddings import EmbeddingScorer
from ea_dgl.train.fitting import fit_embeddings
from ea_dgl.train.model import Model, Task, Trained

_SLOPE = 0.2


class RdgcnSettings(HighwaySettings):
    paper_preset = MappingProxyType(
        AUTHORS_TRAINING
        | {
            "epochs": 600,
            "refresh_every": 10,
            "dual_dimensions": 600,
        }
    )

    dual_dimensions: int = Field(64, ge=1, le=4096, description="The length of relation vectors.")
    first_beta: float = Field(0.1, ge=0, description="The neighbours' weight in the first round.")
    second_beta: float = Field(0.3, ge=0, description="The neighbours' weight in the second round.")


def jaccard(sets: sparse.csr_array) -> sparse.csr_array:
    """Of every two sets, which are rows of ones."""
    shared, sizes = (sets @ sets.T).tocoo(), sets.sum(axis=1)
    unions = sizes[shared.row] + sizes[shared.col] - shared.data
    return sparse.csr_array((shared.data / unions, (shared.row, shared.col)), shared.shape)


class DualAttention(Chooser):
    """Relations (relations, dim) attend by their descriptions (relations, dim)."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.logits = nn.Linear(dim, 2)

    def forward(self, dual: Edges, weights: Tensor, described: Tensor, relations: Tensor) -> Tensor:
        return weighted_sum(dual, relations, self.shares(dual, weights, described)).relu_()

    def shares(self, dual: Edges, weights: Tensor, described: Tensor, *_: Tensor) -> Tensor:
        own, other = self.logits(described).T
        logits = own.index_select(0, dual.targets) + other.index_select(0, dual.sources)
        return edge_softmax(dual, leaky_relu(weights * logits, _SLOPE))


class PrimalAttention(Chooser):
    """Entities (entities, dim) attend to their tails by the relation of each triple."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.logits = nn.Linear(dim, 1)

    def forward(self, primal: Edges, ids: Tensor, relations: Tensor, entities: Tensor) -> Tensor:
        return weighted_sum(primal, entities, self.shares(primal, ids, relations)).relu_()

    def shares(self, primal: Edges, ids: Tensor, relations: Tensor, *_: Tensor) -> Tensor:
        logits = leaky_relu(self.logits(relations)[:, 0], _SLOPE)
        return edge_softmax(primal, logits.index_select(0, ids))


class RdgcnNetwork(HighwayGcn):
    def __init__(self, task: Task, settings: RdgcnSettings) -> None:
        super().__init__(task, settings)
        self.ends, graph, dim = RelationEnds(self.graph), self.graph, settings.dual_dimensions
        overlaps = sum(map(jaccard, self.ends.sets))
        self.dual, self.dual_weights = weighted_edges(overlaps, task.device)
        heads, relations, tails = graph.triples.T
        self.primal = Edges.of(tails, heads, graph.entity_count, graph.entity_count, task.device)
        self.primal_relations = torch.tensor(relations, device=task.device)
        self.betas = settings.first_beta, settings.second_beta
        self.projection = nn.Linear(2 * self.dim, dim, bias=False)
        self.dual_attention = nn.ModuleList(DualAttention(dim) for _ in self.betas)
        self.primal_attention = nn.ModuleList(PrimalAttention(dim) for _ in self.betas)

    def inputs(self) -> Tensor:
        names = hidden = super().inputs()
        relations = None
        for beta, dual, primal in zip(
            self.betas, self.dual_attention, self.primal_attention, strict=True
        ):
            described = self.projection(self.ends.describe(hidden))
            relations = dual(
                self.dual,
                self.dual_weights,
                described,
                described if relations is None else relations,
            )
            heard = primal(self.primal, self.primal_relations, relations, hidden)
            hidden = names.add(heard, alpha=beta)
        return hidden


class Rdgcn(Model[RdgcnSettings]):
    paper = "Relation-Aware Entity Alignment for Heterogeneous Knowledge Graphs (IJCAI 2019)"
    settings_type = RdgcnSettings
    scorer_type = EmbeddingScorer
    decoder = "greedy"
    needs = ("seeds", "names")
    features = ("name_vectors",)

    def fit(self, task: Task) -> Trained:
        return fit_embeddings(RdgcnNetwork, task, self.settings)[1]


MODEL = Rdgcn
