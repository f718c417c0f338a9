"""GCN-Align: two graph convolutions over a table of entities, and two over their attributes.

    H = P relu(P X),  P = D^-1/2 (A + I) D^-1/2
    output = w x H(structure) | (1 - w) x H(attributes), compared by Manhattan distance

In A, the edge from head to tail weighs the relation's functionality, and the edge back its inverse
functionality. For structure, X is a table of unit rows. For attributes, it is the sum of the unit
rows of the attributes that an entity has; their values play no part. Each part has a margin loss
of its own, with random negatives. Without attributes in both graphs, the structure stands alone.

Departures from the paper:
- As in the authors' code, there are no weight matrices and functionality has a floor.
- Adam takes tens of steps where SGD took 2,000, each with new and more negatives. To that end,
  both ends of a seed start from one vector, and dropout hides whole seeds.
- w is 0.8, not 0.9.

`preset=paper` undoes the last two points, with the settings of the authors' code. Its learning rate
is meant for graphs of some 15,000 entities, and is far too high for small ones.
"""

from types import MappingProxyType

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from ea_dgl.common.arrays import Ints
from ea_dgl.models.gnn.parts.adjacency import functionality, weighted_propagation
from ea_dgl.models.gnn.parts.plain_gcn import Dimensions, PlainGcn, PlainGcnSettings
from ea_dgl.models.gnn.parts.settings import Dropout
from ea_dgl.nn.edges import Edges
from ea_dgl.nn.norm import unit
from ea_dgl.nn.ops import weighted_sum
from ea_dgl.scoring.embeddings import EmbeddingScorer
from ea_dgl.train.fitting import fit_embeddings
from ea_dgl.train.graphs import GraphPair
from ea_dgl.train.model import Model, Task, Trained
from ea_dgl.train.settings import Epochs, LearningRate, Negatives


class GcnAlignSettings(PlainGcnSettings):
    paper_preset = MappingProxyType(
        {
            "epochs": 2000,
            "optimiser": "sgd",
            "learning_rate": 20,
            "negatives": 5,
            "redraw_every": 10,
            "shared_seed_vectors": False,
            "dropout": 0,
            "dimensions": 200,
            "structure_weight": 0.9,
            "validation_share": 0,
        }
    )

    epochs: Epochs = 40
    learning_rate: LearningRate = 0.005
    dropout: Dropout = 0.3
    negatives: Negatives = 50
    dimensions: Dimensions = 300
    weight_floor: float = Field(0.3, ge=0, le=1, description="The least weight of a triple.")
    attribute_limit: int = Field(
        2000, ge=0, description="The most attributes used, commonest first; 0 uses none."
    )
    attribute_dimensions: int = Field(
        100, ge=2, le=4096, description="The length of attribute vectors."
    )
    structure_weight: float = Field(
        0.8, ge=0, le=1, description="The structure's share of a distance, beside attributes."
    )


def attribute_bags(graphs: GraphPair, shared: Ints, limit: int, device: str) -> Edges:
    """From the commonest attributes to the entities that have them. Those in `shared` count as
    one, and those that tie for the last place are all left out."""
    left, right = graphs.left, graphs.right
    numbers = np.arange(right.attribute_count) + left.attribute_count
    numbers[shared[:, 1]] = shared[:, 0]
    renumbered = [right.attributes[:, 0] + left.entity_count, numbers[right.attributes[:, 1]]]
    rows = np.concatenate([left.attributes[:, :2], np.stack(renumbered, axis=1)])
    entities, attributes = np.unique(rows, axis=0).T
    counts = np.bincount(attributes)
    common = counts > np.sort(counts)[::-1][limit:].max(initial=0)
    common &= bool(len(left.attributes) and len(right.attributes))
    kept, size = common[attributes], left.entity_count + right.entity_count
    columns = (common.cumsum() - 1)[attributes[kept]]
    return Edges.of(columns, entities[kept], int(common.sum()), size, device)


class GcnAlignNetwork(PlainGcn):
    def __init__(self, task: Task, settings: GcnAlignSettings) -> None:
        super().__init__(task, settings)
        triples = self.graph.triples
        to_heads, to_tails = (
            functionality(triples, end).clip(min=settings.weight_floor)[triples[:, 1]]
            for end in (2, 0)
        )
        self.propagate = weighted_propagation(self.graph, to_heads, to_tails)
        shared = task.features["shared_terms"]["attributes"]
        self.bags = attribute_bags(task.graphs, shared, settings.attribute_limit, task.device)
        rows = torch.randn(self.bags.source_count, settings.attribute_dimensions)
        # Only their directions count, so short vectors learn sooner.
        self.attributes = nn.Parameter(0.2 * unit(rows))
        self.structure_weight = settings.structure_weight

    def parts(self) -> list[Tensor]:
        if not len(self.bags):
            return super().parts()
        return [*super().parts(), self.convolve(weighted_sum(self.bags, unit(self.attributes)))]

    def embed(self) -> Tensor:
        structure, *attributes = self.parts()
        if not attributes:
            return structure
        weight = self.structure_weight
        return torch.cat([weight * structure, (1 - weight) * attributes[0]], dim=1)


class GcnAlign(Model[GcnAlignSettings]):
    paper = "Cross-lingual Knowledge Graph Alignment via Graph Convolutional Networks (EMNLP 2018)"
    settings_type = GcnAlignSettings
    scorer_type = EmbeddingScorer
    decoder = "greedy"
    needs = ("seeds",)
    features = ("shared_terms",)

    def fit(self, task: Task) -> Trained:
        return fit_embeddings(GcnAlignNetwork, task, self.settings)[1]


MODEL = GcnAlign
