"""Character-level literals: a value's vector is composed from its spelling."""

from collections.abc import Iterator

import torch
from torch import Tensor

from ea_dgl.common.arrays import Arrays
from ea_dgl.models.openea.parts.embeddings import closeness
from ea_dgl.models.openea.parts.joins import shared_rows
from ea_dgl.models.openea.parts.losses import triple_loss
from ea_dgl.models.openea.parts.negatives import uniform_negatives
from ea_dgl.models.openea.parts.part import Epoch, Part, squared_gap
from ea_dgl.models.openea.parts.settings import Composition
from ea_dgl.models.openea.parts.table import Table
from ea_dgl.nn.norm import unit
from ea_dgl.train.joint import JointGraph

_BUCKETS = 32749
"""A prime, so that every character of an n-gram affects its bucket."""
_FACTS_AT_ONCE = 8192


def ngram_tokens(characters: Tensor) -> tuple[Tensor, Tensor]:
    """The hashed bigrams and trigrams of rows of ASCII, and which of them are no padding."""
    codes = characters.int()
    bigrams = codes[:, :-1] * 128 + codes[:, 1:]
    trigrams = bigrams[:, :-1] * 128 + codes[:, 2:]
    present = torch.cat([codes[:, 1:], codes[:, 2:]], dim=1) > 0
    return (torch.cat([bigrams, trigrams], dim=1) % _BUCKETS).long(), present


class CharacterLiterals(Part):
    """TransE on entity + attribute = unit(sum of the value's n-grams), with a second vector per
    entity. Both graphs spell alike, so these share a space, and the first vectors are drawn there.
    """

    facts: Tensor
    characters: Tensor

    def __init__(
        self, graph: JointGraph, literals: Arrays, same_attributes: Tensor, settings: Composition
    ) -> None:
        super().__init__()
        self.settings, dim = settings, settings.dimensions
        self.register_buffer("facts", torch.tensor(literals["facts"]), persistent=False)
        self.register_buffer("characters", torch.tensor(literals["characters"]), persistent=False)
        count = int(literals["attribute_count"][0])
        rows = shared_rows(same_attributes, count)
        self.attributes = Table(torch.zeros(count, dim), unit=False, rate_scale=0.1, rows=rows)
        used, tokens = self._used_buckets()
        self.ngrams = Table(torch.randn(used, dim), rate_scale=0.1, rows=tokens)
        start = 1e-3 * torch.randn(graph.entity_count, dim)
        with torch.no_grad():
            for facts in self.facts.split(_FACTS_AT_ONCE):
                start.index_add_(0, facts[:, 0], self.value_vectors(facts[:, 2]))
        self.entities = Table(start, rate_scale=0.1)

    def value_vectors(self, literals: Tensor) -> Tensor:
        tokens, present = ngram_tokens(self.characters[literals])
        return unit(self.ngrams.sums(tokens, present.float()))

    def losses(self, epoch: Epoch) -> Iterator[Tensor]:
        settings, described = self.settings, self.facts[:, 0].unique_consecutive()
        for facts, owners in zip(epoch.batches(self.facts), epoch.batches(described), strict=True):
            entities, attributes, literals = facts.T
            queries = self.value_vectors(literals) - self.attributes.take(attributes)
            wrong = uniform_negatives(epoch.graph, entities, 1)
            scores = closeness(self.entities, queries, torch.cat([entities[:, None], wrong], dim=1))
            pull = squared_gap(epoch.entities.take(owners), self.entities.values()[owners])
            loss = triple_loss(scores[:, 0], scores[:, 1:], settings)
            yield loss + settings.literal_weight * pull

    def _used_buckets(self) -> tuple[int, Tensor]:
        """How many buckets occur, and each one's row, so that a small graph has a small table."""
        used = torch.zeros(_BUCKETS, dtype=torch.bool)
        for characters in self.characters.split(_FACTS_AT_ONCE):
            used[ngram_tokens(characters)[0]] = True
        return int(used.sum()), used.cumsum(0) - 1
