import numpy as np
import pytest

from ea_dgl.models.pairgraph.anchors import gather_anchors
from ea_dgl.models.pairgraph.candidates import Walk
from ea_dgl.models.pairgraph.cavity import cavity_shares
from ea_dgl.models.pairgraph.evidence import Neighbours
from ea_dgl.models.pairgraph.indexed_graph import IndexedGraph
from ea_dgl.models.pairgraph.relations import learn_correspondence
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.models.pairgraph.two_hop import TwoHop
from ea_dgl.models.pairgraph.type_embeddings import TypeEmbeddings, type_scores
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.train.graphs import KnowledgeGraph

NO_VALUES = np.zeros((0, 3), np.int64)
SETTINGS = PairGraphSettings()


def graph(triples, count):
    return IndexedGraph(KnowledgeGraph(count, np.unique(triples, axis=0), NO_VALUES))


def situation(left, right, beliefs):
    """Both graphs, the anchors and the relations' correspondence."""
    x, y = np.nonzero(beliefs)
    anchors = gather_anchors([ScoredPairs(x, y, beliefs[x, y])], len(beliefs))
    graphs = graph(left, len(beliefs)), graph(right, len(beliefs))
    return *graphs, anchors, learn_correspondence(*graphs, anchors, SETTINGS)


def adjacency(triples, count):
    dense = np.zeros((count, count))
    dense[triples[:, 0], triples[:, 2]] = dense[triples[:, 2], triples[:, 0]] = 1
    return dense * (1 - np.eye(count))


@pytest.mark.parametrize("seed", range(5))
def test_without_the_cavity_correction_shared_neighbours_equal_the_dense_product(seed):
    rng, count = np.random.default_rng(seed), 60
    left, right = rng.integers([count, 4, count], size=(2, 150, 3))
    # A hub, whose neighbours are searched and not read through.
    right = np.concatenate([right, [(0, 1, tail) for tail in range(count)]])
    beliefs = rng.random((count, count)) * (rng.random((count, count)) < 0.02)
    a, b = np.indices((count, count), np.int32).reshape(2, -1)
    columns = Neighbours(*situation(left, right, beliefs), PairGraphSettings(cavity_slope=0)).of(
        a, b
    )
    for name, messages in [("shared", beliefs), ("certain", beliefs**3)]:
        dense = adjacency(left, count) @ messages @ adjacency(right, count)
        assert columns[name] == pytest.approx(np.log1p(dense).ravel(), abs=1e-5)
    aligned = adjacency(left, count) @ beliefs.sum(1).clip(max=1)
    assert columns["left_aligned"] == pytest.approx(np.log1p(aligned[a]), abs=1e-5)


@pytest.fixture
def spouses_and_a_country():
    """0-1, 2-3 and so on are married, and all 20 live in 20. Only 0 and 2 are not aligned. The
    right graph states the country the other way round."""
    spouses = [(at, 0, at + 1) for at in range(0, 20, 2)]
    left = spouses + [(at, 1, 20) for at in range(20)]
    right = spouses + [(20, 1, at) for at in range(20)]
    return situation(left, right, np.diag([float(at not in (0, 2)) for at in range(21)]))


def test_relations_are_counted_over_aligned_edges_inverses_too(spouses_and_a_country):
    support = spouses_and_a_country[-1].support.toarray()
    inverse = len(support) // 2
    assert (support[0, 0], support[1, inverse + 1], support[1, 1]) == (8, 18, 0)


def test_a_shared_spouse_outweighs_a_shared_country(spouses_and_a_country):
    left, right, anchors, found = spouses_and_a_country
    free = right.fans.only(np.isin(np.arange(21), (0, 2)))
    walk = Walk(
        left.adjacency,
        free,
        anchors,
        found.agreement,
        TypeEmbeddings(left, right, SETTINGS).vectors,
    )
    proposed, _ = walk.propose(np.int32([0, 2]), np.zeros(21, np.float32), 3)
    assert proposed.tolist() == [[0, 2, -1], [2, 0, -1]]

    columns = Neighbours(*spouses_and_a_country, SETTINGS).of(np.int32([0, 0]), np.int32([0, 2]))
    both, country = np.expm1(columns["weight"])
    assert both - country > 5 * country > 0
    for name in ("left_missing", "right_missing", "left_conflict", "right_conflict"):
        true_pair, other_spouse = columns[name]
        assert true_pair == pytest.approx(0, abs=1e-5)
        assert other_spouse > 0.5


def test_a_belief_is_no_evidence_for_the_neighbour_that_it_came_from():
    # On the path 0-1-2, the leaf 2 is believed only for the sake of 1, which also has the seed 0.
    path = [(0, 0, 1), (1, 0, 2)]
    left, right, anchors, found = situation(path, path, np.diag([1, 0.6, 0.6] + [0] * 10_000))
    shares, mirrored = cavity_shares(left, right, anchors, found.agreement, SETTINGS.cavity_slope)
    _, one_to_seed, one_to_leaf, leaf_to_one = shares
    assert one_to_seed == 1
    assert one_to_leaf < 0.05
    assert leaf_to_one > 5 * one_to_leaf
    assert mirrored == pytest.approx(shares)


def test_a_town_on_one_side_meets_its_country_on_the_other():
    # 0 was born in the town 1 of the country 2. The right graph says 0 was born in 2, and 3 in 4.
    left, right = [(0, 0, 1), (1, 1, 2)], [(0, 0, 2), (3, 0, 4)]
    *graphs, anchors, _ = situation(left, right, np.diag([0, 0, 1, 0, 1.0] + [0] * 995))
    around = TwoHop.through(anchors, *graphs, chance=0.03)
    columns = around.of(np.int32([0, 0]), np.int32([0, 3]))
    # The step from the town weighs 1/3, and a random walk meets the country by 2 in 30.
    assert columns["left"] == pytest.approx([np.log1p(np.log1p(15 / 3 / 2)), 0])
    assert columns["right"].tolist() == [0, 0]
    assert around.propose(np.int32([0]), np.ones(1000, bool), 2).tolist() == [[0, -1]]


def test_type_embeddings_learn_relations_that_go_together_and_stay_modest():
    # An entity with the left relation r has the right relation r + 1, to quite another node.
    entities = np.arange(10, 2000)
    kind = entities % 4
    left = graph(np.stack([entities, kind, entities % 10], axis=1), 2000)
    right = graph(np.stack([entities, (kind + 1) % 4, entities % 7], axis=1), 2000)
    types = TypeEmbeddings(left, right, SETTINGS)
    for _ in range(20):
        types = types.taught_by(np.stack([entities[:1500]] * 2, axis=1))
    unseen = entities[1500:-1]
    alike, unlike = (type_scores(types.vectors, unseen, unseen + shift) for shift in (0, 1))
    assert alike.min() > unlike.max() + 2
    assert alike.max() < 10
