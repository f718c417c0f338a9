import json

import polars as pl
import pytest

import ea_dgl
from ea_dgl import InputError
from ea_dgl.cli.summary import closing_summary
from ea_dgl.data_contracts import Triples


@pytest.fixture(scope="module")
def run(small_pair, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    options = {"cache": folder / "cache", "out": folder / "out"}
    return ea_dgl.align(**small_pair.tables(), **options), options


def test_matches_are_new_links_in_the_users_ids(run, small_pair):
    result, _ = run
    assert result.matches.columns[:5] == ["left", "right", "score", "left_name", "right_name"]
    assert result.matches["probability"].equals(result.matches["score"])
    right = result.matches.join(small_pair.gold, on=["left", "right"])
    assert len(right) / len(result.matches) == pytest.approx(result.metrics["matches"]["precision"])
    assert result.metrics["matches"]["f1"] > 0.95
    for side in ("left", "right"):
        assert result.matches[side].is_unique().all()
        assert result.matches.join(small_pair.seeds, on=side).is_empty()


def test_each_left_entity_without_a_seed_has_ten_ranked_candidates(run, small_pair):
    result, _ = run
    counts = result.candidates["left"].value_counts()
    assert len(counts) == len(result.entities("left")) - len(small_pair.seeds)
    assert set(counts["count"]) == {10}
    by_score = pl.col("score").rank("min", descending=True).over("left")
    assert result.candidates.select((by_score == pl.col("rank")).all()).item()


def test_the_output_folder_loads_as_the_same_result(run):
    result, options = run
    loaded = ea_dgl.load(options["out"])
    assert loaded.matches.equals(result.matches)
    assert loaded.metrics == json.loads((options["out"] / "metrics.json").read_text())
    left, right = result.matches.row(0)[:2]
    assert right in str(loaded.explain(left))


def test_the_heterograph_holds_the_users_triples(run, small_pair):
    result, _ = run
    heads, tails = result.graph.edges(etype="right_triple")
    relations = result.graph.edges["right_triple"].data["relation"]
    ids, relation_ids = result.entities("right")["id"], result.relations("right")["id"]
    found = zip(
        ids[heads.numpy()], relation_ids[relations.numpy()], ids[tails.numpy()], strict=True
    )
    assert set(found) == set(small_pair.right.rows())
    assert result.graph.num_edges("left_attribute") == len(small_pair.left_attributes)


def test_row_order_changes_nothing(run, small_pair):
    shuffled = {
        name: table.sample(fraction=1, shuffle=True, seed=1)
        for name, table in small_pair.tables().items()
    }
    assert ea_dgl.align(**shuffled).candidates.equals(run[0].candidates)


def test_gold_does_not_steer_the_result(run, small_pair):
    result = ea_dgl.align(**small_pair.tables() | {"gold": None})
    assert result.metrics is None
    assert result.candidates.equals(run[0].candidates)


def test_partial_gold_says_what_it_judged_unless_it_is_declared_complete(run, small_pair):
    gold = small_pair.gold.drop_nulls().head(50)
    options = small_pair.tables() | {"gold": gold, "cache": run[1]["cache"]}
    partial = ea_dgl.align(**options)
    found = partial.metrics["matches"]
    assert 45 < found["judged"] < 55 < found["links"] == len(partial.matches)
    assert f"({found['judged']} of {found['links']} links judged)" in closing_summary(
        partial.record
    )
    complete = ea_dgl.align(**options, settings={"complete_gold": True})
    correct = len(complete.matches.join(gold, on=["left", "right"]))
    assert complete.metrics["matches"]["precision"] == correct / found["links"]
    assert complete.record.stages["align"].cached


def test_the_threshold_is_the_least_score(run, small_pair):
    result, options = run
    least = result.matches["score"].median()
    strict = ea_dgl.align(**small_pair.tables(), threshold=least, cache=options["cache"])
    assert strict.matches.equals(result.matches.filter(pl.col("score") >= least))
    assert strict.record.stages["train"].cached


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"settings": {"round": 3}}, "Unknown setting 'round'. Did you mean 'rounds'"),
        ({"settings": {"rounds": "many"}}, "Bad setting rounds='many'"),
        ({"model": "pairgrap"}, "Did you mean 'pairgraph'"),
        ({"decoder": "best"}, "Unknown decoder 'best'"),
        ({"rerun": "training"}, "Bad option rerun='training'"),
        ({"seeds": "absent.tsv"}, "absent.tsv: No such file"),
        ({"settings": {"distance": "cosine"}}, "no embeddings"),
    ],
)
def test_a_fault_is_named_and_leaves_the_earlier_result(run, small_pair, options, message):
    result, folders = run
    with pytest.raises(InputError, match=message):
        ea_dgl.align(**small_pair.tables() | folders | options)
    assert ea_dgl.load(folders["out"]).matches.equals(result.matches)


def test_pandas_and_arrow_frames_are_read(run, small_pair):
    tables = small_pair.tables()
    frames = {"left": tables["left"].to_pandas(), "right": tables["right"].to_arrow()}
    result = ea_dgl.align(**tables | frames, cache=run[1]["cache"])
    assert len(Triples.read(result.record.artifact("left").folder)) == len(tables["left"])
    assert result.matches.equals(run[0].matches)
