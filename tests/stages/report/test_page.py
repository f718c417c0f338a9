import random
import re
import subprocess
import sys
from html.parser import HTMLParser

import polars as pl
import pytest

from ea_dgl.cache.artifact import Workspace
from ea_dgl.stages.report.advice import advice, with_expected_errors
from ea_dgl.stages.report.page import percent
from ea_dgl.stages.report.scores import at_thresholds
from ea_dgl.stages.report.stage import report

from ...results.explain.hand_run import ENTITIES, NAMES, RANKING, write_run

GOLD = [("ann", "DAN", 2), ("dan", "EVE1", 3), ("eve", None, None)]


class Page(HTMLParser):
    """A report's tags, and its text as a reader sees it."""

    def __init__(self, root, **run):
        super().__init__()
        self.tags, self.attributes, self._words = set(), [], []
        report(
            Workspace(root, root), {"left": "a.tsv", "right": "<b>.nt"}, **write_run(root, **run)
        )
        self.html = (root / "report.html").read_text("utf-8")
        self.feed(self.html)
        self.text = " ".join(" ".join(self._words).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self._words.append(data)

    def under(self, heading):
        return self.text.split(heading, 1)[1]


def test_without_gold(tmp_path):
    history = [{"step": 1, "loss": 2.0}, {"step": 2, "loss": 1.0}]
    page = Page(tmp_path, notices=["3 seeds were skipped."], history=history)
    assert "1 new link between 8 and 8 entities" in page.text
    assert page.text.count("3 seeds were skipped.") == 1
    assert "4 given 1 newly linked 2 not linked 1 not of a kind to match" in page.text
    assert "71.4% of the matchable left entities are linked" in page.text
    assert "62.5% of the right graph is linked" in page.text
    assert "Left a.tsv Right <b>.nt Answers 2 used: 1 yes, 1 no" in page.text
    # The two choices score 0.95 and 0.3, and all candidates 1.8 together.
    assert "missed 0 2 1 1 0.01 2 1 1 0.1 2 1 1 0.3 2 1 1 0.5 (this run) 1 0 1 " in page.text
    assert "expects about 0 wrong and 1 missed links, so this threshold can stay" in page.text
    assert "born from 3 1.00 spouse husband reversed 1 1.00" in page.text
    assert "+2.1 shared neighbour spouse → bob husband ← BOB" in page.text
    assert page.under("Closest under the threshold").startswith(" dan DAN 0.300")
    assert "Loss: 1 at 2" in page.text
    assert "Precision" not in page.text


def test_with_gold(tmp_path):
    page = Page(tmp_path, gold=GOLD)
    assert "12.5% precision, on the 1 of 1 link that the gold can judge" in page.text
    assert "wrong, 0.9–0.99: 1" in page.text
    assert "mean probability, 0.3–0.5: 0.3 mean probability, 0.9–0.99: 0.95" in page.text
    assert "Accuracy on 2 gold links" in page.text
    assert "candidates: 0 at 1 among all candidates: 0.5 at 2" in page.text
    assert "The gold link: Ann Smith ann and DAN" in page.under("Wrong links 1 of 1")
    assert "not among the candidates" in page.under("Gold links that were missed 2 of 2")


def test_gold_that_only_names_entities_without_a_partner(tmp_path):
    page = Page(tmp_path, gold=[("ann", None, None)])
    assert "has no partner" in page.under("Wrong links 1 of 1")


def test_precision_and_recall_at_each_threshold():
    choices = pl.DataFrame({"score": [0.9, 0.8, 0.8, 0.2], "correct": [True, None, False, True]})
    assert at_thresholds(choices, [0.1, 0.8, 0.95], wanted=4).rows() == [
        (0.1, 4, 3, pytest.approx(2 / 3), 0.5, pytest.approx(4 / 7)),
        (0.8, 3, 2, 0.5, 0.25, pytest.approx(1 / 3)),
        (0.95, 0, 0, None, 0, 0),
    ]


@pytest.mark.parametrize(
    ("scores", "others", "own", "words"),
    [
        (
            [0.6] * 100,
            0,
            0.5,
            "40 wrong and 0 missed links; `--threshold 0.9` would make that 0 and 60",
        ),
        (
            [1] * 50 + [0.2] * 50,
            5,
            0.5,
            "0 wrong and 15 missed links; `--threshold 0.1` would make that 40 and 5",
        ),
        ([0.8] * 100, 0, 0.9, "for the fewest errors, `--threshold 0.5` would make that 20 and 0"),
        ([1] * 50, 10, 0.5, "0 wrong and 10 missed links; answering the doubtful pairs"),
    ],
)
def test_the_advice_follows_the_expected_errors(scores, others, own, words):
    choices = pl.DataFrame({"score": scores, "correct": None}, {"score": float, "correct": bool})
    table = at_thresholds(choices, [0.1, 0.5, 0.9], wanted=0)
    rows = with_expected_errors(table, choices["score"], sum(scores) + others).to_dicts()
    assert words in advice({row["threshold"]: row for row in rows}, own, probabilities=True)


def test_entities_that_were_left_out_are_counted_and_shown(tmp_path):
    ranking = [row for row in RANKING if row[:2] != ("dan", "EVE2")]
    text = Page(tmp_path, ranking=ranking).under("Entities that were left out")
    assert "equal candidates 1 2 Best pair under the threshold 1 1 " in text
    assert "Ties eve Eve EVE1 0.200" in text
    ranking = [("ann", "ANN", 0.7, True), ("dan", "ANN", 0.2, False)]
    text = Page(tmp_path / "few", ranking=ranking).under("Entities that were left out")
    assert "fits another better 1 0 No likely candidate 1 3" in text
    assert "in the right graph DAN Eve EVE1 Eve EVE2" in text


def test_entities_go_by_their_whole_name_or_by_something_recognisable(tmp_path):
    long, uuid = "word " * 200 + "end", "urn:uuid:3f2a9c1e-7b54-4d0e-9a11-0c5e2b7d8f66"
    page = Page(
        tmp_path,
        entities={"left": ["ann", uuid], "right": ["ANN", "http://example.org/Acme#id"]},
        triples={"left": f"ann owns {uuid}", "right": "ANN has http://example.org/Acme#id"},
        names={"ann": long, "ANN": long},
        dates={uuid: "Acme Works"},
        seeds=[],
        ranking=[("ann", "ANN", 0.9, True), (uuid, "http://example.org/Acme#id", 0.8, True)],
    )
    assert f"{long} ann {long} ANN 0.900" in page.text
    assert f"{uuid} Acme http://example.org/Acme#id 0.800" in page.text
    assert "owns → Acme Works" in page.text


def test_a_share_is_not_rounded_to_all_or_nothing():
    assert list(map(percent, [0, 0.0001, 0.9999, 1])) == ["0%", "0.1%", "99.9%", "100%"]


@pytest.mark.parametrize(
    ("run", "words"),
    [
        ({"threshold": 0.99}, "No pair reached the threshold"),
        ({"ranking": [], "seeds": []}, "The decoder chose no pair"),
        ({"ranking": [], "gold": None}, "No new links"),
        ({"names": {}, "dates": {}}, "with a name 0 0"),
        ({"triples": {"left": "", "right": ""}}, "in no triple 8 8"),
        ({"decoder": "greedy", "threshold": None, "gold": None}, "They are not calibrated"),
    ],
)
def test_thin_runs_read_well(tmp_path, run, words):
    page = Page(tmp_path, **{"gold": GOLD} | run)
    assert words in page.text
    assert not re.search(r"\b(nan|None|inf)\b", page.html)
    ids = {f"#{value}" for name, value in page.attributes if name == "id"}
    assert {value for name, value in page.attributes if name == "href"} == ids


@pytest.mark.parametrize("random_seed", range(4))
def test_the_bars_count_every_link_whatever_the_scores(tmp_path, random_seed):
    rng = random.Random(random_seed)
    decoder, scores = [
        ("belief", [0, 0.5, 0.99, 1]),
        ("greedy", [-3e5, -2.5, 40]),
        ("sinkhorn", [1, 1 - 1e-16]),
        ("stable", [0]),
    ][random_seed]
    pairs = [(left, right) for left in ENTITIES["left"][:5] for right in ENTITIES["right"][:6]]
    ranking = [(*pair, rng.choice(scores), rng.random() < 0.7) for pair in rng.sample(pairs, 12)]
    gold = [(*pair, rng.randint(1, 9)) for pair in rng.sample(pairs, 3)]
    page = Page(tmp_path, ranking=ranking, gold=gold, decoder=decoder, seeds=[], threshold=-1e6)
    bars = re.findall(r"<title>(?:correct|wrong|not in the gold), [^:]+: (\d+)<", page.html)
    assert sum(map(int, bars)) == sum(chosen for *_, chosen in ranking)
    assert not re.search(r"\b(nan|None|inf)\b", page.html)


def test_suspect_seeds_stand_beside_the_better_partner(tmp_path):
    suspects = {"left": ["bob", "lyon"], "right": ["BOB", "LYON"], "score": [0.2, 0.1]}
    page = Page(tmp_path, exports={"suspect_seeds": suspects | {"better_right": ["DAN", None]}})
    assert "against 2 seeds" in page.text
    assert page.under("suspect_seeds.parquet .").startswith(" lyon LYON")
    assert page.text.count("The model prefers") == 1
    assert "The model prefers: bob and DAN" in page.text


def test_users_text_stays_text_and_nothing_is_fetched(tmp_path):
    script = '"><script>alert(1)</script>'
    page = Page(
        tmp_path,
        names=NAMES | {"ann": script, "ANN": "=cmd()", "DAN": "{{ 7*7 }}\u202e"},
        triples={"left": 'ann "><img/src=x> bob', "right": "ANN <b> BOB"},
        notices=["<iframe>"],
        gold=GOLD,
    )
    for text in (script, "=cmd()", r"{{ 7*7 }}\u202e", '"><img/src=x>', "<iframe>"):
        assert text in page.text
    assert not page.tags & {"script", "img", "iframe", "link"}
    assert "url(" not in page.html


def test_the_same_artifacts_give_the_same_bytes(tmp_path):
    first = Page(tmp_path / "a", gold=GOLD)
    assert first.html == Page(tmp_path / "b", gold=GOLD, ranking=RANKING[::-1]).html


def test_it_loads_no_heavy_library():
    code = "import sys, ea_dgl.stages.report.stage; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "dgl", "numba", "matplotlib", "prefect"} & set(loaded)
