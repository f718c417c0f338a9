"""Random walks that prefer to go deep, and to cross from one graph into the other."""

import torch
from torch import Tensor

from ea_dgl.models.openea.parts.part import Epoch, shuffled
from ea_dgl.models.openea.parts.settings import Composition

_TRIES = 6


def biased_walks(epoch: Epoch, count: int, settings: Composition) -> tuple[Tensor, Tensor]:
    """Each walk's entities (count, length + 1) and relations (count, length).

    A triple may be walked backwards, as the relation `relation_count` + r. A step is drawn evenly,
    and then taken or drawn again according to the two biases, all walks at once.
    """
    size = epoch.graph.entity_count
    heads, relations, tails = epoch.triples.T
    keys, order = torch.cat([heads * size + tails, tails * size + heads]).sort(stable=True)
    relations = torch.cat([relations, relations + epoch.graph.relation_count])[order]
    sources, targets = keys // size, keys % size
    degrees = torch.bincount(sources, minlength=size)
    starts = degrees.cumsum(0) - degrees
    linked = torch.zeros_like(degrees, dtype=torch.bool).index_fill(0, epoch.links.flatten(), True)
    crossing = _chance(linked, settings.crossing_bias)

    steps = [shuffled(torch.arange(len(keys), device=keys.device))[:count]]
    for _ in range(settings.walk_length - 1):
        before, here = sources[steps[-1]], targets[steps[-1]]
        chosen, waiting = torch.empty_like(here), torch.arange(len(here), device=here.device)
        for _ in range(_TRIES):
            draws = torch.randint_like(waiting, 2**62) % degrees[here[waiting]]
            chosen[waiting] = starts[here[waiting]] + draws
            last, reached = before[waiting], targets[chosen[waiting]]
            shortcut = last * size + reached
            near = keys[torch.searchsorted(keys, shortcut).clamp(max=len(keys) - 1)] == shortcut
            chance = crossing[reached] * _chance(~near & (reached != last), settings.depth_bias)
            waiting = waiting[torch.rand_like(chance) >= chance]
        steps.append(chosen)
    edges = torch.stack(steps, dim=1)
    return torch.cat([sources[edges[:, :1]], targets[edges]], dim=1), relations[edges]


def _chance(preferred: Tensor, bias: float) -> Tensor:
    return torch.where(preferred, bias, 1 - bias) / max(bias, 1 - bias)
