"""The part that learns from the relation triples."""

from collections.abc import Iterator

import torch
from torch import Tensor

from ea_dgl.models.openea.parts.embeddings import EMBEDDINGS, TripleQueries
from ea_dgl.models.openea.parts.losses import triple_loss
from ea_dgl.models.openea.parts.negatives import KnownTriples, Negatives
from ea_dgl.models.openea.parts.part import Epoch, Part
from ea_dgl.models.openea.parts.settings import Composition
from ea_dgl.train.joint import JointGraph


class Triples(Part):
    """In each epoch, the head or the tail of each triple is predicted, chosen at random."""

    def __init__(self, graph: JointGraph, settings: Composition) -> None:
        super().__init__()
        self.settings, self.negatives = settings, Negatives(settings)
        kind = EMBEDDINGS[settings.embedding]
        self.embedding = kind(graph.entity_count, graph.relation_count, settings.dimensions)

    def losses(self, epoch: Epoch) -> Iterator[Tensor]:
        self.negatives.refresh(epoch)
        known = KnownTriples(epoch.triples) if self.settings.negatives else None
        for batch in epoch.batches(epoch.triples):
            heads, relations, tails = batch.T.contiguous()
            backwards = torch.randint_like(heads, 2, dtype=torch.bool)
            anchors, answers = tails.where(backwards, heads), heads.where(backwards, tails)
            wrong = self.negatives.draw(epoch.graph, answers)
            candidates = torch.cat([answers[:, None], wrong], dim=1)
            queries = TripleQueries(anchors, relations, backwards, candidates)
            scores = self.embedding(epoch.entities, queries)
            negative = scores[:, 1:]
            if known:
                true = known.holds(anchors, relations, backwards, wrong)
                negative = negative.masked_fill(true, -torch.inf)
            yield triple_loss(scores[:, 0], negative, self.settings)
