import math
from itertools import pairwise

import pytest

from ea_dgl.common.errors import InputError
from ea_dgl.results.explain.clusters import ClusterExplainer

from ..hand_clusters import as_resolved, write_clusters, write_people


@pytest.fixture(scope="module")
def explain(tmp_path_factory):
    return ClusterExplainer(as_resolved(write_people(tmp_path_factory.mktemp("people")))).explain


@pytest.mark.parametrize(
    ("one", "other", "outcome", "said"),
    [
        ("crm:1", "shop:1", "matched", "Together in cluster 1: their own evidence gives a prob"),
        ("crm:1", "web:x", "through_others", "the pair has no link of its own"),
        ("crm:2", "web:z", "seed", "given as a seed"),
        ("shop:8", "shop:9", "through_others", "Together in cluster 3"),
        ("crm:4", "web:y", "rejected", "the pair was answered no"),
        ("crm:4", "shop:9", "rejected", "Cy Fox (shop:8)"),
        ("crm:5", "web:x", "unlikely", "probability of 0.100"),
        ("crm:5", "crm:1", "unlikely", "A. Smyth (web:x)"),
        ("crm:3", "shop:7", "outweighed", "each cluster has an entity of crm"),
        ("crm:1", "crm:2", "not_candidate", "no link between these clusters"),
        ("crm:1", "Person", "excluded", "Person (crm:Class) is in no cluster"),
    ],
)
def test_a_pair_is_explained_in_either_order(explain, one, other, outcome, said):
    for explanation in (explain(one, other), explain(other, one)):
        assert explanation.outcome == outcome
        assert said in explanation.reason
        assert explanation.together == (explanation.left.cluster == explanation.right.cluster)
        assert "Member" in repr(explanation)


def test_the_weights_follow_the_order_asked_and_add_up(explain):
    evidence = explain("shop:1", "Ann Smith").evidence
    shown = evidence["finding", "weight", "left_property", "left_value", "right_value"].rows()
    assert shown[:2] == [
        ("shared", 3, "city", "Oslo", "Oslo"),
        ("similar", 1, "label", "Ann Smyth", "Ann Smith"),
    ]
    assert evidence["weight"].sum() == pytest.approx(math.log(0.95 / 0.05), abs=1e-4)


def test_a_path_is_listed_with_the_weights_of_its_weakest_link(explain):
    explanation = explain("web:x", "crm:1")
    steps = [(link.left.address, link.right.address) for link in explanation.path]
    assert steps == [("web:x", "shop:1"), ("shop:1", "crm:1")]
    assert explanation.link == explanation.path[0]
    assert explanation.evidence.filter(finding="missing")["right_value"].item() == "Oslo"
    assert explanation.runner_up.right.address == "crm:5"
    assert "Ann Smyth (shop:1) and Ann Smith (crm:1): 0.950 on its own" in repr(explanation)


def test_a_pair_without_weights_shows_its_values(explain):
    evidence = explain("crm:4", "web:y").evidence
    assert evidence["finding", "weight", "left_value", "right_value"].rows() == [
        ("shared", None, "Di Orr", "Di Orr"),
        ("different", None, "Bern", "Bonn"),
    ]


@pytest.mark.parametrize(
    ("entity", "partner", "said"),
    [
        (
            "x",
            "shop:1",
            "in cluster 1 with 2 others, and belongs there with a probability of 0.700",
        ),
        ("Bob Ray", "web:z", "[red]<i>Robert (web:z)"),
        ("SHOP:9", "shop:8", "in cluster 3 with 1 other"),
        (
            "crm:bob roy",
            "shop:7",
            "alone in cluster 4, and has no partner with a probability of 0.8",
        ),
        ("y", None, "No other entity stood a chance"),
        ("Person", None, "is in no cluster"),
    ],
)
def test_one_entity_is_shown_with_its_best_link(explain, entity, partner, said):
    explanation = explain(entity)
    assert (explanation.right and explanation.right.address) == partner
    assert said in " ".join(repr(explanation).split())


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        (["1"], r"any of 2 entities.*\(crm:1\), Ann Smyth \(shop:1\)"),
        (["Di Orr"], "any of 2 entities"),
        (["web:Smyth"], r"These contain it: A. Smyth \(web:x\)\.$"),
        (["Bob Ray", "crm:2"], "the same entity"),
    ],
)
def test_an_unclear_entity_is_refused(explain, asked, said):
    with pytest.raises(InputError, match=said):
        explain(*asked)


def test_a_long_chain_of_equal_rows_is_cut_and_a_neighbour_is_named(tmp_path):
    rows = {str(number): {"boss": ">b"} for number in range(2000)} | {"b": {"name": "Bo"}}
    chain = [f"a:{number}" for number in range(2000)]
    links = [(one, other, 1, {}) for one, other in pairwise(chain)]
    links[0] = (*chain[:2], 0.9, {("boss", "boss", 1): 2})
    run = write_clusters(tmp_path, {"a": rows}, [chain], links=links)
    explanation = ClusterExplainer(as_resolved(run)).explain(chain[-1], chain[0])
    assert [link.left.address for link in explanation.path] == chain[:0:-1]
    assert explanation.members["id"][:2].to_list() == ["1999", "0"]
    for said in ("1,989 more", "1,990 more", "boss = Bo"):
        assert said in repr(explanation)
