from itertools import product

import numpy as np
import pytest

from ea_dgl.models.gnn.mugnn.completion import Completion
from ea_dgl.models.gnn.mugnn.model import Mugnn
from ea_dgl.models.gnn.mugnn.network import MugnnSettings
from ea_dgl.models.gnn.mugnn.relation_seeds import relation_seeds
from ea_dgl.models.gnn.mugnn.rules import RuleGraph, transfer
from ea_dgl.train.graphs import GraphPair, KnowledgeGraph

from ...train.by_hand import task_of

BORN_IN, LIES_IN, CITIZEN_OF = range(3)
# People 0 to 3 were born in the towns 4 to 7. The first three lie in country 8, and the last in 9.
PLACES = [(person, BORN_IN, person + 4) for person in range(4)]
PLACES += [(4, LIES_IN, 8), (5, LIES_IN, 8), (6, LIES_IN, 8), (7, LIES_IN, 9)]
# Two bear the rule out, one refutes it, and nothing is known of person 3.
CITIZENS = [(0, CITIZEN_OF, 8), (1, CITIZEN_OF, 8), (2, CITIZEN_OF, 9)]
RULE = [BORN_IN, LIES_IN, CITIZEN_OF]
NO_PAIRS = np.zeros((0, 2), dtype=np.int64)


def graph(triples):
    triples = np.unique(np.array(triples, dtype=np.int64).reshape(-1, 3), axis=0)
    return KnowledgeGraph(int(triples.max(initial=0)) + 1, triples, triples[:0])


@pytest.mark.parametrize(
    ("confidence", "support", "found"), [(2 / 3, 2, True), (0.67, 2, False), (0.5, 3, False)]
)
def test_only_those_with_a_citizenship_count_against_the_rule(confidence, support, found):
    assert (RULE in RuleGraph(graph(PLACES + CITIZENS)).mine(confidence, support).tolist()) == found


def test_groundings_conclude_what_the_graph_lacks():
    found = RuleGraph(graph(PLACES + CITIZENS)).ground(np.array([RULE]))
    assert found.tolist() == [
        [[2, BORN_IN, 6], [6, LIES_IN, 8], [2, CITIZEN_OF, 8]],
        [[3, BORN_IN, 7], [7, LIES_IN, 9], [3, CITIZEN_OF, 9]],
    ]


def test_a_symmetric_relation_gives_a_rule_of_one_atom():
    spouses = RuleGraph(graph([(0, 0, 1), (1, 0, 0), (2, 0, 3), (3, 0, 2), (4, 0, 5)]))
    rules = spouses.mine(0.8, 2)
    assert rules.tolist() == [[1, spouses.no_step, 0]]
    assert spouses.ground(rules).tolist() == [[[4, 0, 5], [4, 0, 5], [5, 0, 4]]]


@pytest.mark.parametrize("seed", range(5))
def test_mining_agrees_with_trying_every_rule(seed):
    triples = np.random.default_rng(seed).integers([7, 3, 7], size=(30, 3))
    dense = np.zeros((3, 7, 7), dtype=int)
    dense[triples[:, 1], triples[:, 0], triples[:, 2]] = 1
    apart = 1 - np.eye(7, dtype=int)
    steps = [*(dense * apart), *(dense * apart).transpose(0, 2, 1), np.eye(7, dtype=int)]
    subjects = [step.any(axis=1).sum() for step in steps]
    heads = [r if subjects[r] >= subjects[r + 3] else r + 3 for r in range(3)]
    expected = []
    for first, second, head in product(range(6), range(7), sorted(heads)):
        body = np.sign(steps[first] @ steps[second]) * apart
        support, judged = (body * steps[head]).sum(), body[steps[head].any(axis=1)].sum()
        if (first, second) != (head, 6) and support >= 2 and 10 * support >= 3 * judged:
            expected.append([first, second, head])
    assert expected
    assert RuleGraph(graph(triples)).mine(0.3, 2).tolist() == expected


def test_a_rule_crosses_only_if_all_its_relations_do():
    source = target = RuleGraph(graph(PLACES + CITIZENS))
    pairs = np.array([[0, 2], [1, 4], [2, 0]])
    rules = np.array([RULE, [4, 6, 0]])
    assert transfer(rules, source, target, pairs).tolist() == [[2, 4, 0], [1, 6, 2]]
    assert transfer(rules, source, target, pairs[:2]).tolist() == [[1, 6, 2]]


def test_one_graphs_rule_completes_the_other():
    graphs = GraphPair(graph(PLACES + CITIZENS), graph(PLACES + CITIZENS[:1]), 0)
    same = np.repeat(np.arange(3), 2).reshape(3, 2)
    assert not len(Completion.of_both(graphs, NO_PAIRS, 0.6, 2)[1].groundings)
    right = Completion.of_both(graphs, same, 0.6, 2)[1]
    assert [3, CITIZEN_OF, 9] in right.graph.triples.tolist()
    assert right.export("right")["transferred"].all()


@pytest.mark.parametrize("implied_edges", [True, False])
def test_groundings_change_the_graph_only_as_implied_edges(implied_edges):
    side, features = graph(PLACES + CITIZENS), {"shared_terms": {"relations": NO_PAIRS}}
    task = task_of(side, side, features, seeds=[(8, 8)])
    settings = {"epochs": 0, "implied_edges": implied_edges, "rule_confidence": 0.6}
    ruled, bare = (Mugnn(MugnnSettings(**settings, rule_support=n)).fit(task) for n in (2, 100))
    assert ruled.summary["groundings"] > bare.summary["groundings"] == 0
    assert np.allclose(ruled.scorer.left, bare.scorer.left) != implied_edges


def test_relation_seeds_follow_the_entity_seeds_in_either_direction():
    flipped = [(9 - t, 0, 9 - h) if r == LIES_IN else (9 - h, 1, 9 - t) for h, r, t in PLACES]
    graphs = GraphPair(graph(PLACES + CITIZENS), graph(flipped), 0)
    seeds = np.stack([np.arange(10), 9 - np.arange(10)], axis=1)
    assert relation_seeds(graphs, seeds, NO_PAIRS).tolist() == [[BORN_IN, 1], [LIES_IN, 2]]
    given = np.array([[CITIZEN_OF, 1]])
    assert relation_seeds(graphs, seeds, given).tolist() == [[CITIZEN_OF, 1], [LIES_IN, 2]]


def test_a_relation_with_two_equal_partners_gets_none():
    towns = PLACES[:4]
    graphs = GraphPair(graph(towns), graph(towns + [(h, 1, t) for h, _, t in towns]), 0)
    assert not len(relation_seeds(graphs, np.arange(8).repeat(2).reshape(8, 2), NO_PAIRS))
