"""What is particular to each graph network. test_contract.py covers what they share."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from torch.nn.functional import elu, leaky_relu, normalize

from ea_dgl.models.gnn import cea, gcn_align, gmnn, hgcn, nmn, rdgcn
from ea_dgl.models.gnn.alinet import model as alinet
from ea_dgl.models.gnn.alinet.augmentation import AugmentedGraph, augmented
from ea_dgl.models.gnn.mugnn import network as mugnn
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.train.graphs import GraphPair
from ea_dgl.train.joint import JointGraph

from ...train.by_hand import graph_of, rows, shaken, task_of

NONE = rows()
NO_RULES = [NONE.reshape(0, 3, 3)] * 2
TRIPLES = np.array([[0, 0, 1], [0, 0, 2], [0, 1, 1], [2, 1, 3], [3, 0, 4], [4, 1, 1]])
SIDE = graph_of(5, TRIPLES)
# The right graph is the left one with its two relations swapped.
MIRROR = replace(SIDE, triples=TRIPLES * [1, -1, 1] + [0, 1, 0])
NAMES = normalize(torch.randn(5, 8, generator=torch.Generator().manual_seed(0))).numpy()
FEATURES = {
    "name_vectors": {"left": NAMES, "right": NAMES},
    "shared_terms": {"relations": NONE[:, :2], "attributes": NONE[:, :2]},
}
TASK = task_of(SIDE, MIRROR, FEATURES, seeds=[(0, 0), (1, 1), (2, 2)])


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def by_relation(network):
    """Ones in a tensor of shape (relations, heads, tails)."""
    dense = torch.zeros(4, 10, 10)
    heads, relations, tails = network.graph.triples.T
    dense[relations, heads, tails] = 1
    return dense


def adjacency(network):
    directed = by_relation(network).sum(0)
    return (directed + directed.T + torch.eye(10)).sign()


def normalised(matrix):
    scale = matrix.sum(0).rsqrt().diag()
    return scale @ matrix @ scale


def softmax_over(mask, logits):
    return logits.masked_fill(mask == 0, -torch.inf).softmax(dim=1).nan_to_num()


def mean_ends(network, vectors):
    sets = by_relation(network).amax(2), by_relation(network).amax(1)
    return torch.cat([normalize(each, p=1) @ vectors for each in sets], dim=1)


def test_gcn_align_weighs_edges_by_functionality():
    network = gcn_align.GcnAlignNetwork(TASK, gcn_align.GcnAlignSettings(dimensions=4)).eval()
    dense = by_relation(network)
    heads, tails = (dense.amax(end).sum(1) / dense.sum((1, 2)) for end in (2, 1))
    matrix = dense.permute(1, 2, 0) @ tails + dense.permute(2, 1, 0) @ heads + torch.eye(10)
    assert matrix[0, 1] == pytest.approx(1 + 2 / 3)
    hidden = (normalised(matrix) @ normalize(network.entities)).relu()
    torch.testing.assert_close(network.embed(), normalised(matrix) @ hidden)


@pytest.mark.parametrize(("limit", "entities"), [(3, [0, 0, 1, 5, 6]), (2, [0, 1, 5]), (0, [])])
def test_gcn_align_shares_attributes_and_drops_those_that_tie_for_last(limit, entities):
    left = replace(SIDE, attributes=np.array([[0, 0, 0], [0, 0, 1], [1, 0, 0], [0, 1, 0]]))
    right = replace(SIDE, attributes=np.array([[0, 1, 0], [1, 0, 0]]))
    bags = gcn_align.attribute_bags(GraphPair(left, right, 2), np.array([[0, 1]]), limit, "cpu")
    assert bags.targets.tolist() == entities


def test_hgcn_joins_highway_convolutions_with_relations():
    network = shaken(hgcn.HgcnNetwork(TASK, hgcn.HgcnSettings(relation_dimensions=3)))
    hidden = normalize(network.entities)
    for layer in network.layers:
        gate = (hidden @ layer.gate.weight + layer.gate.bias).sigmoid()
        heard = (normalised(adjacency(network)) @ hidden @ layer.diagonal.diag()).relu()
        hidden = gate * heard + (1 - gate) * hidden
    torch.testing.assert_close(network.embed(), hidden)
    network.is_joint.fill_(True)
    members = (by_relation(network).amax(2) + by_relation(network).amax(1)).sign()
    context = 0.1 * members.T @ network.projection(mean_ends(network, hidden))
    torch.testing.assert_close(network.embed(), torch.cat([hidden, context], dim=1))


def test_hgcn_aligns_relations():
    found = hgcn.Hgcn(hgcn.HgcnSettings(epochs=2, joint_layers=1)).fit(TASK).exports
    assert found["relation_alignment"]["left_relation:left"].tolist() == [0, 1]
    assert found["relation_alignment"]["right_relation:right"].tolist() == [1, 0]


def test_hgcn_rewards_seeds_by_the_sum_of_both_relations_entities():
    found = hgcn.HgcnNetwork(TASK, hgcn.HgcnSettings()).relation_alignment(TASK)
    # Twins have equal vectors. Of their five entities each, three are seeds.
    assert found["score"] == pytest.approx([20 * 3 / (5 + 5)] * 2, abs=1e-4)


def test_rdgcn_follows_its_dense_formula():
    network = shaken(rdgcn.RdgcnNetwork(TASK, rdgcn.RdgcnSettings(dual_dimensions=3)))
    dense, weights = by_relation(network), 0
    for sets in (dense.amax(2), dense.amax(1)):
        weights = weights + sets @ sets.T / torch.maximum(sets[:, None], sets).sum(2)
    assert weights[0, 1] == pytest.approx(1 / 4 + 1 / 4)
    names = hidden = normalize(network.entities)
    relations = network.projection(mean_ends(network, names))
    for at, beta in enumerate([0.1, 0.3]):
        described = network.projection(mean_ends(network, hidden))
        own, other = network.dual_attention[at].logits(described).T
        shares = softmax_over(weights, leaky_relu(weights * (own[:, None] + other), 0.2))
        relations = (shares @ relations).relu()
        powers = leaky_relu(network.primal_attention[at].logits(relations)[:, 0], 0.2).exp()
        hidden = names + beta * (normalize(dense.permute(1, 2, 0) @ powers, p=1) @ hidden).relu()
    torch.testing.assert_close(network.inputs(), hidden)


def test_nmn_trains_its_sampler_and_matching_only_after_pretraining():
    network = shaken(nmn.NmnNetwork(TASK, nmn.NmnSettings(epochs=2, matching_share=0.5))).train()
    for epoch in range(2):
        next(network.losses(epoch)).backward()
        for part in (network.sampler, network.matching):
            assert (part.weight.grad is not None and bool(part.weight.grad.any())) == bool(epoch)


def test_an_early_phase_is_never_the_best_check():
    settings = nmn.NmnSettings(epochs=4, matching_share=0.5, validate_every=1)
    history = nmn.Nmn(settings).fit(replace(TASK, validation=np.array([[3, 3]]))).history
    assert [row.get("validation_hits@1") for row in history] == [None, None, 1, 1]


def test_mugnn_follows_its_dense_formula():
    settings = mugnn.MugnnSettings(dimensions=4, layers=1)
    network = shaken(mugnn.MugnnNetwork(TASK, settings, NONE[:, :2], NO_RULES))
    cosines = normalize(network.translations[:2]) @ normalize(network.translations[2:]).T
    likeness = torch.cat([cosines.amax(1), cosines.amax(0)])[:, None, None]
    dense = by_relation(network) + by_relation(network).mT
    logits = torch.where(dense > 0, likeness, -1).amax(0).fill_diagonal_(1)
    inputs = network.entities
    pruned = softmax_over(adjacency(network), logits) @ inputs @ network.cross_weights[0]
    attended = network.attention[0](network.edges, inputs, inputs)
    torch.testing.assert_close(network.embed(), normalize(elu(attended) + elu(pruned)))


def test_mugnn_finds_a_translation_true():
    entities, relations = torch.eye(4), torch.tensor([[-1.0, 1, 0, 0]])
    truths = mugnn.truth(entities, relations, torch.tensor([[0, 0, 1], [0, 0, 2]]))
    assert truths.tolist() == pytest.approx([1, 1 - 2 / 6])


def test_alinet_copies_only_the_edges_between_seeds():
    bare = replace(SIDE, triples=np.array([[3, 0, 4]]))
    fuller = augmented(GraphPair(SIDE, bare, 0), np.array([[0, 2], [2, 1]]))
    assert fuller.right.triples[:, ::2].tolist() == [[3, 4], [2, 1]]
    assert len(fuller.left.triples) == len(TRIPLES)


def test_alinet_copies_edges_through_pseudo_links_in_training_alone():
    bare = replace(SIDE, triples=np.array([[0, 0, 1]]))
    graph = AugmentedGraph(task_of(SIDE, bare, seeds=[(3, 3)], rejected=[(0, 0)]))
    graph.find_pseudo_links(torch.eye(5), torch.eye(5)[[0, 1, 4, 3, 2]])
    assert graph.pseudo_links.tolist() == [[1, 1], [2, 4], [4, 2]]

    def right_edges():
        return graph(torch.eye(10))[5:, 5:].triu(1).nonzero().tolist()

    # From the left graph's 4-1, 3-4 and 2-3.
    assert right_edges() == [[0, 1], [1, 2], [2, 3], [3, 4]]
    graph.eval()
    assert right_edges() == [[0, 1]]


def test_alinet_follows_its_dense_formula():
    settings = alinet.AlinetSettings(preset="paper", dimensions=6, narrowing=2)
    network = shaken(alinet.AlinetNetwork(TASK, settings))
    convolution, inputs = normalised(adjacency(network)), network.entities
    distant = network.attention(network.two_hop, inputs, inputs).tanh()
    gate = (normalize(distant) @ network.gate.weight + network.gate.bias).sigmoid()
    first = gate * (convolution @ inputs @ network.weights[0]).tanh() + (1 - gate) * distant
    second = (convolution @ first @ network.weights[1]).tanh()
    expected = torch.cat([normalize(layer) for layer in (inputs, first, second)], dim=1)
    assert expected.shape == (10, 6 + 4 + 2)
    torch.testing.assert_close(network.embed(), normalize(expected))


def test_under_the_preset_the_ends_of_a_seed_start_apart():
    def cosines(network):
        left, right = normalize(network.entities)[network.seeds].unbind(1)
        return (left * right).sum(1)

    for build, kind in [
        (alinet.AlinetNetwork, alinet.AlinetSettings),
        (gcn_align.GcnAlignNetwork, gcn_align.GcnAlignSettings),
        (cea.CeaNetwork, cea.CeaSettings),
        (partial(mugnn.MugnnNetwork, pairs=NONE[:, :2], groundings=NO_RULES), mugnn.MugnnSettings),
    ]:
        assert cosines(build(TASK, kind())).min() > 0.999
        assert cosines(build(TASK, kind(preset="paper"))).abs().max() < 0.3


def test_alinet_sums_each_relations_spread():
    network = alinet.AlinetNetwork(TASK, alinet.AlinetSettings(dimensions=4))
    vectors, expected = torch.randn(10, 3), 0
    for heads, tails in (each.nonzero().T for each in by_relation(network)):
        gaps = vectors[heads] - vectors[tails]
        expected += (gaps - gaps.mean(0)).norm(dim=1).mean()
    torch.testing.assert_close(network.relation_loss(vectors), expected)


def test_alinet_sums_the_squared_gaps_from_each_relations_direction():
    network = alinet.AlinetNetwork(TASK, alinet.AlinetSettings(dimensions=4))
    vectors, expected = torch.randn(10, 3), 0
    for heads, tails in (each.nonzero().T for each in by_relation(network)):
        gaps = vectors[heads] - vectors[tails]
        expected += 15 * (gaps - normalize(gaps.mean(0), dim=0)).square().sum(1).mean()
    torch.testing.assert_close(network.unit_relation_loss(vectors), expected)


def test_cea_weighs_similarities_by_their_confident_pairs():
    def table(*best):
        scores = np.zeros((6, 6))
        for left, right, score in best:
            scores[left, right] = score
        return ScoredPairs(*np.indices((6, 6)).reshape(2, -1), scores.ravel())

    # All agree on 0, two on 1, and they contradict each other on 2. Pair 5 is easy.
    tables = [
        table((0, 0, 0.9), (1, 1, 0.9), (2, 2, 0.9), (4, 4, 0.9)),
        table((0, 0, 0.9), (1, 1, 0.9), (2, 3, 0.9)),
        table((0, 0, 0.9), (5, 5, 1)),
    ]
    assert cea.adaptive_weights(tables, 0.98, 0.1) == pytest.approx(np.array([1.5, 0.5, 0.1]) / 2.1)
    assert cea.adaptive_weights(tables[:1] * 2, 0.98, 0.1) == pytest.approx([0.5, 0.5])


def test_a_topic_graph_keeps_the_rarest_neighbours_and_the_arcs_among_them():
    graph = JointGraph(TASK.graphs)
    names = graph.stack(TASK.features["name_vectors"])
    nodes, arcs = gmnn.topic_graphs(graph, names, 3).of(0)
    assert sorted(nodes.tolist()) == [-1, 0, 1, 2]
    assert sorted(nodes[arcs.nonzero()].tolist()) == [[0, 1], [0, 2]]
    star = replace(SIDE, triples=np.array([[0, 0, 1], [0, 0, 2], [1, 0, 3]]))
    assert gmnn.topic_graphs(JointGraph(GraphPair(star, star, 0)), names, 1).nodes[0, 1] == 2


def test_gmnn_scores_twins_alike():
    twins = replace(SIDE, triples=np.array([[0, 0, 1], [0, 0, 3], [0, 0, 4], [1, 0, 2]]))
    names = {"left": NAMES, "right": NAMES[[0, 1, 2, 3, 3]]}
    task = replace(TASK, graphs=GraphPair(SIDE, twins, 0), features={"name_vectors": names})
    scorer = gmnn.Gmnn(gmnn.GmnnSettings(epochs=1)).fit(task).scorer
    scores = scorer.score(np.full(3, 3), np.array([3, 2, 4]))
    assert scores[0] == scores[2] != scores[1]
