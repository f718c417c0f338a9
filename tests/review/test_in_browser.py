import ea_dgl

from ..layout import overlaps
from .conftest import MARKUP
from .in_browser import expect, look_up, shows


def test_keys_answer_skip_and_undo_and_each_answer_is_on_disk(page, questions, saved):
    first, second, third, fourth = questions[:4]
    for pair, key in ((first, "y"), (second, "s"), (third, "N")):
        shows(page, pair)
        page.keyboard.press(key)
    shows(page, fourth)
    assert saved() == {first: "yes", third: "no"}
    for pair in (third, second):
        page.keyboard.press("u")
        shows(page, pair)
    assert saved() == {first: "yes"}

    page.reload()
    shows(page, second)
    expect(page.locator("#apply")).to_have_text("Apply 1 answer")
    page.get_by_role("button", name="Answers 1").click()
    page.locator("#list .open").click()
    page.get_by_role("button", name="Withdraw").click()
    expect(page.locator("#apply")).to_be_disabled()
    assert saved() == {}


def test_applying_shows_what_changed_and_the_next_questions(page, out, questions):
    shows(page, questions[0])
    link = next(pair for pair in ea_dgl.load(out).matches.rows() if pair[0].startswith("L"))[:2]
    look_up(page, link[0])
    shows(page, link)
    expect(page.locator(".reason")).to_contain_text("Linked, with a score of")
    expect(page.locator(".line.for").first).to_be_visible()
    page.keyboard.press("n")
    page.get_by_role("button", name="Apply 1 answer").click()
    expect(page.locator("#status")).to_contain_text("To go back: ea-dgl restore")
    result = ea_dgl.load(out)
    assert f"{result.record.changes.vanished} vanished" in page.locator("#status").inner_text()
    assert result.explain(*link).outcome == "rejected"
    expect(page.locator("#position")).to_contain_text("Question 1 of")
    expect(page.locator("#apply")).to_be_disabled()
    page.get_by_role("button", name="See what changed").click()
    shows(page, link)
    expect(page.locator(".reason")).to_contain_text("answered no")


def test_users_text_stays_text_and_nothing_overlaps(page, questions):
    shows(page, questions[0])
    expect(page.locator(".reason")).to_be_visible()
    expect(page.locator("#notices")).to_contain_text("<u> = <s>")
    assert overlaps(page) == {}
    look_up(page, "ONERROR img")
    shows(page, ["=left<b>&/?#", "=right<b>&/?#"])
    expect(page.locator(".reason")).to_be_visible()
    expect(page.locator("h3")).to_have_text([MARKUP, MARKUP])
    expect(page.locator("mark")).to_have_text(["left", "right"])
    assert page.locator("img, b, i, u, s").count() == 0
    assert overlaps(page) == {}


def test_an_answer_that_cannot_be_saved_says_so_and_stays(page, out, questions):
    shows(page, questions[0])
    (out / "saved_answers.csv").write_text("answer,left,right\nperhaps,a,b\n")
    page.keyboard.press("y")
    expect(page.locator("#fault")).to_contain_text("saved_answers.csv, line 2")
    shows(page, questions[0])
