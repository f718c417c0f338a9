import shutil

import numpy as np
import polars as pl
import pytest

import ea_dgl
from ea_dgl import InputError
from ea_dgl.datasets.synthetic.pair import generate_pair
from ea_dgl.datasets.synthetic.records import generate_records
from ea_dgl.evaluation.metrics import matching_metrics
from ea_dgl.pipeline.job import STAGE_NAMES, make_job
from ea_dgl.pipeline.run import Run
from ea_dgl.scoring.match_weights import MatchWeights
from ea_dgl.stages.train.stored import load_state

GRAPHS = generate_pair(600, seed_share=0.3, named=0.5)
RECORDS = generate_records(400, overlap=0.7, noise=0.4, random_seed=3)


def tables_of(pair):
    """With one answer of no."""
    wrong = ends(pair, 20, 2).select(pl.first("left"), pl.last("right"), answer=pl.lit("no"))
    return pair.tables() | {"answers": wrong}


def align(tables, out, **options):
    """Without the report, which takes longer than the rest."""
    paths = {name: out.with_name(f"{name}.parquet") for name in tables if name != "gold"}
    for name, path in paths.items():
        tables[name].write_parquet(path)
    with Run(make_job(paths | {"out": out, "cache": out.with_name("cache")} | options)) as run:
        for stage in STAGE_NAMES[:-2]:
            run.perform(stage)
        run.finish()
    return ea_dgl.load(out)


def without(tables, side, ids):
    gone = pl.any_horizontal(pl.col("^(id|entity|head|tail)$").is_in(ids.implode()))
    return {name: own.remove(gone) if side in name else own for name, own in tables.items()}


def pairs(table):
    return set(table.select("left", "right").rows())


def ends(pair, first, count):
    return pair.gold.drop_nulls()[first : first + count]


@pytest.fixture(scope="module", params=[GRAPHS, RECORDS], ids=["graphs", "records"])
def yesterday(request, tmp_path_factory):
    """A result that lacked three left and three right entities, and whose cache is gone."""
    pair, out = request.param, tmp_path_factory.mktemp("yesterday") / "out"
    tables = without(tables_of(pair), "left", ends(pair, 0, 3)["left"])
    tables = without(tables, "right", ends(pair, 3, 3)["right"])
    result = align(tables, out, previous=out)
    assert "Trained from the start, since there is no earlier result yet." in result.notices
    shutil.rmtree(out.with_name("cache"))
    return pair, tables, result


def test_it_links_what_is_new_drops_what_is_gone_and_leaves_the_rest(yesterday, tmp_path):
    pair, _, before = yesterday
    gone = before.matches.join(ends(pair, 6, 9), on=["left", "right"]).head(2)
    tables = without(tables_of(pair), "right", gone["right"])
    after = align(tables, tmp_path / "out", previous=before.record.folder)
    assert any(notice.startswith("Started from the earlier result") for notice in after.notices)
    assert after.record.summaries["model"]["rescored"] < len(after.entities("left")) / 4
    assert len(pairs(after.matches) & pairs(ends(pair, 0, 6))) >= 5
    assert pairs(before.matches.filter(pl.col("score") > 0.9)) - pairs(after.matches) == pairs(gone)
    assert after.matches.join(gone, on="left").is_empty()
    f1 = [matching_metrics(own.matches, pair.gold)["f1"] for own in (after, before)]
    assert f1[0] > f1[1]

    # Carried over or new, each pair's weights add up to its score.
    model = after.record.artifact("model").folder
    weights, state = MatchWeights.load(model), load_state(model)
    sums = weights.terms.sum(axis=1)
    sums += np.bincount(weights.cell_pair, weights.cell_weight, len(sums))
    scores = dict(
        zip(state["left"].astype(np.int64) << 32 | state["right"], state["score"], strict=True)
    )
    explained = dict(zip(weights.keys, sums, strict=True))
    assert [explained[key] for key in scores] == pytest.approx([*scores.values()], abs=1e-3)

    # What was learned is written back as it was read, so it cannot drift.
    learned = [
        pl.read_parquet(own.record.folder / "learned.parquet").filter(
            pl.col("part").str.contains("^(structure|cell_|record_|other_|type_relation)")
            | (pl.col("name") == "log_odds")
        )
        for own in (before, after)
    ]
    assert learned[0].sort(pl.all()).equals(learned[1].sort(pl.all()))


def test_unchanged_inputs_give_the_same_files(yesterday, tmp_path):
    _, tables, before = yesterday
    shutil.copytree(before.record.folder, tmp_path / "out")
    for _ in range(2):
        after = align(tables, tmp_path / "out", previous=tmp_path / "out")
        assert after.record.files == before.record.files
    assert after.record.stages["train"].cached


def test_small_changes_add_up_to_a_full_training(tmp_path):
    pair, out = generate_pair(100, seed_share=0.5), tmp_path / "out"
    said = []
    for night in range(3):
        kept = np.arange(len(pair.left)) % 16 >= night
        tables = {"left": pair.left.filter(kept), "right": pair.right, "seeds": pair.seeds}
        said.append(align(tables, out, previous=out).record.summaries["model"]["notices"][0])
    assert said[1].startswith("Started from the earlier result")
    assert said[2].endswith("the changes after the last full training add up to 13%.")


@pytest.mark.parametrize("yesterday", [RECORDS], indirect=True)
def test_an_edited_row_loses_its_link_and_finds_another(yesterday, tmp_path):
    _, tables, before = yesterday
    one, other = before.matches["left"].head(2)
    swapped = tables["left"].with_columns(pl.col("id").replace({one: other, other: one}))
    after = align(tables | {"left": swapped}, tmp_path / "out", previous=before.record.folder)
    expected = before.matches.with_columns(pl.col("left").replace({one: other, other: one}))
    assert pairs(after.matches) == pairs(expected)


@pytest.mark.parametrize("yesterday", [RECORDS], indirect=True)
def test_what_the_earlier_result_cannot_cover_is_trained_from_the_start(yesterday, tmp_path):
    _, tables, before = yesterday
    left, no = tables["left"], before.matches.head(1).select("left", "right", answer=pl.lit("no"))
    remark = pl.when(pl.int_range(pl.len()) < 20).then(pl.lit("new"))
    cases = {
        "25% of the left graph has changed": ({"left": left[len(left) // 4 :]}, {}),
        "the left graph has the new attribute 'remark'": (
            {"left": left.with_columns(remark=remark)},
            {},
        ),
        "the answers have changed, and it learns from them": ({"answers": no}, {}),
        "the setting many_to_one has changed": ({}, {"settings": {"many_to_one": True}}),
    }
    for number, (reason, (changed, options)) in enumerate(cases.items()):
        out, previous = tmp_path / str(number), before.record.folder
        after = align(tables | changed, out, previous=previous, **options)
        assert f"Trained from the start, since {reason}." in after.notices
        assert "rescored" not in after.record.summaries["model"]
    with pytest.raises(InputError, match=r"no run\.json"):
        align(tables, tmp_path / "out", previous=tmp_path / "mistyped")
