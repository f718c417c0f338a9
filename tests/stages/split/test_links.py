from functools import partial

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ea_dgl.common.errors import InputError
from ea_dgl.formats.rdf_links import write_link_files
from ea_dgl.formats.spreadsheet import write_csv

SAME_AS = "<http://www.w3.org/2002/07/owl#sameAs>"


def graph(*ids):
    return "".join(f"{id_}\tnear\t{ids[0]}\n" for id_ in ids)


def pairs(*numbers):
    return {(f"urn:a{number}", f"urn:b{number}") for number in numbers}


def lines(*numbers, pattern="urn:a{0},urn:b{0}"):
    return "".join(pattern.format(number) + "\n" for number in numbers)


@pytest.fixture(scope="module")
def run(split):
    left, right = (graph(*(f"urn:{side}{number}" for number in range(10))) for side in "ab")
    return partial(split, left=left, right=right)


@pytest.mark.parametrize(
    "seeds",
    [
        lines(1, 2, 2),
        "Known links\nRight ID;Note;Left ID\n" + lines(1, 2, pattern="urn:b{0};checked;urn:a{0}"),
        lines(1, 2, pattern="<urn:a{0}>\t<urn:b{0}>"),
        "left,right,label\nurn:a1,urn:b1,1\nurn:a2,urn:b2,1\nurn:a1,urn:b3,0\n",
        "left,right,label\nurn:a1,urn:b1,Paris\nurn:a2,urn:b2,No\n",
        f"<urn:a1> {SAME_AS} <urn:b1> .\n<urn:b2> {SAME_AS} <urn:a2> .\n_:a <urn:p> <urn:b3> .",
    ],
)
def test_link_formats(run, seeds):
    assert run(seeds=seeds).training == pairs(1, 2)


def test_an_alignment_counts_only_equivalences(run):
    cell = '<Cell><entity1 r:resource="urn:a{0}"/><entity2 r:resource="urn:b{0}"/>'
    cells = [cell.format(n) + f"<relation>{sign}</relation></Cell>" for n, sign in enumerate("=>")]
    rdf = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
    assert run(gold=f'<r:RDF xmlns:r="{rdf}">{"".join(cells)}</r:RDF>').test == pairs(0)


@pytest.mark.parametrize("name", ["matches.csv", "matches.parquet", "matches.nt", "matches.rdf"])
def test_our_own_matches_are_accepted(split, tmp_path, name):
    left, right = ["http://a.org/?x=1&y=2", 'http://a.org/"100%"'], ["urn:b,1", "urn:b2"]
    matches = pl.DataFrame({"left": left, "right": right, "score": [0.9, 0.8]})
    matches = matches.with_columns(left_name=pl.lit("A; b"), right_name=None)
    write_csv(matches, tmp_path / "matches.csv")
    matches.write_parquet(tmp_path / "matches.parquet")
    write_link_files(matches, tmp_path)
    made = split(left=graph(*left), right=graph(*right), seeds=tmp_path / name)
    assert made.training == set(zip(left, right, strict=True))


def test_the_same_id_in_both_graphs_is_two_entities(split):
    made = split(left=graph("1", "2"), right=graph("1", "2"), seeds="1,2\n2,1\n")
    assert made.training == {("1", "2"), ("2", "1")}


def test_gold_leaves_out_seeds_and_marks_entities_without_a_partner(run):
    made = run(
        seeds=lines(1), gold="urn:a3\t\n\turn:b4\n\turn:b2\n" + lines(1, 2).replace(",", "\t")
    )
    assert made.test == pairs(2) | {("urn:a3", None), (None, "urn:b4")}


def test_a_few_unknown_seeds_are_counted_listed_and_skipped(run):
    made = run(seeds=lines(1, 2, 77, 3))
    assert made.training == pairs(1, 2, 3)
    assert "(1): urn:a77 = urn:b77" in made.notices[-1]
    assert made.artifacts["training"].summary["skipped"] == [["urn:a77", "urn:b77"]]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"seeds": ""}, "seeds: the file is empty"),
        ({"seeds": "left,right\n"}, "holds no links"),
        ({"seeds": "<urn:a1> <urn:p> <urn:b1> .\n"}, "holds no owl:sameAs links"),
        ({"seeds": lines(1) + "urn:a2\n"}, "seeds, line 2: expected 2 columns"),
        ({"seeds": lines(1) + "urn:a2,\n"}, "seeds, line 2: an id is empty"),
        ({"seeds": "urn:a1,urn:b1,0\n"}, "line 1: .* may say that this pair is no link"),
        ({"seeds": lines(1, 2) + "urn:a1,urn:b3\n"}, "line 3: .*contradicts.*'urn:a1'.* line 1"),
        ({"seeds": lines(1) + "urn:a2,urn:b1\n"}, "line 2: .*right entity 'urn:b1'.*many_to_one"),
        ({"seeds": lines(1, 2, pattern="urn:b{0},urn:a{0}")}, "line 1: .*look swapped"),
        ({"gold": lines(1, 88, 99)}, "line 2: 'urn:a88' is not in the left graph, and 2 of 3"),
        ({"seeds": lines(1), "gold": lines(1)}, "no link is left to test"),
        ({"answers": "left,right\n" + lines(1)}, "expected 3 columns .left, right, answer"),
        ({"answers": "urn:a1,urn:b1,x\n"}, "line 1: the answer 'x' is unclear"),
        ({"answers": "urn:a1,urn:b1,y\nurn:a1,urn:b1,n\n"}, "line 2: .*both yes and no"),
        ({"answers": "urn:a1,urn:b1,y\nurn:a1,urn:b2,y\n"}, "line 2: this answer contradicts"),
        ({"types": ["City"]}, "Unknown class 'City'"),
        ({"settings": {"name_attribute": "nom"}}, "neither graph has the attribute 'nom'"),
        ({"settings": {"train_share": 0.5}}, "splits a benchmark folder"),
    ],
)
def test_bad_links(run, files, message):
    with pytest.raises(InputError, match=message):
        run(**files)


def test_many_to_one_allows_seeds_that_share_an_end(run):
    assert len(run({"many_to_one": True}, seeds=lines(1) + "urn:a2,urn:b1\n").training) == 2


def test_each_graph_may_name_a_class_its_own_way(split):
    files = {"left": "a1,type,Person\na2,type,City\n", "right": "b1,type,Human\nb2,type,City\n"}
    made = split(**files, gold="a1,b1\na2,b2\n", types=["Person", "Human"])
    assert made.test == {("a1", "b1")}
    with pytest.raises(InputError, match=r"Unknown class 'Citty'\. Did you mean 'City'"):
        split(**files, types=["Person", "Human", "Citty"])


def test_answers_outrank_seeds(run):
    answers = (
        "answer;left;right;left_name;right_name;score\r\n"
        " Yes;urn:a1;urn:b2;;;0,5\r\nNO;urn:a3;urn:b3;;;0,5\r\nTRUE;urn:a4;urn:b4;;;1\r\n"
        ";urn:a6;urn:b6;;;0,5\r\n?;urn:a7;urn:b7;;;0,5\r\ny;urn:a8;urn:b8;;;0,5\r\n"
    )
    made = run(seeds=lines(1, 2, 3, 4, 5), gold=lines(3, 6, 7, 8), answers=answers)
    assert made.answered == {("urn:a1", "urn:b2")} | pairs(4, 8)
    assert made.training == made.answered | pairs(5)
    assert made.rejected == pairs(3)
    assert made.test == pairs(3, 6, 7)
    assert "seeds that answers overrule (3)" in made.notices[-1]


def test_answers_after_a_spreadsheet(split, tmp_path):
    ids = ["=1+1", "'=1+1", "-5", "007"]
    review = pl.DataFrame({"answer": "yes", "left": ids, "right": ids})
    write_csv(review, tmp_path / "review.csv", for_editing=True)
    resaved = (tmp_path / "review.csv").read_bytes().replace(b"007", b"7")
    made = split(left=graph(*ids), right=graph(*ids), answers=resaved)
    assert made.answered == {(id_, id_) for id_ in ids}


some = st.lists(st.integers(0, 8), min_size=1, unique=True)


@settings(max_examples=6, deadline=None, derandomize=True)
@given(some, some, some, st.floats(0, 0.9))
def test_the_parts_never_overlap_whatever_the_order(run, seeds, gold, confirmed, share):
    made, turned = (
        run(
            {"validation_share": share},
            seeds=lines(*seeds[::step]),
            gold=lines(9, *gold[::step]),
            answers=lines(*confirmed[::step], pattern="urn:a{0},urn:b{0},yes"),
        )
        for step in (1, -1)
    )
    parts = [made.training, made.validation, made.test]
    assert sorted(pair for part in parts for pair in part) == sorted(
        pairs(9, *seeds, *gold, *confirmed)
    )
    assert made.answered == pairs(*confirmed)
    assert made.test == pairs(9, *gold) - pairs(*seeds, *confirmed)
    assert all(
        made.artifacts[name].digest == turned.artifacts[name].digest for name in made.artifacts
    )
