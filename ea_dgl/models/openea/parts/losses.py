"""The three losses on triples, summed. A score is a squared distance with its sign turned."""

from torch import Tensor
from torch.nn.functional import softplus

from ea_dgl.models.openea.parts.settings import Composition
from ea_dgl.train.losses import limit_loss, margin_loss

_SHARPNESS = 4
"""Between vectors of unit length, distances span too little to serve as logits unscaled."""


def triple_loss(positive: Tensor, negative: Tensor, settings: Composition) -> Tensor:
    """Shapes: (triples,) and (triples, negatives). A negative of minus infinity is absent."""
    if not negative.numel():
        return -positive.sum()
    margin, balance = settings.margin, settings.balance
    if settings.loss == "margin":
        return len(positive) * margin_loss(positive, negative, margin)
    if settings.loss == "limit":
        excess = (positive + settings.positive_limit).clamp(max=0)
        return len(positive) * limit_loss(excess, negative, margin, balance)
    missed = softplus(-positive - margin, _SHARPNESS).sum()
    return missed + balance * softplus(negative + margin, _SHARPNESS).sum()
