"""Attribute correlation: entities whose attributes tend to occur together should lie close."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import logsigmoid

from ea_dgl.common.arrays import Bools, Ints
from ea_dgl.models.openea.parts.joins import shared_rows
from ea_dgl.models.openea.parts.part import Epoch, Part, squared_gap
from ea_dgl.models.openea.parts.settings import Composition
from ea_dgl.models.openea.parts.table import Table
from ea_dgl.nn.edges import Edges
from ea_dgl.nn.norm import unit
from ea_dgl.nn.ops import weighted_sum
from ea_dgl.nn.tensors import to_array
from ea_dgl.scoring.similarity import nearest
from ea_dgl.train.joint import JointGraph

_DIMENSIONS, _STEPS, _PAIRS, _NEGATIVES, _RATE, _SHARPNESS = 32, 100, 4096, 5, 0.5, 5
_ALIKE = 10


def attribute_vectors(owners: Ints, attributes: Ints, linked: Bools) -> Tensor:
    """Skip-gram: sigmoid(a . b') is the chance that an owner of a also has b.

    An attribute learns from its `linked` rows if it has any. Those entities have attributes in both
    graphs. From the other rows, it would only learn which graph it belongs to.
    """
    order = np.argsort(owners, kind="stable")
    owners, attributes, linked = owners[order], attributes[order], linked[order]
    table, contexts = (Table.random(int(attributes.max()) + 1, _DIMENSIONS) for _ in range(2))
    used = torch.as_tensor(np.flatnonzero(linked | ~np.isin(attributes, attributes[linked])))
    held = torch.as_tensor(attributes).long()
    starts = torch.as_tensor(np.searchsorted(owners, owners))
    counts = torch.as_tensor(np.bincount(owners)[owners])
    for _ in range(_STEPS):
        drawn = used[torch.randint(len(used), (min(_PAIRS, len(used)), 1 + _NEGATIVES))]
        first = drawn[:, 0].clone()
        drawn[:, 0] = starts[first] + torch.randint_like(first, 2**62) % counts[first]
        logits = _SHARPNESS * contexts.dots(table.take(held[first]), held[drawn])
        (-logsigmoid(logits[:, 0]).sum() - logsigmoid(-logits[:, 1:]).sum()).backward()
        table.update(_RATE)
        contexts.update(_RATE)
    return table.values()


class AttributeCorrelation(Part):
    """Each entity is drawn to the mean of those, in either graph, whose mean attribute vector is
    near its own. Entities with the same attributes form one group, so none is preferred."""

    groups: Tensor
    """Each entity's group, or -1 without attributes."""

    def __init__(self, graph: JointGraph, seeds: Tensor, settings: Composition) -> None:
        super().__init__()
        self.weight = settings.correlation_weight
        left, right = graph.graphs.left, graph.graphs.right
        shift = np.array([graph.left_count, left.attribute_count])
        held = np.concatenate([left.attributes[:, :2], right.attributes[:, :2] + shift])
        entities, attributes = np.unique(held, axis=0).T
        owners = shared_rows(seeds, graph.entity_count).numpy()[entities]
        vectors = attribute_vectors(owners, attributes, np.isin(entities, to_array(seeds)))

        holdings = sparse.csr_array((np.ones(len(entities), np.float32), (entities, attributes)))
        members = np.unique(entities)
        totals, group = np.unique(
            (holdings @ vectors.numpy())[members], axis=0, return_inverse=True
        )
        group, size = group.ravel(), len(totals)
        groups = torch.full((graph.entity_count,), -1)
        groups[members] = torch.as_tensor(group)
        self.register_buffer("groups", groups, persistent=False)
        order = np.argsort(group, kind="stable")
        self.members = Edges.of(members[order], group[order], len(groups), size, graph.device)

        profiles = unit(torch.as_tensor(totals, device=graph.device))
        alike, scores = [], []
        for side in graph.split(groups.to(graph.device)):
            among = side[side >= 0].unique()
            found = nearest(profiles, profiles[among], _ALIKE, "cosine")
            alike.append(among[found.partners])
            scores.append(found.scores * (found.scores >= settings.correlation_threshold))
        self.alike = Edges.from_table(torch.cat(alike, dim=1), size)
        self.similarity = torch.cat(scores, dim=1).flatten()

    def losses(self, epoch: Epoch) -> Iterator[Tensor]:
        totals = weighted_sum(self.members, epoch.entities.values())
        targets = unit(weighted_sum(self.alike, totals, self.similarity))
        for batch in epoch.batches((self.groups >= 0).nonzero()[:, 0]):
            yield self.weight * squared_gap(epoch.entities.take(batch), targets[self.groups[batch]])
