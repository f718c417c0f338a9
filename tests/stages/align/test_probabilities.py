"""A published model's links, where a third of the entities have no partner."""

import polars as pl
import pytest

import ea_dgl
from ea_dgl.datasets.synthetic.pair import generate_pair

PAIR = generate_pair(300, unmatched=0.33, seed_share=0.4, random_seed=100)


@pytest.fixture(scope="module")
def align(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probabilities")
    given = PAIR.write(folder / "input") | {"gold": None, "cache": folder / "cache"}
    return lambda **options: ea_dgl.align(**given | {"model": "gcn-align"} | options)


@pytest.fixture(scope="module")
def every_link(align):
    return align(settings={"min_probability": 0}).matches


def test_every_choice_has_a_probability_that_holds(every_link):
    assert len(every_link) > 0.9 * PAIR.gold["left"].count()
    judged = every_link.join(PAIR.gold.with_columns(correct=1), on=["left", "right"], how="left")
    gap = pl.col("probability") - pl.col("correct").fill_null(0)
    bands = judged.group_by((pl.col("probability") * 3).floor()).agg(gap=gap.sum().abs())
    assert bands["gap"].sum() / len(judged) < 0.08


def test_the_likely_links_are_kept_and_the_report_says_so(align, every_link, tmp_path):
    result = align(out=tmp_path)
    assert result.matches.equals(every_link.filter(pl.col("probability") >= 0.5))
    assert 10 < len(result.matches) < 0.7 * len(every_link)
    assert result.links.filter(source="seed")["probability"].unique().to_list() == [1]
    page = (tmp_path / "report.html").read_text()
    assert "from a probability of 0.5 up" in page
    assert f"about {(1 - result.matches['probability']).sum():.0f} wrong" in page
    dropped = every_link.filter(pl.col("probability") < 0.5).row(0)
    assert result.explain(*dropped[:2]).outcome == "below_threshold"


def test_a_threshold_cuts_by_score_alone(align, every_link):
    least = every_link["score"].quantile(0.1)
    assert align(threshold=least).matches.equals(every_link.filter(pl.col("score") >= least))


def test_the_gold_changes_no_probability(align, every_link):
    judged = align(gold=PAIR.gold, settings={"min_probability": 0}, rerun="align")
    assert judged.matches.equals(every_link)


def test_log_odds_give_the_same_probabilities_under_any_decoder(align):
    own, greedy = (align(model="pairgraph", decoder=each).matches for each in ("belief", "greedy"))
    assert own["probability"].equals(own["score"])
    columns = ["left", "right", "probability"]
    assert greedy.select(columns).sort(columns).equals(own.select(columns).sort(columns))
