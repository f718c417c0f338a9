import polars as pl
import pytest

import ea_dgl
from ea_dgl.cache.artifact import Workspace
from ea_dgl.stages.report.stage import report

from ...layout import overlaps
from ...results.explain.hand_run import write_run

ARABIC = "البداية " + "كلمة " * 60 + "النهاية"
BOX_OF_TEXT = """(element, length) => {
  const range = document.createRange();
  range.setStart(element.firstChild, 0);
  range.setEnd(element.firstChild, length);
  return range.getBoundingClientRect().toJSON();
}"""


@pytest.mark.parametrize("has_gold", [True, False])
def test_nothing_overlaps_at_any_width(browser, small_pair, tmp_path, has_gold):
    tables = small_pair.tables() | {"gold": small_pair.gold.head(100) if has_gold else None}
    tables["left_attributes"] = tables["left_attributes"].with_columns(
        pl.col("attribute").replace({"since": "a_very_long_attribute_" * 4}),
        pl.col("value").str.replace(" ", " " + "W" * 70),
    )
    ea_dgl.align(**tables, settings={"rounds": 2}, out=tmp_path / "out")
    page = browser.new_page()
    page.goto((tmp_path / "out" / "report.html").as_uri())
    assert overlaps(page) == {}
    page.evaluate("document.querySelectorAll('details').forEach(row => row.open = true)")
    assert overlaps(page) == {}


def test_right_to_left_text_keeps_its_sign_and_its_first_words(browser, tmp_path):
    triples = {"left": "ann زوج bob", "right": "ANN זוג BOB"}
    names = {"ann": ARABIC, "bob": "أحمد", "BOB": "אברהם"}
    report(Workspace(tmp_path, tmp_path), {}, **write_run(tmp_path, triples=triples, names=names))
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    label = page.locator("details:not([open]) .label", has_text="البداية").first
    first_word, box = label.evaluate(BOX_OF_TEXT, 7), label.bounding_box()
    assert box["x"] < first_word["left"] < first_word["right"] <= box["x"] + box["width"] + 1
    label.click()
    parts = page.locator("details[open] td", has_text="زوج").first.locator("> *")
    assert parts.all_inner_texts() == ["زوج", "→", "أحمد"]
    name, sign, value = (part.bounding_box()["x"] for part in parts.all())
    assert name < sign < value
