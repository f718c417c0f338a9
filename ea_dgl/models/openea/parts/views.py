"""A name view and an attribute view of each entity, beside the view that its relations give."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from ea_dgl.common.arrays import Arrays
from ea_dgl.models.openea.parts.embeddings import closeness
from ea_dgl.models.openea.parts.joins import swapped
from ea_dgl.models.openea.parts.losses import triple_loss
from ea_dgl.models.openea.parts.negatives import uniform_negatives
from ea_dgl.models.openea.parts.part import Epoch, Part, squared_gap
from ea_dgl.models.openea.parts.predicates import PredicatePairs
from ea_dgl.models.openea.parts.settings import Composition
from ea_dgl.models.openea.parts.table import Table
from ea_dgl.nn.norm import unit
from ea_dgl.train.joint import JointGraph

_FILTERS = 2


def literal_vectors(words: Arrays, dimensions: int) -> Tensor:
    """The sum of each literal's word vectors, through the best linear autoencoder of that size."""
    vectors = nn.functional.embedding_bag(
        torch.tensor(words["literals"]), torch.tensor(words["vectors"]), mode="sum"
    )
    vectors = unit(vectors)
    axes = torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -dimensions:]
    return nn.functional.pad(unit(vectors @ axes), (0, dimensions - axes.shape[1]))


class LiteralViews(Part):
    """The name view is fixed. In the attribute view, a convolution over an attribute and its value
    should give the entity. Links and aligned attributes are swapped in it, as in the triples.

    The views are combined in training: each is drawn to their mean, which is the entity's vector.
    """

    facts: Tensor
    literals: Tensor
    names: Tensor

    def __init__(
        self,
        graph: JointGraph,
        literals: Arrays,
        words: Arrays,
        same_attributes: PredicatePairs | None,
        settings: Composition,
    ) -> None:
        super().__init__()
        self.settings, self.same_attributes, dim = settings, same_attributes, settings.dimensions
        self.register_buffer("facts", torch.tensor(literals["facts"]), persistent=False)
        self.register_buffer("literals", literal_vectors(words, dim), persistent=False)
        count = int(literals["attribute_count"][0])
        named = self.facts[self.facts[:, 1] == count - 1]
        names = torch.zeros(graph.entity_count, dim)
        names[named[:, 0]] = self.literals[named[:, 2]]
        self.register_buffer("names", names, persistent=False)
        start = 1e-3 * torch.randn(graph.entity_count, dim)
        start.index_add_(0, self.facts[:, 0], self.literals[self.facts[:, 2]])
        self.entities, self.attributes = Table(start, rate_scale=0.2), Table.random(count, dim)
        self.filters = nn.Parameter(torch.randn(_FILTERS, 2, 4))
        self.projection = nn.Parameter(torch.zeros(_FILTERS * (dim - 3), dim))

    def combined(self, by_relations: Tensor) -> Tensor:
        return unit(self.names + by_relations + self.entities.values())

    def read(self, attributes: Tensor, literals: Tensor) -> Tensor:
        values = self.literals[literals]
        image = torch.stack([self.attributes.take(attributes), values], dim=1)
        found = nn.functional.conv1d(image, self.filters).tanh().flatten(1)
        return unit(values + found @ self.projection / len(self.projection) ** 0.5)

    def losses(self, epoch: Epoch) -> Iterator[Tensor]:
        facts = [self.facts, swapped(self.facts, epoch.links, len(self.names), columns=(0,))]
        if self.same_attributes:
            facts.append(self.same_attributes.swapped(self.facts, self.attributes, epoch.number))
        batches = epoch.batches(torch.cat(facts)), epoch.entity_batches()
        for batch, some in zip(*batches, strict=True):
            entities, attributes, literals = batch.T
            wrong = uniform_negatives(epoch.graph, entities, 2)
            candidates = torch.cat([entities[:, None], wrong], dim=1)
            scores = closeness(self.entities, self.read(attributes, literals), candidates)
            views = epoch.entities.take(some), self.entities.take(some)
            mean = unit(self.names[some] + views[0] + views[1]).detach()
            pull = squared_gap(views[0], mean) + squared_gap(views[1], mean)
            loss = triple_loss(scores[:, 0], scores[:, 1:], self.settings)
            yield loss + self.settings.literal_weight * pull
