from itertools import combinations, product

import numpy as np
import pytest
from scipy.special import expit, logit

from ea_dgl.models.clustering.average_linkage import HOPELESS, WITHIN, AverageLinkage, Edges
from ea_dgl.models.clustering.membership import link_probabilities, membership_scores


def edges_of(*rows):
    one, other, probability = map(np.array, zip(*rows, strict=True))
    return Edges.of(one, other, logit(probability.astype(float)))


def partition(label):
    return sorted(np.flatnonzero(label == own).tolist() for own in np.unique(label))


def one_join_at_a_time(count, edges, unlisted, sources):
    listed = {frozenset(ends): odds for *ends, odds in zip(*edges[:3], strict=True)}
    clusters = [[node] for node in range(count)]

    def mean(two):
        if {sources[node] for node in two[0]} & {sources[node] for node in two[1]}:
            return -np.inf
        pairs = [frozenset(pair) for pair in product(*two)]
        weights = [1 if pair in listed else unlisted for pair in pairs]
        odds = [listed.get(pair, HOPELESS) for pair in pairs]
        return np.average(odds, weights=weights) if any(weights) else -np.inf

    while len(clusters) > 1 and mean(best := max(combinations(clusters, 2), key=mean)) > 0:
        clusters = [own for own in clusters if own not in best] + [sorted(best[0] + best[1])]
    return sorted(clusters)


@pytest.mark.parametrize("random_seed", range(30))
def test_it_equals_joining_the_best_two_each_time(random_seed):
    rng, count = np.random.default_rng(random_seed), 14
    pairs = rng.permutation(list(combinations(range(count), 2)))[:35]
    log_odds = np.where(rng.random(35) < 0.1, -np.inf, rng.normal(1.5, 2.5, 35).clip(-3.9))
    edges, unlisted = Edges.of(*pairs.T, log_odds), [0, 0.15, 1][random_seed % 3]
    sources = rng.integers(5, size=count) if random_seed % 2 else np.arange(count)
    label = AverageLinkage(unlisted, 1 << sources).cluster(edges, np.arange(count))
    assert partition(label) == one_join_at_a_time(count, edges, unlisted, sources)
    refused = edges.where(log_odds == -np.inf)
    assert (label[refused.one] != label[refused.other]).all()


def test_a_chain_of_weak_links_does_not_join_two_things():
    edges = edges_of((0, 1, 0.99), (1, 2, 0.6), (2, 3, 0.6), (3, 4, 0.99), (0, 2, 0.05))
    label = AverageLinkage(1).cluster(edges, np.arange(5))
    assert partition(label) == [[0, 1], [2], [3, 4]]


def test_a_long_path_of_equal_links_takes_few_rounds(monkeypatch):
    rounds, between = [], Edges.between
    monkeypatch.setattr(Edges, "between", lambda *given: rounds.append(1) or between(*given))
    nodes = np.arange(10_000)
    label = AverageLinkage().cluster(Edges.of(nodes[1:], nodes[:-1], 8), nodes)
    assert len(set(label)) == 1
    assert len(rounds) < 40


def test_membership_by_hand():
    # Node 2 is torn between node 0 and node 1. Node 3 has one unlikely partner.
    edges = edges_of((0, 2, 0.7), (1, 2, 0.6), (3, 4, 0.2))
    linkage = AverageLinkage(sources=np.array([1, 1, 2, 1, 2]))
    label = linkage.cluster(edges, np.arange(5))
    scores = membership_scores(linkage, edges, label)
    assert partition(label) == [[0, 2], [1], [3], [4]]
    assert scores == pytest.approx([0.7, 0.4, 7 / 11.5, 0.8, 0.8])
    found = link_probabilities(linkage, edges, label, scores)(edges.one, edges.other)
    assert found == pytest.approx([7 / 11.5, 0.5, 0.2])


def test_a_member_is_judged_by_all_its_pairs():
    edges = edges_of((0, 1, 0.999), (0, 2, 0.9), (1, 2, 0.4))
    linkage = AverageLinkage()
    scores = membership_scores(linkage, edges, linkage.cluster(edges, np.arange(3)))
    assert scores[2] == pytest.approx(expit((logit(0.9) + logit(0.4)) / 2))


def test_a_vague_record_is_no_bridge_between_two_that_conflict():
    def joined(between_the_two):
        log_odds = np.array([5, 4, between_the_two])
        edges = Edges.weighed(np.array([0, 1, 0]), np.array([1, 2, 2]), log_odds, WITHIN)
        return partition(AverageLinkage().cluster(edges, np.arange(3)))

    assert joined(-9.0) == [[0, 1], [2]]
    assert joined(-3.0) == [[0, 1, 2]]
