import numpy as np

from ea_dgl.models.gnn.agea.reliability import Reliability
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.train.joint import JointGraph

from ...train.by_hand import graph_of, listed, one_relation, task_of


def test_edge_weights_follow_the_paper():
    rng = np.random.default_rng(0)
    left = one_relation(5, (0, 1), (0, 2), (1, 3), (3, 4))
    task = task_of(left, one_relation(5, (0, 1), (0, 3), (1, 3), (2, 3)))
    scores = np.eye(5) + rng.random((5, 5))
    pairs = ScoredPairs(*np.indices((5, 5)).reshape(2, -1), scores.ravel())
    dense = np.exp(2 * scores)
    for _ in range(10):
        dense /= dense.sum(axis=0)
        dense /= dense.sum(axis=1, keepdims=True)
    shares = np.block([[np.zeros((5, 5)), dense], [dense.T, np.zeros((5, 5))]])
    edges = JointGraph(task.graphs).neighbours()

    def lead(values):
        return np.diff(np.sort([0, 0, *values])[-2:])[0]

    def weight(i, k):
        beside = [other for j, other in listed(edges) if j == shares[i].argmax()]
        return max(lead(shares[i]), 0.2) * max(lead(shares[k, beside]), 0.2)

    reliability = Reliability.of(pairs, task, sharpness=2, rounds=10, width=5)
    expected = [max(weight(i, k), weight(k, i)) for i, k in listed(edges)]
    assert len(set(expected)) > 3
    np.testing.assert_allclose(reliability.edge_weights(edges, 0.2), expected, rtol=1e-5)
    sure = [[i, i + 5] for i in range(5) if lead(dense[i]) > 0.55]
    assert 0 < len(sure) < 5
    assert reliability.pseudo_links(0.55).tolist() == sure


def test_seeds_are_certain_and_rejected_pairs_are_never_pseudo_links():
    task = task_of(graph_of(3), graph_of(3), seeds=[(0, 2)], rejected=[(1, 1)])
    pairs = ScoredPairs(*np.indices((3, 3)).reshape(2, -1), np.eye(3).ravel())
    assert Reliability.of(pairs, task, 50, 10, 5).pseudo_links(0.5).tolist() == [
        [0, 5],
        [1, 3],
        [2, 4],
    ]
