import pytest
from prefect import flow
from prefect.utilities.schema_tools import validate
from pydantic import BaseModel

from ea_dgl.flows.forms import form_of
from ea_dgl.flows.markdown import table


class Table(BaseModel):
    header: bool | None = None
    right: str | None = None


@flow
def example(read: Table = Table(), *, source: str):  # noqa: B008
    pass


def test_a_group_of_options_is_folded_away_and_a_switch_can_stay_unset():
    form = form_of(example, "")
    source, read = (form["properties"][name] for name in ("source", "read"))
    assert (source["position"], source["title"]) == (0, "Source (Required)")
    assert [tab["title"] for tab in read["anyOf"]] == ["Default", "Change"]
    header = form["definitions"]["Table"]["properties"]["header"]
    assert header["position"] == 0
    assert [tab["title"] for tab in header["anyOf"]] == ["Default", "Yes", "No"]
    for given in ({}, {"header": False}, {"header": None, "right": None}):
        assert validate({"source": "a", "read": given}, form) == []
    assert validate({"source": "a", "read": {"header": "perhaps"}}, form) != []


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("http://dbpedia.org/resource/Some_Place", "http://dbpedia.org/<br>resource/Some_Place"),
        ("a" * 25 + "<b>", "a" * 25 + "&lt;<br>b&gt;"),
        ("c6076b99-99a3-49d0-8bca-5ed26eacad06", "c6076b99-99a3-49d0-8bca-5ed26eacad06"),
        ("東京" * 20, "東京" * 20),
    ],
)
def test_only_what_a_browser_cannot_wrap_is_broken_into_lines(text, shown):
    assert f"<td>{shown}</td>" in table(["id"], [[text]])
