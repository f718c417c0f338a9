"""Answers bind the later runs of their output folder."""

import polars as pl
import pytest

import ea_dgl
from ea_dgl import InputError
from ea_dgl.data_contracts import AllLinks
from ea_dgl.pipeline.job import STAGE_NAMES, make_job
from ea_dgl.pipeline.rerun import rerun_job
from ea_dgl.pipeline.run import Run, run_in_process
from ea_dgl.results.answers import SCHEMA, fit, load_answers

pytestmark = pytest.mark.usefixtures("shared_cache")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def options(small_files, out):
    return small_files | {"gold": None, "out": out, "settings": {"rounds": 2}}


@pytest.fixture
def pairs(options):
    """The first run's links, the surest first."""
    return ea_dgl.align(**options).matches.select("left", "right").rows()


def answering(*rows):
    return pl.DataFrame(
        [(answer, *pair) for answer, pair in rows], ["answer", "left", "right"], orient="row"
    )


def answers_in(path):
    rows = pl.read_csv(path).drop_nulls("answer").select("left", "right", "answer").rows()
    return {(left, right): answer for left, right, answer in rows}


def sources(out):
    return {(left, right): source for left, right, _, source, *_ in AllLinks.read(out).rows()}


def withdraw(out, pair):
    saved = out / "saved_answers.csv"
    pl.read_csv(saved).remove(left=pair[0], right=pair[1]).write_csv(saved, separator=";")


def test_answers_hold_in_every_later_run_until_they_are_withdrawn(options, pairs, out):
    refused, confirmed = pairs[:2]
    ea_dgl.align(**options, answers=answering(("no", refused), ("yes", confirmed)))
    ea_dgl.align(**options)
    with Run(make_job(options | {"threshold": 0.51})) as run:
        for stage in STAGE_NAMES:
            run.perform(stage)
        assert run.release(out, 0.1).refusal is None
    assert refused not in sources(out)
    assert sources(out)[confirmed] == "answer"
    assert answers_in(out / "review.csv") == {refused: "no", confirmed: "yes"}

    withdraw(out, refused)
    # The review file still shows the withdrawn answer.
    ea_dgl.align(**options, answers=out / "review.csv")
    assert sources(out)[refused] == "match"
    (out / "saved_answers.csv").unlink()
    run_in_process(rerun_job(out, "align", {}))
    assert sources(out)[confirmed] == "match"


def test_new_answers_join_the_saved_ones_and_win_over_them(options, pairs, out):
    first, second, third = pairs[:3]
    crossed = (second[0], pairs[3][1])
    ea_dgl.align(**options, answers=answering(("no", first), ("yes", second), ("no", third)))
    ea_dgl.align(**options, answers=answering(("yes", first), ("yes", crossed)))
    assert answers_in(out / "saved_answers.csv") == {first: "yes", crossed: "yes", third: "no"}


def test_answers_typed_into_the_review_file_need_no_option(options, pairs, out):
    with (out / "review.csv").open("a") as file:
        file.write(f"no,{','.join(pairs[0])},,,,,,\n")
    ea_dgl.align(**options)
    assert pairs[0] not in sources(out)


def test_a_rerun_into_another_folder_takes_the_answers_along(options, pairs, out, tmp_path):
    ea_dgl.align(**options, answers=answering(("no", pairs[0])))
    run_in_process(rerun_job(out, "align", {"out": tmp_path / "other"}))
    assert pairs[0] not in sources(tmp_path / "other")


def test_links_answered_no_do_not_count_as_lost(options, pairs):
    refusals = answering(*(("no", pair) for pair in pairs[:60]))
    changes = ea_dgl.align(**options, answers=refusals, max_loss=0.1).record.changes
    assert changes.overruled == 60 > 0.1 * changes.earlier_links


def test_an_answer_outlasts_a_missing_entity(options, pairs, out):
    saved = out / "saved_answers.csv"
    saved.write_text("answer,left,right\nno,gone,R1\nno,away,R2\n")
    result = ea_dgl.align(**options, answers=answering(("no", pairs[0])))
    assert "other things (2): away = R2; gone = R1." in " ".join(result.notices)
    assert answers_in(saved).keys() == {("gone", "R1"), ("away", "R2"), pairs[0]}


def test_blanking_an_answer_in_the_review_file_withdraws_it_and_deleting_does_not(
    options, pairs, out
):
    blanked, deleted = pairs[:2]
    ea_dgl.align(**options, answers=answering(("no", blanked), ("no", deleted)))
    rows = pl.read_csv(out / "review.csv").remove(left=deleted[0])
    rows.with_columns(answer=None).write_csv(out / "review.csv")
    ea_dgl.align(**options)
    assert answers_in(out / "saved_answers.csv") == {deleted: "no"}


@pytest.mark.parametrize(
    ("left", "right", "fits"),
    [
        (["Acme", "Bolt"], ["Acme Ltd"], True),
        (["Zenith", "Bolt"], ["Acme Ltd"], True),
        (["ACME", "Bolt"], ["Ltd, Acme"], True),
        ([None, None], [None], True),
        (["Paris", "Rome"], ["Lyon"], False),
        (["Bolt", "Acme"], ["Acme Ltd"], False),
    ],
)
def test_an_answer_outlasts_a_renaming_but_not_an_id_that_stands_for_another(left, right, fits):
    saved = pl.DataFrame([(True, "0", "0", "Acme", "Acme Ltd")], SCHEMA, orient="row")
    entities = {
        side: pl.DataFrame({"name": names}, {"name": str}).with_row_index("id").cast(pl.String)
        for side, names in (("left", left), ("right", right))
    }
    assert fit(saved, entities).to_list() == [fits]


def test_answers_do_not_bind_other_graphs_with_the_same_ids(options, pairs, out):
    saved = out / "saved_answers.csv"
    ea_dgl.align(**options, answers=answering(*(("no", pair) for pair in pairs[:9])))
    pl.read_csv(saved).with_columns(left_name=pl.lit("1"), right_name=pl.lit("2")).write_csv(saved)
    result = ea_dgl.align(**options)
    names = result.matches.drop_nulls().select("left", "right").rows()
    assert set(pairs[:9]) & set(names)
    assert pl.read_csv(saved)["left_name"].cast(str).eq("1").any()


@pytest.mark.parametrize("content", ["", "\n", "answer,left,right,left_name,right_name\n"])
def test_an_emptied_file_holds_no_answers(tmp_path, content):
    (tmp_path / "saved_answers.csv").write_text(content)
    assert load_answers(tmp_path / "saved_answers.csv").is_empty()


def test_a_fault_in_the_saved_answers_names_their_file_and_line(options, pairs, out):
    pair = ",".join(pairs[0])
    (out / "saved_answers.csv").write_text(f"answer,left,right\nno,{pair}\nyes,{pair}\n")
    with pytest.raises(InputError, match=r"saved_answers\.csv, line 3: .* both yes and no"):
        ea_dgl.align(**options)


def test_the_complete_table_holds_seeds_and_matches_and_serves_as_seeds(
    options, pairs, out, small_pair
):
    seeds = dict.fromkeys(small_pair.seeds.rows(), "seed")
    assert sources(out) == seeds | dict.fromkeys(pairs, "match")
    assert ea_dgl.load(out).links.equals(AllLinks.read(out))
    again = ea_dgl.align(**options | {"seeds": out / "all_links.csv", "out": None})
    assert again.record.summaries["training"]["links"] == len(seeds) + len(pairs)
