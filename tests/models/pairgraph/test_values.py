"""Values that only resemble each other, conflicts, and what a run says of them."""

import math
from datetime import date, timedelta
from random import Random

import polars as pl
import pytest

import ea_dgl
from ea_dgl.common.arrays import load_arrays
from ea_dgl.datasets.synthetic.columns import vocabulary
from ea_dgl.datasets.synthetic.pair import generate_pair
from ea_dgl.scoring.table import ScoreTable


def people(count, random_seed=0):
    rng = Random(random_seed)
    given, family, street = (vocabulary(size, 0.2, rng) for size in (300, 2000, 200))
    return pl.DataFrame(
        {
            "number": number,
            "first": given() + "a",
            "last": family() + "son",
            "born": str(date(1940, 1, 1) + timedelta(rng.randrange(25_000))),
            "street": f"{rng.randint(1, 99)} {street()} Road",
            "phone": f"0{rng.randrange(10**9, 10**10)}",
            "lat": rng.uniform(30, 50),
            "lon": rng.uniform(-120, -70),
        }
        for number in range(count)
    )


def side(prefix, table, *columns, **made):
    return table.select(*columns, id=prefix + pl.col("number").cast(pl.String), **made)


def linked(result):
    """The numbers of those rightly linked, and how many links are wrong."""
    ends = result.matches.select(pl.col("left", "right").str.slice(1).cast(int))
    return set(ends.filter(pl.col("left") == pl.col("right"))["left"]), (
        ends["left"] != ends["right"]
    ).sum()


NAMESAKES = pl.format(
    "Town {}", pl.lit(pl.Series(list("ABCDEFGHIJ"))).gather(pl.col("number") % 10)
)
PHONE = pl.col("phone").str.replace(r"(\d{4})(\d{3})", "(${1}) ${2}-")


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ({"name": NAMESAKES, "phone": "phone"}, {"name": NAMESAKES, "tel": PHONE}),
        (
            {"name": NAMESAKES, "lat": pl.col("lat").round(5), "lon": pl.col("lon").round(5)},
            {
                "name": NAMESAKES,
                "y": (pl.col("lat") + 0.001).round(4),
                "x": (pl.col("lon") - 0.001).round(4),
            },
        ),
        (
            {"heading": pl.format("{}, {}", "last", "first"), "year": pl.col("born").str.head(4)},
            {"name": pl.format("{} {}", "first", "last"), "born": "born"},
        ),
        (
            {"first": "first", "last": "last", "street": "street"},
            {"note": pl.format("Met {} {} at home in {} today", "first", "last", "street")},
        ),
    ],
    ids=["phones", "coordinates", "last-first-and-year", "inside-longer-text"],
)
def test_values_that_resemble_each_other_link(left, right):
    table = people(200)
    found, wrong = linked(
        ea_dgl.align(side("L", table[:180], **left), side("R", table[20:], **right))
    )
    assert len(found) >= 156
    assert wrong <= 0.03 * len(found)


def test_placeholders_link_nobody():
    table = people(100).select("number", "first", "last", "born", "phone")
    blank = pl.DataFrame(
        [(100, "Unknown", "N/A", "9999-12-31", "NULL")], table.schema, orient="row"
    )
    table = pl.concat([table, blank])
    columns = pl.exclude("number")
    assert linked(ea_dgl.align(side("L", table, columns), side("R", table, columns))) == (
        set(range(100)),
        0,
    )


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_a_shared_conflict_is_short_of_sure_until_a_few_answers_settle_it(answer, tmp_path):
    table, columns = people(200), ("last", "born", "street")
    other = pl.when(pl.col("number") < 30).then(
        pl.format("Qux{}", pl.col("first").str.reverse().str.replace_all("[aeiou]", "y"))
    )
    sides = (
        side("L", table, "first", *columns),
        side("R", table, *columns, first=other.otherwise("first")),
    )
    result = ea_dgl.align(*sides, out=tmp_path / "out")
    scores = dict(result.matches.select(pl.col("left").str.slice(1).cast(int), "score").rows())
    assert all(0.5 < scores[number] < 0.95 for number in range(30))
    assert min(scores[number] for number in range(30, 200)) > 0.99
    assert any("30 likely links differ outright in first" in text for text in result.notices)
    assert "differ outright in first" in (tmp_path / "out" / "report.html").read_text("utf-8")

    asked = pl.read_csv(tmp_path / "out" / "review.csv").head(5)
    assert asked["reason"].to_list() == ["pattern: other first"] * 5
    settled = ea_dgl.align(*sides, answers=asked.select("left", "right", answer=pl.lit(answer)))
    assert len(linked(settled)[0]) == (195 if answer == "yes" else 170)
    assert settled.matches["score"].min() > 0.99


@pytest.mark.parametrize("kind", ["graph", "table"])
def test_the_evidence_adds_up_to_the_log_odds(kind):
    if kind == "graph":
        result = ea_dgl.align(**generate_pair(1000, unmatched=0.3, named=0.6).tables())
    else:
        table = people(200)
        result = ea_dgl.align(
            side("L", table[:150], "first", "born"),
            side("R", table[50:], "first", born=pl.col("born").str.head(3)),
        )
    candidates = result.candidates.filter(
        pl.col("score").is_between(1e-7, 0.999), pl.col("rank") <= 2
    )
    ranking = ScoreTable.from_state(
        load_arrays(result.record.artifact("model").folder / "model.safetensors")
    )
    index = {
        side: dict(result.entities(side).select("id", "index").rows()) for side in ("left", "right")
    }
    assert len(candidates) > 20
    for left, right, score, _ in (
        candidates.sort("score").gather_every(len(candidates) // 12).rows()
    ):
        explanation = result.explain(left, right)
        evidence = explanation.evidence
        assert explanation.adds_up
        assert evidence["weight"].sum() == pytest.approx(math.log(score / (1 - score)), abs=1e-3)
        own = ranking.score(
            *(pl.Series([at]).to_numpy() for at in (index["left"][left], index["right"][right]))
        )
        assert evidence.remove(finding="rival")["weight"].sum() == pytest.approx(own[0], abs=1e-3)
        assert "nothing against" not in repr(explanation)


def test_what_was_learned_is_saved_in_the_users_words(tmp_path, small_pair):
    ea_dgl.align(**small_pair.tables(), out=tmp_path / "out")
    learned = pl.read_parquet(tmp_path / "out" / "learned.parquet")
    relations = learned.filter(pl.col("value") > 0.5, part="relation", name="forward")
    assert ("publisher", "issuedBy") in relations.select("left_relation", "right_relation").rows()
    fields = learned.filter(part="cell_weight").select("left_attribute", "right_attribute")
    assert ("since", "firstRecorded") in fields.rows()
    assert learned.filter(part="structure", name="neighbours.surprise")["value"].item() > 1
    rarity = dict(learned.filter(part="word_rarity").select("name", "value").rows())
    assert rarity["chronicle"] < 0.7 < max(rarity.values())
    assert len(learned.filter(part="type_relation", left_relation="publisher")) == 2 * 32
