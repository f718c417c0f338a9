import json
import socket
from pathlib import Path

import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ea_dgl.common.errors import InputError
from ea_dgl.formats.input_files import InputFile
from ea_dgl.formats.rdf import read_rdf
from ea_dgl.formats.terms import RDF, XSD

EX = "http://example.org/"
TURTLE = """\
@prefix : <http://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
:Poet rdfs:subClassOf :Person .
:Unused a owl:Class .
:knows rdfs:label "knows" .
:p1 a :Poet ; rdfs:label "Zoë \\"Z\\" B"@EN-gb ; :age 36 ; :knows :p2 ;
    :address [ :city :c1 ; :street "High St" ] .
:p2 a :Person ; :note "two\\nlines <a> ." .
:c1 a :City .
"""
XML = f'<rdf:RDF xmlns:rdf="{RDF}" xmlns="{EX}"><rdf:Description rdf:about="%s">%s'
XML += "</rdf:Description></rdf:RDF>"


def converted(syntax):
    quads = ox.parse(TURTLE, ox.RdfFormat.TURTLE)
    if syntax.supports_datasets:
        quads = (ox.Quad(*quad.triple, ox.NamedNode(EX + "graph")) for quad in quads)
    return ox.serialize(quads, format=syntax)


def test_literals_and_what_is_linkable(read):
    graph = read(TURTLE, "graph.ttl")
    assert (EX + "p1", RDF + "type", EX + "Poet") in graph.triples
    assert (EX + "p1", EX + "age", "36", None, XSD + "integer") in graph.attributes
    assert (EX + "p2", EX + "note", "two\nlines <a> .", None, None) in graph.attributes
    assert {row[3] for row in graph.attributes} == {None, "en-gb"}
    assert graph.names[EX + "p1"] == 'Zoë "Z" B'
    assert graph.linkable == {EX + "p1", EX + "p2", EX + "c1"}


@pytest.mark.parametrize("ending", ["nt", "nq", "ttl", "trig", "rdf"])
def test_every_syntax_gives_the_same_bytes(read, ending):
    content = converted(ox.RdfFormat.from_extension(ending))
    assert read(content, f"graph.{ending}").digests == read(TURTLE, "graph.ttl").digests


def test_the_content_tells_the_syntax_where_the_name_does_not(read):
    expected = read(TURTLE, "graph.ttl").digests
    for content in (TURTLE, converted(ox.RdfFormat.N_TRIPLES), converted(ox.RdfFormat.RDF_XML)):
        assert read(content, "graph.txt").digests == expected


def test_n_triples_as_typed(read):
    text = '\ufeff# note\r\n\r\n<urn:a>\t<urn:p>  "\\U0001F600". # why\r\n<urn:a> <urn:p> "b" .'
    assert read(text, "g.nt").values == {("urn:a", "urn:p", "😀"), ("urn:a", "urn:p", "b")}


def test_relative_iris_do_not_depend_on_the_folder(read):
    assert read("<#a> <urn:p> <b> .", "g.ttl").triples == {("#a", "urn:p", "b")}


def test_xml_in_another_encoding_with_entities(read):
    start = f'<?xml version="1.0" encoding="windows-1252"?><!DOCTYPE r [<!ENTITY ex "{EX}">]>'
    content = (start + XML % ("&ex;p1", "<name>Zoë €</name>")).encode("cp1252")
    assert read(content, "graph.rdf").names == {EX + "p1": "Zoë €"}


def test_xml_entity_expansion_is_refused(read):
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    content = f'<!DOCTYPE r [<!ENTITY e0 "ha">{levels}]>' + XML % ("urn:a", "<name>&e10;</name>")
    with pytest.raises(InputError, match="entities expand beyond the limit"):
        read(content, "graph.rdf")


def test_prefix_expansion_is_refused(read):
    text = f"@prefix : <urn:{'a' * 100_000}> .\n" + ":a :b :c .\n" * 1000
    with pytest.raises(InputError, match="longer than the limit"):
        read(text, "graph.ttl")


def test_xml_reads_no_other_file_and_no_server(read, tmp_path):
    (tmp_path / "other.txt").write_text("private")
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/x"
        for source in (url, (tmp_path / "other.txt").as_uri()):
            doctype = f'<!DOCTYPE r SYSTEM "{url}" [<!ENTITY x SYSTEM "{source}">]>'
            with pytest.raises(InputError, match="not valid XML"):
                read(doctype + XML % ("urn:a", "<name>&x;</name>"), "graph.rdf")
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "g.nt",
            "<urn:a> <urn:p> <urn:b> .\n" * 3 + "<urn:a> <urn:p> .\n",
            "line 4: not valid N-T",
        ),
        ("g.nt", "<urn:a> <urn:p> <urn:b>\n<urn:a> <urn:p> <urn:b> .\n", "line 1: not valid N-T"),
        ("g.ttl", "@prefix : <urn:> .\n:a ex:p :b .\n", "line 2: not valid Turtle"),
        ("g.rdf", "<?xml version='1.0'?>\n<a>\n</b>", "line 3: not valid XML"),
        ("g.ttl", "<urn:a> <urn:p> <<( <urn:a> <urn:p> <urn:b> )>> .", "RDF-star"),
        ("g.ttl", "@prefix : <urn:> .\n", "holds no triples"),
        ("g.rdf", "", "the file is empty"),
    ],
)
def test_bad_rdf(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(text, name)


@pytest.mark.parametrize("wanted", ["Person", "person", EX + "Person", "ex:Person"])
def test_type_keeps_a_class_and_its_subclasses(read, wanted):
    assert read(TURTLE, "graph.ttl", types=(wanted,)).linkable == {EX + "p1", EX + "p2"}


def test_type_in_tables(read):
    triples, types = "x1,in,x2\n", "x1,Type,City\nx2,Type,Country\n"
    assert read(triples, attributes=types, types=("City",)).linkable == {"x1"}
    assert read("Paris,instance_of,City\nParis,in,France\n", types=("City",)).linkable == {"Paris"}
    assert read(triples, types=("City",)).linkable == {"x1", "x2"}


def test_unknown_class(read):
    with pytest.raises(InputError, match=r"no 'Persn'\. Its largest classes are City, .*Person"):
        read(TURTLE, "graph.ttl", types=("Persn",))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.text(st.sampled_from('\\"u0 .<>@^\n\t') | st.characters(codec="utf-8")), min_size=1)
)
def test_any_literal_is_read_as_the_parser_reads_it(texts):
    node = ox.NamedNode("urn:a")
    quads = [ox.Quad(node, node, ox.Literal(text), node) for text in texts]
    content = ox.serialize(quads, format=ox.RdfFormat.N_QUADS)
    graph = read_rdf(content, ox.RdfFormat.N_QUADS, InputFile(path=Path("g.nq")))
    assert sorted(graph.whole().attributes["value"]) == sorted(texts)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 9), min_size=1, max_size=9), st.randoms())
def test_blank_nodes_ignore_labels_and_order_and_stay_apart(read, parents, random):
    # Two copies of one tree, so that every node has a twin.
    count = len(parents) + 1
    edges = [(parent % child, child) for child, parent in enumerate(parents, 1)]
    edges += [(parent + count, child + count) for parent, child in edges]
    graphs = []
    for _ in range(2):
        labels = random.sample(range(99), 2 * count)
        lines = [f"_:n{labels[a]} <urn:p> _:n{labels[b]} ." for a, b in edges]
        graphs.append(read("\n".join(random.sample(lines, len(lines))), "g.nt"))
    assert graphs[0].digests == graphs[1].digests
    assert graphs[0].summary["entities"] == 2 * count


@pytest.mark.parametrize("ending", ["nt", "ttl"])
def test_odd_iris_and_language_tags_are_kept_and_counted(read, ending):
    odd = [f"{EX}{end}" for end in ('"a"', "a b", "a\\b", "100%", "a#b#c", "{a}^")]
    text = "".join(f'<{iri}> <urn:p> "<x y> \\" @a_b" .\n' for iri in odd)
    text += '# <not an iri>\n<urn:a> <urn:p> "x"@zh-classical .\n<urn:a> <urn:p> "x"@en_US .\n'
    graph = read(text, f"dump.{ending}")
    assert graph.values == {(iri, "urn:p", '<x y> " @a_b') for iri in odd} | {
        ("urn:a", "urn:p", "x")
    }
    assert {row[3] for row in graph.attributes} == {None, "zh-classical", "en-us"}
    assert "IRIs that RDF does not allow (6)" in graph.notices
    assert "language tags that RDF does not allow (1)" in graph.notices


def test_a_legacy_encoding_is_read_and_noted(read):
    graph = read('<urn:a> <urn:name> "José Muñoz" .\n'.encode("cp1252"), "g.nt")
    assert graph.names == {"urn:a": "José Muñoz"}
    assert "as Windows-1252 text" in graph.notices


def test_an_odd_iri_in_xml(read):
    assert read(XML % (EX + "a b", "<name>Al</name>"), "g.rdf").names == {EX + "a b": "Al"}


def test_schema_org_markup_is_read_without_its_context_and_its_things_can_be_matched(read):
    shop = {"@context": "https://schema.org", "@type": "Store", "name": "Ada's", "rating": 4.5}
    shop |= {"address": {"@type": "PostalAddress", "postalCode": "0150"}}
    other = {"@context": "http://schema.org/", "@id": EX + "a b", "name": "Bo's"}
    for text in (json.dumps([shop, other]), f"{json.dumps(shop)}\n{json.dumps(other)}"):
        graph = read(text, "shops.json")
        assert {graph.names[id_] for id_ in graph.linkable} == {"Ada's", "Bo's"}
        assert EX + "a b" in graph.linkable
        assert {"4.5", "0150"} < {value for *_, value in graph.values}


def test_json_ld_fetches_no_context_and_drops_no_key(read):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/context"
        for context in (url, {"@import": url}, {"a": {"@id": "urn:a", "@context": url}}):
            with pytest.raises(InputError, match=r"never fetched|not valid JSON-LD"):
                read(json.dumps({"@context": context, "@id": "urn:a", "a": {"b": 1}}), "g.jsonld")
        with pytest.raises(BlockingIOError):
            server.accept()
    own = {"@context": {"name": "urn:name"}, "@id": "urn:a", "name": "Al", "age": "7"}
    assert read(json.dumps(own), "g.json").values == {
        ("urn:a", "urn:name", "Al"),
        ("urn:a", "age", "7"),
    }


def test_blank_nodes_of_two_files_are_not_fused(read):
    graph = read({"a.nt": '_:b <urn:name> "Al" .\n', "b.nt": '_:b <urn:name> "Bo" .\n'})
    assert sorted(graph.names.values()) == ["Al", "Bo"]


def test_names_behind_skos_xl_labels(read):
    text = f"""@prefix xl: <http://www.w3.org/2008/05/skos-xl#> . @prefix : <{EX}> .
    :c1 xl:prefLabel :l1 ; xl:altLabel :l2 . :l1 xl:literalForm "Maize"@en ; :made "2001" .
    :l2 xl:literalForm "Corn"@en . :c2 xl:prefLabel [ xl:literalForm "Rice" ] ."""
    graph = read(text, "g.ttl")
    assert {id_: graph.names[id_] for id_ in graph.linkable} == {
        EX + "c1": "Maize",
        EX + "c2": "Rice",
    }
