"""Properties that must hold on any tables. The prior was trained on random seeds below 10,000."""

import polars as pl
import pytest

import ea_dgl
from ea_dgl.datasets.synthetic.records import generate_records
from ea_dgl.evaluation.metrics import judge, matching_metrics

UNSEEN = range(10_000, 10_006)


def align(pair, **options):
    return ea_dgl.align(**pair.tables() | {"gold": None} | options, progress=False)


@pytest.mark.parametrize("random_seed", UNSEEN[:3])
def test_right_seeds_never_hurt(random_seed):
    task = {"entities": 800, "noise": 0.8, "random_seed": random_seed}
    plain = align(generate_records(**task)).matches
    for seeds, easy in [(10, False), (200, False), (10, True), (400, True)]:
        pair = generate_records(**task, seeds=seeds, easy_seeds=easy)
        before, after = (
            matching_metrics(links, pair.gold)["f1"] for links in (plain, align(pair).matches)
        )
        assert after >= before - 0.015, (seeds, easy)


@pytest.mark.parametrize("random_seed", UNSEEN)
def test_unrelated_tables_give_next_to_no_sure_links(random_seed):
    pair = generate_records(600, overlap=0, random_seed=random_seed)
    assert (align(pair).matches["score"] >= 0.9).sum() <= 6


# With few links, the data can hardly tell them from look-alikes, and the scores run high.
@pytest.mark.parametrize(("overlap", "tolerance"), [(0.2, 0.1), (0.9, 0.04)])
def test_scores_match_the_share_correct(overlap, tolerance):
    pairs = [generate_records(800, overlap=overlap, noise=0.8, random_seed=at) for at in UNSEEN]
    judged = pl.concat(judge(align(pair).matches, pair.gold) for pair in pairs)
    assert len(judged) > 0.6 * overlap * 800 * len(pairs)
    assert judged["score"].mean() == pytest.approx(judged["correct"].mean(), abs=tolerance)


@pytest.mark.parametrize("duplicates", [0.2, 1])
def test_duplicates_are_named_and_do_not_undo_the_links(duplicates):
    pair = generate_records(500, noise=0.1, duplicates=duplicates, random_seed=UNSEEN[0])
    result = align(pair)
    judged = judge(result.matches, pair.gold)
    assert judged["correct"].sum() > 0.95 * 400
    assert judged["correct"].mean() > 0.95
    assert any("duplicates" in text and "many_to_one" in text for text in result.notices)


def test_clean_sources_have_no_duplicates():
    result = align(generate_records(500, noise=0.1, random_seed=UNSEEN[0]))
    assert not any("duplicates" in text for text in result.notices)
