"""`review`, `explain` and `merge` on one real run of `resolve`."""

import polars as pl
import pytest
from typer.testing import CliRunner

import ea_dgl
from ea_dgl.cli.app import app
from ea_dgl.data_contracts.merged import Records
from ea_dgl.datasets.synthetic.sources import generate_sources
from ea_dgl.review.session import Session

from ..layout import overlaps
from .conftest import MARKUP
from .in_browser import expect, look_up, shows


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    """Two generated tables. One has a further record that is all markup."""
    folder = tmp_path_factory.mktemp("clusters")
    one, other = generate_sources(2, 60, noise=0.5, look_alikes=0.4).tables.values()
    marked = pl.DataFrame(dict.fromkeys(one.columns, MARKUP) | {"id": "=<b>&/?#"})
    options = {"cache": folder / "cache", "out": folder / "out", "settings": {"rounds": 2}}
    sources = {"crm": one.vstack(marked), "shop": other}
    ea_dgl.resolve(sources, duplicates=False, prefer=["shop"], progress=False, **options)
    return folder / "out"


@pytest.fixture
def joined(out):
    """The members of a cluster that the run is sure of."""
    clusters = ea_dgl.load(out).clusters.filter(pl.len().over("cluster") == 2)
    best = clusters.filter(cluster=clusters.sort("score")["cluster"][-1])
    return [f"{source}:{id_}" for source, id_ in best["source", "id"].rows()]


def command(*arguments):
    ran = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert ran.exit_code == 0, ran.output
    return " ".join(ran.output.split())


def test_a_no_cuts_a_cluster_and_a_yes_joins_two_of_one_source(page, out, joined):
    expect(page.locator("#position")).to_contain_text("Question 1 of")
    look_up(page, joined[1])
    shows(page, joined[::-1])
    expect(page.locator(".reason")).to_contain_text("Together in cluster")
    expect(page.locator(".line.for").first).to_contain_text("+")
    expect(page.locator(".member")).to_have_count(2)
    assert overlaps(page) == {}
    page.keyboard.press("n")
    expect(page.locator("#position")).to_contain_text("You answered no")

    look_up(page, "ONERROR img")
    expect(page.locator(".names .id").first).to_have_text("crm:=<b>&/?#")
    page.locator("#search").fill(joined[0])
    expect(page.locator("#list .id")).to_have_text([joined[0]])
    page.get_by_role("button", name="Compare").click()
    shows(page, ["crm:=<b>&/?#", joined[0]])
    expect(page.locator(".reason")).to_contain_text("Apart, in clusters")
    assert page.locator("img, b, i").count() == 0
    page.keyboard.press("y")

    page.get_by_role("button", name="Apply 2 answers").click()
    expect(page.locator("#status")).to_contain_text("To go back: ea-dgl restore")
    expect(page.locator("#apply")).to_be_disabled()
    result = ea_dgl.load(out)
    assert result.explain(*joined).outcome == "rejected"
    assert result.explain("=<b>&/?#", joined[0]).outcome == "confirmed"
    page.get_by_role("button", name="See what changed").click()
    counts = result.record.changes
    tags = ["appeared"] * counts.appeared + ["vanished"] * counts.vanished
    expect(page.locator("#list .tag")).to_have_text(tags)
    page.locator("#list .open", has_text="onerror").click()
    expect(page.locator(".reason")).to_contain_text("answered yes")


def test_a_pair_is_one_pair_from_either_side(out, joined):
    session = Session(out)
    session.answer(*joined, True)
    session.answer(*joined[::-1], False)
    assert [row["answer"] for row in session.answers()["answers"]] == [False]
    assert session.undo() == {"left": joined[1], "right": joined[0]}
    assert [row["answer"] for row in session.answers()["answers"]] == [True]
    session.answer(*joined[::-1], None)
    assert session.answers() == {"answers": [], "pending": 0}
    for other, said in ((joined[0], "the same entity"), ("crm:nobody", "no entity")):
        with pytest.raises(ea_dgl.InputError, match=said):
            session.answer(joined[0], other, True)


def test_the_commands_work_on_a_moved_folder_without_the_cache(out, first_run, joined):
    record = out / "run.json"
    record.write_text(record.read_text().replace(str(first_run.parent), str(out.parent / "gone")))
    said = command("explain", out, joined[0])
    for part in ("with 1 other", joined[1], "shared value", "in all: the log-odds"):
        assert part in said

    published = Records.read(out)
    assert f"records.csv has {len(published)} records" in command("merge", out)
    assert Records.read(out / "merged").equals(published)
    command("merge", out, "--prefer", "crm", "--format", "rdf")
    assert "sameAs" in (out / "merged" / "graph.nt").read_text()
    for source, records in (("shop", published), ("crm", Records.read(out / "merged"))):
        origins = records.filter(size=2).select("^.*_source$").unpivot()["value"]
        assert origins.drop_nulls().mode().item() == source
