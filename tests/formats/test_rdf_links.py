import polars as pl
import pyoxigraph

from ea_dgl.formats.rdf_links import write_link_files


def test_both_files_are_valid_rdf_whatever_the_iris_hold(tmp_path):
    left = 'http://a.org/"100%" <é>[1]?a&b=%20'
    write_link_files(pl.DataFrame({"left": [left], "right": ["urn:b"], "score": [3.5]}), tmp_path)
    (link,) = pyoxigraph.parse(path=tmp_path / "matches.nt")
    assert link.subject.value == "http://a.org/%22100%25%22%20%3Cé%3E%5B1%5D?a&b=%20"
    assert link.predicate.value == "http://www.w3.org/2002/07/owl#sameAs"
    quads = pyoxigraph.parse(path=tmp_path / "matches.rdf")
    cell = {quad.predicate.value.partition("#")[2]: quad.object.value for quad in quads}
    assert (cell["entity1"], cell["entity2"]) == (link.subject.value, "urn:b")
    assert (cell["relation"], cell["measure"]) == ("=", "1.0")


def test_other_ids_give_no_rdf(tmp_path):
    write_link_files(pl.DataFrame({"left": ["urn:a"], "right": ["Q42"], "score": [1.0]}), tmp_path)
    assert not list(tmp_path.iterdir())


def test_no_iri_is_too_odd_to_write_and_blank_nodes_are_left_out(tmp_path):
    odd = [
        "http://a.org/a#b#c",
        "http://a.org:port/a",
        "http://a.org/\ufffe",
        "http://[a/b",
        "_:b1",
    ]
    write_link_files(pl.DataFrame({"left": odd, "right": "urn:b", "score": 1.0}), tmp_path)
    assert len({link.subject for link in pyoxigraph.parse(path=tmp_path / "matches.nt")}) == 4
    assert list(pyoxigraph.parse(path=tmp_path / "matches.rdf"))
