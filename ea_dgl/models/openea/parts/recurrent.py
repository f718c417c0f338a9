"""The recurrent skipping network, which predicts each next element of a walk."""

import math
from collections.abc import Iterator

import torch
from torch import Tensor, nn

from ea_dgl.models.openea.parts.part import Epoch, Part
from ea_dgl.models.openea.parts.settings import Composition
from ea_dgl.models.openea.parts.table import Table
from ea_dgl.models.openea.parts.walks import biased_walks
from ea_dgl.train.joint import JointGraph
from ea_dgl.train.losses import contrastive_loss

_RELATION_WEIGHT, _TEMPERATURE = 0.2, 2


class RecurrentPaths(Part):
    """An LSTM reads entity, relation, entity and so on. After an entity, its state predicts the
    relation. After a relation, its state and the entity that it skips back to predict the next."""

    def __init__(self, graph: JointGraph, settings: Composition) -> None:
        super().__init__()
        self.settings, dim = settings, settings.dimensions
        self.relations = Table.random(2 * graph.relation_count, dim)
        self.relation_answers = Table.random(2 * graph.relation_count, dim)
        self.lstm = nn.LSTM(dim, dim, settings.layers)
        self.from_state, self.from_subject = (nn.Linear(dim, dim, bias=False) for _ in range(2))
        nn.init.eye_(self.from_subject.weight)
        self.norm, self.dropout = nn.LayerNorm(dim), nn.Dropout(settings.dropout)

    def predictions(self, subjects: Tensor, relations: Tensor) -> tuple[Tensor, Tensor]:
        """Queries for each step's relation and object. All have shape (length, walks, dim)."""
        scale = math.sqrt(subjects.shape[2])
        states, _ = self.lstm(scale * torch.stack([subjects, relations], dim=1).flatten(0, 1))
        after_entity, after_relation = states.unflatten(0, (-1, 2)).unbind(1)
        skipped = self.from_state(after_relation) + self.from_subject(subjects)
        return self.dropout(self.norm(after_entity)), self.dropout(self.norm(skipped))

    def losses(self, epoch: Epoch) -> Iterator[Tensor]:
        graph, settings = epoch.graph, self.settings
        count = max(-(-len(epoch.triples) // settings.walk_length), epoch.steps)
        walks = (each.tensor_split(epoch.steps) for each in biased_walks(epoch, count, settings))
        for entities, relations in zip(*walks, strict=True):
            inputs = epoch.entities.take(entities.T[:-1]), self.relations.take(relations.T)
            for_steps, for_objects = self.predictions(*inputs)
            steps, objects = relations.T.flatten(), entities.T[1:].flatten()
            left_steps = steps % graph.relation_count < graph.graphs.left.relation_count
            left_objects = objects < graph.left_count
            on_steps = _prediction_loss(self.relation_answers, for_steps, steps, left_steps, 64)
            on_objects = _prediction_loss(epoch.entities, for_objects, objects, left_objects, 256)
            yield settings.path_weight * (_RELATION_WEIGHT * on_steps + on_objects)


def _prediction_loss(
    table: Table, queries: Tensor, answers: Tensor, on_left: Tensor, negatives: int
) -> Tensor:
    """A batch shares its negatives, which are drawn from its answers. They are of the answer's own
    graph: telling the graphs apart would be the opposite of aligning them."""
    loss = queries.new_zeros(())
    for side in (on_left, ~on_left):
        own, scaled = answers[side], queries.flatten(0, 1)[side] / _TEMPERATURE
        if len(own):
            others = own[torch.randint(len(own), (negatives,), device=own.device)]
            negative = (scaled @ table.take(others).T).masked_fill_(own[:, None] == others, -1e4)
            positive = table.dots(scaled, own[:, None])[:, 0]
            loss = loss + len(own) * contrastive_loss(positive, negative)
    return loss
