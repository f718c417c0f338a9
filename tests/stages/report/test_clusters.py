from types import SimpleNamespace

import pytest
from lxml import html

from ea_dgl.cache.artifact import Workspace
from ea_dgl.stages.report.clusters import report

from ...layout import overlaps
from ...results.hand_clusters import write_clusters, write_people

MARKUP = '"><img src=x onerror=alert(1)>'
PAIRS = {"precision": 0.5, "recall": 0.25, "f1": 1 / 3, "found": 4, "true": 8}
METRICS = SimpleNamespace(summary={"entities": 12, "pairs": PAIRS, "clusters": PAIRS | {"f1": 0}})


def written(folder, run, metrics=None):
    said = {"readings": [MARKUP], "input_names": {"gold": MARKUP}}
    report(Workspace(folder, folder), **run, metrics=metrics, **said)
    return html.fromstring((folder / "report.html").read_text("utf-8"))


def rows(element, table):
    found = element.xpath(f".//{table}/tbody/tr")
    return [[" ".join(" ".join(cell.itertext()).split()) for cell in row] for row in found]


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    return folder, written(folder, write_people(folder), METRICS)


def test_the_counts_are_those_worked_out_by_hand(people):
    _, page = people
    assert page.findtext(".//h1") == "12 entities of 3 sources in 7 clusters"
    assert [tile.text for tile in page.xpath("//*[@class='tile']/b")] == ["3", "1", "2", "33.3%"]
    assert rows(page, "table[@id='duplicates']") == [
        ["crm", "5", "0", "5", "3"],
        ["shop", "4", "1 (25.0%)", "3", "1"],
        ["web", "3", "0", "3", "1"],
    ]
    assert rows(page, "table[@class='overlap']")[:2] == [
        ["crm", "–", "2 40.0%", "2 40.0%"],
        ["shop", "2 66.7%", "–", "2 66.7%"],
    ]
    accuracy = rows(page.get_element_by_id("accuracy"), "table")
    assert accuracy[0] == ["Pairs", "4", "8", "50.0%", "25.0%", "33.3%"]
    assert rows(page.get_element_by_id("inputs"), "table")[1][1] == "town (crm, web) , city (shop)"


def test_a_doubtful_cluster_is_drawn_with_its_links_and_outsiders(people):
    ann, bob = people[1].get_element_by_id("doubtful").xpath(".//details")
    assert rows(ann, "table") == [
        ["1", "web:x", "0.700", "A. Smyth", ""],
        ["2", "crm:1", "1.000", "Ann Smith", "Oslo"],
        ["3", "shop:1", "1.000", "Ann Smyth", "Oslo"],
        ["4", "crm:5", "in 6", "Ed Poe", "Riga"],
    ]
    lines = {line.text_content(): "stroke-dasharray" in line.attrib for line in ann.iter("line")}
    assert lines == {"2 and 3: 0.95": False, "3 and 1: 0.70": False, "4 and 1: 0.10": True}
    assert [row[1] for row in rows(bob, "table")] == ["crm:3", "shop:7"]


def test_a_huge_cluster_and_many_doubts_are_cut_and_the_page_says_so(tmp_path):
    source = {str(number): {MARKUP: MARKUP} for number in range(300)}
    everyone = [f"{MARKUP}:{id_}" for id_ in source]
    run = write_clusters(
        tmp_path, {MARKUP: source}, [everyone[:150]], scores=dict.fromkeys(everyone, 0.6)
    )
    page = written(tmp_path, run)
    doubtful = page.get_element_by_id("doubtful")
    assert len(doubtful.xpath(".//svg")) == 100
    for said in ("In 151 clusters", "Only the 100 least sure", "And 140 more members"):
        assert said in doubtful.text_content()
    assert not page.xpath("//img | //*[@id='accuracy'] | //*[@class='overlap']")


def test_an_entity_without_values_is_shown_by_its_neighbours(tmp_path):
    source = {"1": {"in": ">2"}, "2": {"name": "Oslo"}}
    page = written(tmp_path, write_clusters(tmp_path, {"a": source}, [], scores={"a:1": 0.6}))
    assert rows(page.get_element_by_id("doubtful"), "table") == [["1", "a:1", "0.600", "in → Oslo"]]


def test_sources_with_nothing_in_common_give_a_page(tmp_path):
    run = write_clusters(tmp_path, {"a": {"1": {}}, "b": {"Class": {}}}, [])
    assert "None: every entity" in written(tmp_path, run).text_content()


def test_nothing_overlaps_at_any_width(browser, people):
    page = browser.new_page()
    page.goto((people[0] / "report.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(row => row.open = true)")
    assert overlaps(page) == {}
    assert page.locator("img, summary i").count() == 0
