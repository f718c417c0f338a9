from math import log

import pytest

from ea_dgl import InputError
from ea_dgl.results.explain.evidence import similarity
from ea_dgl.results.explain.explainer import Explainer

from .hand_run import DATES, ENTITIES, NAMES, TRIPLES, write_run

approx = pytest.approx


@pytest.fixture(scope="module")
def explainer(tmp_path_factory):
    return Explainer(write_run(tmp_path_factory.mktemp("run")).get)


def evidence(explanation, kind):
    rows = explanation.evidence.filter(kind=kind)
    return rows.select("finding", "left_value", "right_value", "weight").rows()


@pytest.mark.parametrize(
    ("left", "right", "outcome", "words"),
    [
        ("ann", "ANN", "matched", "score of 0.950"),
        ("bob", "BOB", "seed", "given as a seed"),
        ("cy", "CY", "confirmed", "answered yes"),
        ("dan", "ANN", "rejected", "answered no"),
        ("dan", "BOB", "taken", "A seed gives BOB to bob"),
        ("cy", "DAN", "taken", "An answer gives Cy (cy) to Cy (CY)"),
        ("Person", "DAN", "excluded", "not of a kind"),
        ("dan", "EVE1", "not_candidate", "not among the candidates"),
        ("dan", "DAN", "below_threshold", "0.300 is under the threshold of 0.5"),
        ("ann", "DAN", "outranked", "(ann) was linked to Ann Smyth (ANN), at 0.950"),
        ("eve", "ANN", "outranked", "(ANN) was linked to Ann Smith (ann), at 0.950"),
        ("dan", "EVE2", "outranked", "dan scores higher with DAN, at 0.300"),
        ("eve", "EVE1", "tied", "0.200 with Eve (EVE2) too"),
    ],
)
def test_each_outcome_is_told_apart(explainer, left, right, outcome, words):
    explanation = explainer.explain(left, right)
    assert explanation.outcome == outcome
    assert words in explanation.reason
    assert explanation.linked == explanation.reason.startswith("Linked")


def test_a_spouse_outweighs_a_birthplace(explainer):
    # Of eight entities, one is Bob's spouse and three are from Paris. Both relations always agree.
    explanation = explainer.explain("ann", "ANN")
    assert evidence(explanation, "neighbour") == [
        ("shared", "bob", "BOB", approx(log(8))),
        ("shared", "paris", "PARIS", approx(log(8 / 3))),
    ]
    assert "spouse → bob" in str(explanation)
    assert "husband ← BOB" in str(explanation)


def test_values_are_compared_by_value_and_by_spelling(explainer):
    # One of the two linked names is equal. annsmith and annsmyth share 7 of 9 letter pairs.
    assert evidence(explainer.explain("ann", "ANN"), "value") == [
        ("shared", "1990-02-01", "1 February 1990", approx(log(8))),
        ("similar", "Ann Smith", "Ann Smyth", approx(7 / 9 * log(8 / 2))),
    ]
    assert similarity("1970-01-01", "1970-01-02") == 0


def test_a_date_may_be_read_month_first(tmp_path):
    run = write_run(tmp_path, dates=DATES | {"DAN": "01/02/1970", "dan": "1970-01-02"})
    assert evidence(Explainer(run.get).explain("dan", "DAN"), "value")[0][0] == "shared"


def test_facts_against(explainer):
    # Among the links, 3 of 3 birthplaces and 2 of 2 dates agree: a miss has chance 1/5 and 1/4.
    clash = explainer.explain("dan", "DAN")
    assert evidence(clash, "neighbour") == [("different", "lyon", "PARIS", approx(2 * log(1 / 5)))]
    assert evidence(clash, "value") == [
        ("different", "1970-01-01", "1970-01-02", approx(2 * log(1 / 4)))
    ]
    silent = explainer.explain("dan", "EVE1")
    assert evidence(silent, "neighbour") == [("missing", "lyon", None, approx(log(1 / 5)))]
    assert evidence(silent, "value") == []


def test_the_runner_up_on_each_side(explainer):
    explanation = explainer.explain("ann", "ANN")
    rivals = explanation.left_runner_up, explanation.right_runner_up
    assert [(r.entity.id, r.score, r.linked) for r in rivals] == [
        ("DAN", 0.04, False),
        ("eve", 0.01, False),
    ]
    assert explainer.explain("ann", "DAN").left_runner_up.linked


def test_the_models_own_correspondences_come_first(tmp_path):
    relations = {
        "left_relation": ["spouse", "born"],
        "right_relation": ["husband", "from"],
        "inverse": [True, False],
        "support": [1.0, 3.0],
        "score": [0.25, 0.9],
    }
    explainer = Explainer(write_run(tmp_path, exports={"relations": relations}).get)
    assert evidence(explainer.explain("ann", "ANN"), "neighbour") == [
        ("shared", "paris", "PARIS", approx(log(0.9 * 8 / 3))),
        ("shared", "bob", "BOB", approx(log(0.25 * 8))),
    ]
    assert evidence(explainer.explain("bob", "BOB"), "neighbour")[1][3] == approx(log(0.25 * 8))


def test_a_common_iri_is_a_shared_neighbour_and_a_loop_is_none(tmp_path):
    person = ENTITIES["left"][-1]
    run = write_run(
        tmp_path,
        entities=ENTITIES | {"right": [*ENTITIES["right"], person]},
        triples={
            "left": f"ann is {person}, ann likes ann",
            "right": f"ANN type {person}, ANN loves ANN",
        },
    )
    found = evidence(Explainer(run.get).explain("ann", "ANN"), "neighbour")
    assert found == [("shared", person, person, approx(log(9)))]


@pytest.mark.parametrize(
    ("typed", "pair"),
    [
        ("ann", ("ann", "ANN")),
        (" ann SMITH ", ("ann", "ANN")),
        ("Ann Smyth", ("ann", "ANN")),
        ("BOB", ("bob", "BOB")),
        ("dan", ("dan", "DAN")),
    ],
)
def test_one_entity_is_shown_with_its_best_partner(explainer, typed, pair):
    explanation = explainer.explain(typed)
    assert (explanation.left.id, explanation.right.id) == pair


def test_an_entity_with_no_candidate(tmp_path):
    explainer = Explainer(write_run(tmp_path, ranking=[], seeds=[]).get)
    explanation = explainer.explain("dan")
    assert (explanation.outcome, explanation.right) == ("not_candidate", None)
    assert "no candidate" in str(explanation)
    assert explainer.explain("<http://example.org/Person>").outcome == "excluded"


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (("eve", "Eve"), r"2 entities in the right graph. Give its id: Eve \(EVE1\), Eve \(EVE2\)"),
        (("smi",), r"contain it: Ann Smith \(ann\)"),
        (("EVE1", "eve"), "The right graph has one"),
        (("nobody",), "No entity in either graph has the id or name 'nobody'.$"),
    ],
)
def test_an_unclear_entity_is_refused_with_a_hint(explainer, typed, message):
    with pytest.raises(InputError, match=message):
        explainer.explain(*typed)


def test_a_hub_keeps_all_its_evidence_and_prints_some_of_each_sort(tmp_path):
    spokes = range(3000)
    run = write_run(
        tmp_path,
        entities={side: [f"{side}{n}" for n in ["", *spokes]] for side in TRIPLES},
        triples={side: ", ".join(f"{side}{n} in {side}" for n in spokes) for side in TRIPLES},
        seeds=[(f"left{n}", f"right{n}", "seed") for n in spokes],
        ranking=[("left", "right", 1.0, True)],
        dates={"left": "1900", "right": "1900", "left0": "1", "right0": "2"},
    )
    explanation = Explainer(run.get).explain("left")
    assert len(explanation.evidence) == 3001
    assert explanation.evidence["kind"][-1] == "value"
    assert "birth = 1900" in str(explanation)
    assert "2,991 more for" in str(explanation)


def test_many_values_are_counted_on_a_sample(tmp_path, monkeypatch):
    # The eight values of linked entities make it every second link: Ann's, Cy's and Lyon's.
    monkeypatch.setattr("ea_dgl.results.explain.values.Values._most_counted", 6)
    explanation = Explainer(write_run(tmp_path).get).explain("dan", "DAN")
    assert evidence(explanation, "value")[0][3] == approx(2 * log(1 / 3))


def test_names_stay_text_in_the_terminal(tmp_path):
    names = NAMES | {"ann": "[red]x[/] :smile:", "ANN": "\x1b[2J=cmd()", "DAN": "[/bold]"}
    text = str(Explainer(write_run(tmp_path, names=names).get).explain("[red]x[/] :smile:"))
    assert text.count("[red]x[/] :smile:") == text.count(r"\x1b[2J=cmd()") == 2
    assert "[/bold] (DAN)" in text
    assert "\x1b" not in text
