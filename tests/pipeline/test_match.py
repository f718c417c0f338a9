import shutil
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import ea_dgl
from ea_dgl import InputError
from ea_dgl.cli.app import app
from ea_dgl.datasets.synthetic.records import generate_records
from ea_dgl.evaluation.metrics import matching_metrics
from ea_dgl.pipeline.matching.rows import from_plain_frame
from ea_dgl.stages.train.stored import load_state

PAIR = generate_records(400, overlap=0.7, noise=0.4, seeds=20, random_seed=3)
NEW = PAIR.left.remove(pl.col("id").is_in(PAIR.seeds["left"].implode())).head(60)
OLD = PAIR.left.join(NEW, on="id", how="anti")
REFUSED = PAIR.gold.drop_nulls().join(
    NEW, left_on="left", right_on="id", how="anti", maintain_order="left"
)[:1]
REFUSED = REFUSED.with_columns(answer=pl.lit("no"))


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """A result whose cache is gone."""
    folder = tmp_path_factory.mktemp("match")
    options = {"cache": folder / "cache", "out": folder / "out", "progress": False}
    ea_dgl.align(OLD, PAIR.right, seeds=PAIR.seeds, answers=REFUSED, **options)
    shutil.rmtree(folder / "cache")
    return folder / "out"


@pytest.fixture(scope="module")
def result(out):
    return ea_dgl.load(out)


def pairs(table):
    return set(table.select("left", "right").rows())


def f1_on(ids, matches, gold):
    return matching_metrics(matches, gold.filter(pl.col("left").is_in(ids.implode())))["f1"]


def command(*words):
    return CliRunner().invoke(app, ["match", *map(str, words)], catch_exceptions=False).output


def test_held_back_rows_find_their_partners_and_no_others(result):
    found = result.match(NEW)
    assert f1_on(NEW["id"], found, PAIR.gold) > 0.95
    assert found["right"].is_unique().all()
    assert found["score"].is_sorted(descending=True)


def test_a_row_gets_the_log_odds_that_the_run_gave_it(result):
    matcher, left = result._matcher, result.entities("left")
    rows = left.join(OLD, on="id", maintain_order="left").head(50)
    new = from_plain_frame(rows.select(OLD.columns), matcher.habits)
    scores = matcher._values.score(new.stated(new.names(matcher.habits)), len(rows))
    state = pl.DataFrame(load_state(result.record.artifact("model").folder))
    both = state.join(pl.DataFrame(vars(scores)), on=["left", "right"]).filter(pl.col("score") > 0)
    assert len(both) > 25
    # Not quite equal: asked about again, its numbers count twice among their field's.
    assert np.abs(both["score"] - both["score_right"]).max() < 0.5


def test_one_row_scores_the_same_as_a_frame_a_file_and_in_other_letter_case(result, tmp_path):
    row = NEW.filter(pl.col("id") == result.match(NEW)["left"][-1])
    assert from_plain_frame(row, result._matcher.habits)
    expected = result.match(row)
    assert len(expected) == 1
    row.write_csv(tmp_path / "plain.csv")
    row.rename(str.upper)[:, ::-1].write_csv(tmp_path / "other.csv", separator=";")
    for given in (tmp_path / "plain.csv", tmp_path / "other.csv", row.to_dicts(), *row.to_dicts()):
        assert result.match(given).equals(expected)
    assert result.match(row.drop("id")).equals(expected.with_columns(left=pl.lit("1")))


@pytest.mark.parametrize("kind", [pl.UInt32, pl.Int8, pl.Categorical, pl.Enum(["7"])])
def test_a_row_takes_the_short_cut_whatever_the_type_of_its_id(result, kind):
    row = NEW.filter(pl.col("id") == result.match(NEW)["left"][-1]).with_columns(id=pl.lit("7"))
    typed = row.cast({"id": kind})
    assert from_plain_frame(typed, result._matcher.habits)
    assert result.match(typed).equals(result.match(row))


def test_seeds_and_sure_links_keep_their_partners(result):
    sure = result.links.filter(pl.col("score") > 0.99)
    assert set(sure["source"]) == {"seed", "match"}
    rows = OLD.filter(pl.col("id").is_in(sure["left"].implode()))
    copies = result.match(rows.with_columns(id="copy of " + pl.col("id")))
    assert copies.join(sure, on="right").is_empty()
    # Under their own ids they are no rivals, but the same entities.
    again = result.match(rows)
    assert len(pairs(again) & pairs(sure)) > 0.95 * len(sure)
    assert again["replaces"].is_null().all()


def test_no_rows_give_no_links(result, tmp_path):
    NEW.clear().write_csv(tmp_path / "none.csv")
    for given in (NEW.clear(), tmp_path / "none.csv"):
        assert result.match(given).equals(result.match(NEW).clear())


def test_a_pair_that_was_answered_no_is_not_linked(result):
    row = OLD.filter(pl.col("id") == REFUSED["left"][0])
    assert result.match(row.with_columns(id=pl.lit("other")))["right"].equals(REFUSED["right"])
    assert result.match(row).is_empty()


def test_columns_under_other_headings_are_recognised_by_their_values(result):
    renamed = NEW.rename(lambda name: name if name == "id" else f"x{name[::-1]}")
    with pytest.warns(UserWarning, match="By their values") as said:
        found = result.match(renamed.with_columns(remark=pl.lit("qqq")))
    assert f1_on(NEW["id"], found, PAIR.gold) > 0.9
    assert "Left out, as the run has not seen them: remark" in str(said[-1].message)
    with pytest.raises(InputError, match="knows none of these columns: remark"):
        result.match(NEW.select("id", remark=pl.lit("qqq")))


def test_one_row_is_read_as_its_column_was(tmp_path):
    days = pl.date_range(pl.date(2001, 1, 1), pl.date(2001, 4, 30), eager=True)
    right = pl.DataFrame({"id": "R" + days.cast(pl.String), "day": days})
    left = pl.DataFrame({"id": "L" + days.cast(pl.String), "born": days.dt.strftime("%d/%m/%Y")})
    is_open = pl.col("born").is_in(["01/02/2001", "02/01/2001"])
    result = ea_dgl.align(left.remove(is_open), right, progress=False)
    found = result.match({"id": ["new"], "born": ["01/02/2001"]}, threshold=0)
    assert pairs(found) == {("new", "R2001-02-01")}


def test_the_command_writes_beside_the_result_and_never_over_it(out, result, tmp_path):
    NEW.write_csv(tmp_path / "new.csv")
    (tmp_path / "found").mkdir()
    (tmp_path / "found" / "matches.csv").write_text("mine")
    said = command(out, tmp_path / "new.csv", "--out", tmp_path / "found")
    found = pl.read_parquet(tmp_path / "found" / "matches.parquet")
    assert found.equals(result.match(NEW))
    assert f"Linked {len(found)} of 60 new entities" in said
    assert pairs(pl.read_csv(tmp_path / "found" / "matches.csv")) == pairs(found)
    assert (tmp_path / "found" / "matches.kept-1.csv").read_text() == "mine"
    with pytest.raises(InputError, match="holds a run's own result"):
        command(out, tmp_path / "new.csv", "--out", out)


def test_the_index_is_kept_mended_when_damaged_and_needs_no_pytorch(out, result, tmp_path):
    expected = result.match(NEW)
    shutil.copytree(out, tmp_path / "moved")
    NEW.write_csv(tmp_path / "new.csv")
    (index,) = (tmp_path / "moved").glob(".ea-dgl/artifacts/index-*")
    (index / "word.npy").write_bytes((index / "word.npy").read_bytes()[:200])
    assert "Indexing" in command(tmp_path / "moved", tmp_path / "new.csv")
    words = [sys.executable, "-X", "importtime", "-m", "ea_dgl", "match", "moved", "new.csv"]
    said = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    assert "Indexing" not in said
    assert "polars" in said
    assert " torch\n" not in said
    assert pl.read_parquet(tmp_path / "moved" / "matched" / "matches.parquet").equals(expected)


def test_new_entities_of_a_graph_are_matched_by_their_edges(small_pair, tmp_path):
    new = small_pair.gold.drop_nulls()["left"].head(25)
    is_new = pl.col("head").is_in(new.implode()) | pl.col("tail").is_in(new.implode())
    old = small_pair.left.remove(is_new)
    seeds = small_pair.seeds.filter(pl.col("left").is_in([*old["head"], *old["tail"]]))
    result = ea_dgl.align(old, small_pair.right, seeds=seeds, progress=False)
    found = result.match(small_pair.left.filter(is_new))
    assert f1_on(new, found, small_pair.gold) > 0.85
    assert found.join(result.entities("left"), left_on="left", right_on="id").is_empty()

    busiest = pl.col("head") == small_pair.left.filter(pl.col("head").is_in(new.implode()))[0, 0]
    small_pair.left.filter(busiest).head(1).write_csv(tmp_path / "one.tsv", include_header=False)
    assert len(result.match(tmp_path / "one.tsv", threshold=0)) <= 1
    with pytest.raises(InputError, match="It learned from: triples alone"):
        result.match({"id": ["a"], "name": ["Someone"]})


def test_other_models_are_refused_with_advice(result):
    plan = result.record.plan.model_copy(update={"model": "paris"})
    other = ea_dgl.Result(result.record.model_copy(update={"plan": plan}), NEW, NEW)
    with pytest.raises(InputError, match=r"Only pairgraph can match.*without --model"):
        other.match(NEW)
