"""The probability of each pair, given that an entity has at most one partner."""

from ea_dgl.decode.decoded import Decoded
from ea_dgl.decode.propagation import matching_marginals
from ea_dgl.decode.settings import DecodeSettings
from ea_dgl.scoring.best import sole_best
from ea_dgl.scoring.pairs import ScoredPairs


def decode(pairs: ScoredPairs, settings: DecodeSettings) -> Decoded:
    right_count = pairs.right.max(initial=0) + 1
    exclusive = not settings.many_to_one
    probability = matching_marginals(pairs, right_count, exclusive=exclusive).probability
    chosen = sole_best(pairs.left, probability)
    if exclusive:
        chosen &= sole_best(pairs.right, probability)
    return Decoded(probability, chosen)
