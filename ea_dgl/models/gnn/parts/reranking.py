"""Validation of a model that ranks each entity's nearest candidates again."""

import numpy as np
import torch
from torch import Tensor

from ea_dgl.nn.tensors import to_array
from ea_dgl.scoring.shortlist import ShortlistScorer
from ea_dgl.scoring.similarity import nearest


def reranked_places(scorer: ShortlistScorer, links: Tensor, among: Tensor) -> tuple[Tensor, Tensor]:
    """As `Learner.validation_places`. A partner that is no candidate comes last of all."""
    left, right, others = *to_array(links).T, to_array(among)
    queries, keys = torch.as_tensor(scorer.left[left]), torch.as_tensor(scorer.right[others])
    shortlist = others[nearest(queries, keys, scorer.candidates, scorer.distance).partners.numpy()]
    width = shortlist.shape[1]
    scores = scorer.score(left.repeat(width), shortlist.ravel()).reshape(-1, width)
    is_partner = shortlist == right[:, None]
    own = (scores * is_partner).sum(axis=1, keepdims=True)
    places = (scores > own).sum(axis=1) + 1, (scores >= own).sum(axis=1)
    first, last = (np.where(is_partner.any(axis=1), each, len(others)) for each in places)
    return torch.as_tensor(first), torch.as_tensor(last)
