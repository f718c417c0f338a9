from itertools import product

import numpy as np
import pytest

from ea_dgl.decode.decoders.belief import decode
from ea_dgl.decode.settings import DecodeSettings
from ea_dgl.scoring.pairs import ScoredPairs


def pairs_of(*rows):
    return ScoredPairs.collect(*map(np.array, zip(*rows, strict=True)))


def by_enumeration(pairs):
    marginals, total = np.zeros(len(pairs)), 0
    for taken in map(np.array, product([False, True], repeat=len(pairs))):
        if len(set(pairs.left[taken])) == len(set(pairs.right[taken])) == taken.sum():
            weight = np.exp(pairs.score[taken].sum())
            marginals, total = marginals + weight * taken, total + weight
    return marginals / total


@pytest.mark.parametrize("random_seed", range(10))
def test_probabilities_are_exact_on_a_tree(random_seed):
    rng = np.random.default_rng(random_seed)
    edges = [(0, 0)]
    for new in range(1, 9):
        left, right = edges[rng.integers(len(edges))]
        edges.append((new, right) if rng.random() < 0.5 else (left, new))
    pairs = pairs_of(*((left, right, rng.normal(0, 3)) for left, right in edges))
    assert decode(pairs, DecodeSettings()).score == pytest.approx(by_enumeration(pairs))


def test_look_alikes_stay_tied_and_unmatched():
    decoded = decode(pairs_of((0, 0, 9.0), (0, 1, 9.0), (1, 0, 9.0), (1, 1, 9.0)), DecodeSettings())
    assert len(set(decoded.score)) == 1
    assert not decoded.chosen.any()


def test_a_partner_is_shared_only_when_allowed():
    pairs = pairs_of((0, 0, 9.0), (1, 0, 6.0))
    assert decode(pairs, DecodeSettings()).chosen.tolist() == [True, False]
    shared = decode(pairs, DecodeSettings(many_to_one=True))
    assert shared.chosen.all()
    assert shared.score == pytest.approx(1 / (1 + np.exp(-pairs.score)))
