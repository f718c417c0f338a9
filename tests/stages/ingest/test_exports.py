"""JSON, and what graph databases and SPARQL endpoints export."""

import json

import pytest

from ea_dgl.common.errors import InputError
from ea_dgl.formats import content
from ea_dgl.formats.terms import XSD

NAMES = {"1": "Ada Byron", "2": "Alan Turing"}


@pytest.mark.parametrize(
    "document",
    [
        [{"id": 1, "name": "Ada Byron"}, {"name": "Alan Turing", "id": 2}],
        {"1": {"name": "Ada Byron"}, "2": {"name": "Alan Turing"}},
        {
            "meta": {"page": 1},
            "data": [{"id": int(id_), "name": own} for id_, own in NAMES.items()],
        },
        [["id", "name"], [1, "Ada Byron"], [2, "Alan Turing"]],
        {"id": [1, 2], "name": [*NAMES.values()]},
        {"id": {"0": 1, "1": 2}, "name": {"0": "Ada Byron", "1": "Alan Turing"}},
        {"columns": ["id", "name"], "index": [0, 1], "data": [*map(list, NAMES.items())]},
    ],
)
def test_the_shapes_of_json(read, document):
    assert read(json.dumps(document), "people.json").names == NAMES


def test_nested_json_keeps_every_value_as_it_is_spelled(read):
    text = '{"id": 7, "price": 1.50, "ok": true, "no": null, '
    text += '"tags": ["a", ["b"]], "to": {"zip": "01"}}'
    expected = {("price", "1.50"), ("ok", "true"), ("tags", "a"), ("tags", "b"), ("to.zip", "01")}
    assert read(text, "one.jsonl").values == {("7", *pair) for pair in expected}


def test_one_record_with_a_list_of_objects_is_still_one_record(read):
    text = '{"id": 7, "name": "Ada", "phones": [{"kind": "home", "number": "12"}]}'
    assert read(text, "one.json").names == {"7": "Ada"}


def test_nodes_and_links(read):
    nodes = [{"id": id_, "name": name} for id_, name in NAMES.items()]
    graph = read(json.dumps({"nodes": nodes, "links": [{"source": 1, "target": 2}]}), "g.json")
    assert (graph.names, graph.triples) == (NAMES, {("1", "related to", "2")})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"id": 1}\n{"id": 2,}\n', "line 2: not valid JSON"),
        ('{"id": 1}\n\n3\n', "line 3: item 2 is not an object"),
        ("[" * 100_000, "nested deeper than the limit"),
        (json.dumps([{f"k{n}": 1} for n in range(10_002)]), "limit of 10,000 different keys"),
        ("[]", "the file is empty"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_json(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, "rows.json")


def test_json_past_its_limit_is_refused_before_it_is_parsed(read, monkeypatch):
    monkeypatch.setattr(content, "MAX_WHOLE", 10)
    with pytest.raises(InputError, match="larger than the limit"):
        read("not even JSON at all" * 20_000, "rows.json")


def apoc_json():
    nodes = [
        {"type": "node", "id": id_, "labels": ["Person"], "properties": {"name": name}}
        for id_, name in NAMES.items()
    ]
    edge = {"type": "relationship", "id": "1", "label": "KNOWS", "start": {"id": "1"}}
    return "\n".join(map(json.dumps, [*nodes, edge | {"end": {"id": "2"}}]))


@pytest.mark.parametrize(
    "files",
    [
        {
            "all.csv": '"_id","_labels","name","_start","_end","_type"\n'
            '"1",":Person","Ada Byron",,,\n"2",":Person","Alan Turing",,,\n,,,"1","2","KNOWS"\n'
        },
        {"all.json": apoc_json()},
        {
            "people.csv": "1,Ada Byron,x,Person\n2,Alan Turing,y,Person\n",
            "people_header.csv": "personId:ID(P),name:string,:IGNORE,:LABEL\n",
            "knows.csv": ":START_ID(P),:END_ID(P),:TYPE\n1,2,KNOWS\n",
        },
    ],
)
def test_neo4j(read, files):
    graph = read(files, types=("Person",))
    assert (graph.names, graph.linkable) == (NAMES, {"1", "2"})
    assert graph.triples == {("1", "KNOWS", "2")}
    assert {row[1] for row in graph.values} == {"name", "type"}


def test_neo4j_id_spaces_stay_apart(read):
    files = {
        "a.csv": ":ID(Actor),name,roles:string[]\n1,Ada,x;y\n",
        "b.csv": ":ID(Film),title\n1,Up\n",
        "c.csv": ":START_ID(Actor),:END_ID(Film),:TYPE\n1,1,IN\n",
    }
    graph = read(files)
    assert graph.triples == {("Actor:1", "IN", "Film:1")}
    assert {("Actor:1", "roles", "x"), ("Actor:1", "roles", "y")} < graph.values


def test_kgtk(read):
    rows = [
        ("id", "node1", "label", "node2"),
        ("e1", "Q1", "P26", "Q2"),
        ("e2", "Q1", "label", r"'Ada O\'Hara'@en|'Ада'@ru"),
        ("e3", "Q1", "P569", "^1815-12-10T00:00:00Z/11"),
        ("e4", "Q2", "P569", "^1805-01-01T00:00:00Z/9"),
        ("e5", "Q2", "P2048", "+1.8Q11573"),
        ("e6", "e1", "P580", "^1835-07-08T00:00:00Z/11"),
    ]
    graph = read("".join("\t".join(row) + "\n" for row in rows), "claims.tsv")
    assert graph.triples == {("Q1", "P26", "Q2")}
    assert graph.attributes == {
        ("Q1", "label", "Ada O'Hara", "en", None),
        ("Q1", "label", "Ада", "ru", None),
        ("Q1", "P569", "1815-12-10", None, f"{XSD}date"),
        ("Q2", "P569", "1805", None, f"{XSD}gYear"),
        ("Q2", "P2048", "1.8", None, f"{XSD}decimal"),
    }
    assert "qualify other edges (1)" in graph.notices


RESULTS = [
    ("urn:a", "Ada Byron", "poet"),
    ("urn:a", "Ada Byron", "coder"),
    ("urn:b", "Bo Li", "cook"),
]
VARIABLES = ("item", "itemLabel", "job")
BINDING = '<binding name="{}"><literal>{}</literal></binding>'


@pytest.mark.parametrize(
    "text",
    [
        "".join(",".join(row) + "\n" for row in [VARIABLES, *RESULTS]),
        "?item\t?itemLabel\t?job\n" + "".join('<{}>\t"{}"@en\t"{}"\n'.format(*r) for r in RESULTS),
        json.dumps(
            {
                "head": {"vars": VARIABLES},
                "results": {
                    "bindings": [
                        {key: {"value": own} for key, own in zip(VARIABLES, row, strict=True)}
                        for row in RESULTS
                    ]
                },
            }
        ),
        '<?xml version="1.0"?><sparql xmlns="http://www.w3.org/2005/sparql-results#"><head>'
        + "".join(f'<variable name="{name}"/>' for name in VARIABLES)
        + "</head><results>"
        + "".join(f"<result>{''.join(map(BINDING.format, VARIABLES, r))}</result>" for r in RESULTS)
        + "</results></sparql>",
    ],
    ids=["csv", "tsv", "json", "xml"],
)
def test_sparql_results(read, text):
    graph = read(text, "results")
    assert graph.names == {"urn:a": "Ada Byron", "urn:b": "Bo Li"}
    assert {("urn:a", "job", "poet"), ("urn:a", "job", "coder")} < graph.values


def test_a_folder_or_a_pattern_of_parts(read, tmp_path):
    for year, (id_, name) in zip((1815, 1912), NAMES.items(), strict=True):
        (tmp_path / f"born={year}").mkdir()
        (tmp_path / f"born={year}/part-0.csv").write_text(f"id,name\n{id_},{name}\n")
    for name in ("_SUCCESS", ".part-0.csv.crc", "README.md", "part-1.csv"):
        (tmp_path / name).write_text("" if name == "part-1.csv" else "\0")
    for place in (tmp_path, tmp_path / "*/part-*.csv"):
        graph = read(place)
        assert graph.names == NAMES
        assert ("2", "born", "1912") in graph.values
    with pytest.raises(InputError, match="matches no data file"):
        read(tmp_path / "*.nt")


def test_only_the_first_part_may_have_the_header(read):
    assert read({"p-1.csv": "id,name\n1,Ada Byron\n", "p-2.csv": "2,Alan Turing\n"}).names == NAMES
    with pytest.raises(InputError, match="line 3 of p-2: the id is empty"):
        read({"p-1.csv": "id,name\n1,Ada\n", "p-2.csv": "id,name\n2,Al\n,Bo\n"})
