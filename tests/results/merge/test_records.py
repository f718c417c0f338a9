import csv
import random
from collections import Counter

import polars as pl
import pyoxigraph
import pytest

from ea_dgl.common.errors import InputError
from ea_dgl.data_contracts.merged import ResolvedTriples
from ea_dgl.results.merge.merged import merge_clusters
from ea_dgl.results.merge.records import RecordTables

from ..hand_clusters import as_resolved, write_clusters

# What the sources a, b, c and so on say, and what wins.
VOTES = {
    "majority": (["Rome", "Oslo", "Oslo"], "Oslo"),
    "case and spacing": (["Rome", "Rome", "NEW YORK", "new  york", "New York"], "New York"),
    "numbers": (["7", "7", "1,200.5", "1200.50", "1200.50"], "1200.50"),
    "numbers outvote": (["7", "7", "1 200", "1200.0", "1200"], "1200.0"),
    "dates": (["1999-01-01", "1999-01-01", "1990-02-01", "1 Feb 1990", "01/02/1990"], "01/02/1990"),
    "signs": (["A+", "A-", "A", "B", "B"], "B"),
    "placeholders": (["n/a", "N/A", "n/a", " - ", "Oslo"], "Oslo"),
    "only placeholders": (["null", "?", "Unknown"], None),
    "a doubtful placeholder": (["9999", "9999", "1984"], "1984"),
    "Namibia": (["NA", "NA"], "NA"),
    "initials": (["J.", "Jo"], "Jo"),
    "the longer": (["12 Main", "12  main street"], "12  main street"),
    "the commoner": (["Smiith", "Smith"], "Smith"),
    "common elsewhere": (["smith"], "smith"),
    "a full tie": (["Zed", "Abe"], "Abe"),
}


def merged(folder, sources, clusters, prefer=(), **options):
    return merge_clusters(as_resolved(write_clusters(folder, sources, clusters, **options)), prefer)


def voted(folder, votes, names="abcde", prefer=()):
    sources, clusters = {name: {} for name in names}, []
    for case, values in votes.items():
        for name, value in zip(names, values, strict=False):
            sources[name][case] = {"x": value}
        clusters.append([f"{name}:{case}" for name in names[: len(values)]])
    return merged(folder, sources, clusters, prefer)


@pytest.mark.parametrize("names", ["abcde", "ecdab"])
def test_the_vote_is_the_same_whichever_source_says_what(tmp_path, names):
    records = voted(tmp_path, {case: said for case, (said, _) in VOTES.items()}, names).records
    assert dict(zip(VOTES, records["x"], strict=True)) == {c: won for c, (_, won) in VOTES.items()}
    for case, value, source, id_ in zip(
        VOTES, *records["x", "x_source", "x_source_id"], strict=True
    ):
        assert (VOTES[case][0][names.index(source)], id_) == (value, case) if value else not source


def test_a_preferred_source_wins_where_it_has_a_value(tmp_path):
    votes = {
        "1": ["Oslo", "Oslo", "Rome", "Bern"],
        "2": ["Oslo", "Oslo", "Rome", "n/a"],
        "3": ["Oslo", "Riga", "-", "?", "Riga"],
        "4": ["Oslo", "Oslo", "Oslo", "OSLO"],
    }
    records = voted(tmp_path, votes, prefer=" D, c").records
    expected = [("Bern", "d"), ("Rome", "c"), ("Riga", "b"), ("OSLO", "d")]
    assert records["x", "x_source"].rows() == expected
    with pytest.raises(InputError, match="Did you mean 'crm'"):
        merged(tmp_path / "typo", {"crm": {"1": {"x": "y"}}}, [], ["crn"])


def test_every_value_is_in_a_record_or_among_the_others_and_the_most_votes_win(tmp_path):
    draw, words = random.Random(0), ["ab", "cd", "ef", "n/a"]
    sources = {
        source: {
            str(id_): {name: draw.sample(words, draw.randrange(3)) for name in "xy"}
            for id_ in range(40)
        }
        for source in "abc"
    }
    groups = {(s, id_): draw.randrange(30) for s in sources for id_ in sources[s]}
    clusters = [[":".join(e) for e in groups if groups[e] == at] for at in set(groups.values())]
    result = merged(tmp_path, sources, clusters)
    others = result.other_values["cluster", "column", "value", "source", "id"].rows()
    expected = []
    for members, record in zip(clusters, result.records.to_dicts(), strict=True):
        assert record["size"] == len(members)
        for name in "xy":
            said = [(v, m[0], m[2:]) for m in members for v in sources[m[0]][m[2:]][name]]
            votes = Counter(value for value, *_ in said if value != "n/a")
            assert votes[record[name]] == max(votes.values(), default=0)
            expected += [(record["cluster"], name, *it) for it in said if it[0] != record[name]]
    assert sorted(others) == sorted(expected)


def test_a_graph_gets_columns_for_neighbours_and_its_usual_language(tmp_path):
    sources = {
        "a": {
            "ann": {"urn:x/label": [("Anne", "fr"), ("Ann", "en")], "boss": ">bob"},
            "bob": {"urn:x/label": ("Bob", "en"), "kind": ">Class"},
            "Class": {"note": "about no cluster"},
        },
        "b": {"1": {"title": ("Anne", "fr")}, "2": {"leads": ">1"}, "3": {"title": ("Cy", "en")}},
    }
    shared = {"title": "urn:x/label", "leads": "boss"}
    clusters = [["a:ann", "b:1"], ["a:bob", "b:2"]]
    result = merged(tmp_path, sources, clusters, shared=shared, inverse=["leads"])
    expected = [("Ann", "2", None), ("Bob", None, "Class"), ("Cy", None, None)]
    assert result.records["label", "boss", "kind"].rows() == expected
    assert result.other_values["value", "language"].rows() == [("Anne", "fr")] * 2
    assert "leave out 1 statement" in result.notices[0]


def test_thousands_of_rare_attributes_do_not_widen_the_table(tmp_path):
    entities = {str(n): {f"rare{n}.{k}": "v" for k in range(10)} for n in range(300)}
    for own in entities.values():
        own |= {f"full{k}": "v" for k in range(60)}
    result = merged(tmp_path, {"a": entities}, [])
    assert result.records.width == 2 + 3 * 60
    assert result.other_values["reason"].to_list() == ["no column"] * 3000
    assert "3,000 values" in result.notices[0]


def test_users_text_stays_text_and_takes_no_column_of_ours(tmp_path):
    own = {"=cmd()": "@SUM(A1)", "Cluster": "+1 555", "x": "-73.5", "x_source": "-1+1", "^.*$": "y"}
    result = merged(tmp_path, {"=a": {"1": own}}, [])
    result.write(tmp_path / "out")
    with (tmp_path / "out" / "records.csv").open() as file:
        (row,) = csv.DictReader(file)
    expected = {"'=cmd()": "'@SUM(A1)", "Cluster_2": "'+1 555", "x": "-73.5", "x_source_2": "'-1+1"}
    assert row.items() >= (expected | {"cluster": "1", "x_source": "'=a", "^.*$": "y"}).items()
    assert RecordTables.read(tmp_path / "out").wide.equals(result.records)
    assert result.records["=cmd()"].item() == "@SUM(A1)"


def test_any_number_of_graphs_fuse_under_the_cluster_ids(tmp_path):
    kind = {"urn:x:Class": {}}
    sources = {
        "a": {"urn:x:ann": {"urn:x:is": ">urn:x:Class"}, "urn:x:same": {"n": "1"}} | kind,
        "b b": {"7": {"urn:x:is": ">urn:x:Class", "knows": ">_:z"}, "_:z": {}} | kind,
        "c": {"urn:x:ann": {"urn:x:is": ">urn:x:Class"}, "urn:x:same": {"n": "2"}} | kind,
    }
    result = merged(tmp_path, sources, [["a:urn:x:ann", "b b:7", "c:urn:x:ann"]])
    result.write(tmp_path / "tables")
    one, two, three, four = (f"urn:ea-dgl:cluster-{number}" for number in (1, 2, 3, 4))
    assert ResolvedTriples.read(tmp_path / "tables").rows() == [
        (one, "knows", three, ["b b"]),
        (one, "urn:x:is", "urn:x:Class", ["a", "b b", "c"]),
    ]
    assert result.entities.filter(pl.col("cluster").is_null())["id"].to_list() == [*kind] * 3
    result.write(tmp_path / "rdf", as_rdf=True)
    quads = list(pyoxigraph.parse(path=tmp_path / "rdf" / "graph.nt"))
    assert {(q.subject.value, q.object.value) for q in quads if "sameAs" in q.predicate.value} == {
        (one, "urn:x:ann"),
        (one, "urn:ea-dgl:b%20b:7"),
        (two, "urn:x:same"),
        (three, "urn:ea-dgl:b%20b:_%3Az"),
        (four, "urn:ea-dgl:c:urn%3Ax%3Asame"),
    }
