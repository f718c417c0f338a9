from functools import partial
from random import Random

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
        "idAbt,idBuy\n" + lines(1, 2),
        lines(1, 2, pattern="<urn:a{0}>\t<urn:b{0}>\t0.93") + "<urn:a3>\t<urn:b3>\t0.0\n",
        "n,shop,catalogue,note\n" + lines(1, 2, pattern="7{0},urn:a{0},urn:b{0},seen {0}"),
        "left,right,type,match_method\n" + lines(1, 2, pattern="urn:a{0},urn:b{0},City,exact"),
        '[{"left": "urn:a1", "right": "urn:b1"}, {"left": "urn:a2", "right": "urn:b2"}]',
        "#curie_map:\n#  A: urn:a\n#  B: urn:b\nsubject_id\tpredicate_id\tobject_id\n"
        + lines(1, 2, pattern="A:{0}\tskos:exactMatch\tB:{0}")
        + "A:3\tskos:broadMatch\tB:3\n",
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


def test_gold_may_mostly_name_entities_without_a_partner(run):
    alone = {(f"urn:a{number}", None) for number in range(8)}
    text = lines(*range(8), pattern="urn:a{0}\t") + "urn:a9\turn:b9\n"
    assert run(gold=text).test == alone | pairs(9)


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


@pytest.mark.parametrize(
    ("heading", "yes", "no"),
    [
        ("label", "match", "non-match"),
        ("label", "1", "-1"),
        ("is_duplicate", "1.0", "0.0"),
        ("Gleich?", "Same", "Different"),
        ("is_different", "no", "yes"),
        ("predicate", "owl:sameAs", "http://www.w3.org/2002/07/owl#differentFrom"),
        ("predicate_modifier", "", "Not"),
        (None, "TRUE", "FALSE"),
    ],
)
def test_non_matches_are_rejected_as_seeds_and_no_gold(run, heading, yes, no):
    header = f"left,right,{heading}\n" if heading else ""
    text = header + lines(1, 2, pattern=f"urn:a{{0}},urn:b{{0}},{yes}") + f"urn:a1,urn:b3,{no}\n"
    made = run(seeds=text)
    assert (made.training, made.rejected) == (pairs(1, 2), {("urn:a1", "urn:b3")})
    assert run(gold=text).test == pairs(1, 2)


def test_an_answer_outranks_a_non_match(run):
    made = run(seeds="left,right,match\nurn:a1,urn:b1,no\n", answers="urn:a1,urn:b1,yes\n")
    assert (made.training, made.rejected) == (pairs(1), set())


def test_a_column_that_may_be_a_verdict_is_refused_until_an_option_settles_it(run):
    text = "left,right,fold\nurn:a1,urn:b1,1\nurn:a2,urn:b2,0\n"
    with pytest.raises(InputError, match=r"line 3: 'fold' may say.*seeds.ignore=fold"):
        run(seeds=text)
    assert run(seeds=text, read={"seeds": {"ignore": "fold"}}).training == pairs(1, 2)
    assert run(seeds=text, read={"seeds": {"columns": "left,right,fold"}}).training == pairs(1)
    with pytest.raises(InputError, match="line 3: 'class' may say"):
        run(seeds="left,right,class\nurn:a1,urn:b1,M\nurn:a2,urn:b2,U\n")
    with pytest.raises(InputError, match="line 2: the answer 'alike' is unclear"):
        run(seeds="left,right,decision\nurn:a1,urn:b1,alike\nurn:a2,urn:b2,apart\n")


def test_an_alignments_relations_and_measures(run):
    cell = (
        '<Cell><entity1 resource="urn:a{0}"/><entity2 resource="urn:b{0}"/>'
        "<relation>{1}</relation><measure>{2}</measure></Cell>"
    )
    java = "fr.inrialpes.exmo.align.impl.rel.EquivRelation"
    said = [(1, "EquivRelation", 1), (2, java, 0.4), (3, "=", 0.0), (4, "%", 1)]
    made = run(seeds=f"<Alignment>{''.join(cell.format(*own) for own in said)}</Alignment>")
    assert (made.training, made.rejected) == (pairs(1, 2), pairs(4))


def test_an_option_given_twice_reads_both_files(run, tmp_path):
    files = [tmp_path / "one.csv", tmp_path / "two.csv"]
    files[0].write_text(lines(1))
    files[1].write_text("right,left\nurn:b2,urn:a2\n")
    assert run(seeds=files).training == pairs(1, 2)
    files[1].write_text("urn:a1,urn:b2\n")
    with pytest.raises(InputError, match=r"line 1 of two\.csv: .* on line 1 of one\.csv"):
        run(seeds=files)


@pytest.mark.parametrize("evidence", ["values", "edges"])
def test_seeds_that_the_data_supports_only_when_swapped_are_refused(split, evidence):
    random = Random(0)
    partners = random.sample(range(60), 60)
    edges = [random.sample(range(60), 2) for _ in range(200)]

    def side(ids):
        if evidence == "edges":
            return "".join(f"{ids[head]},near,{ids[tail]}\n" for head, tail in edges)
        return "id,name\n" + "".join(f"{id_},Mr Name{at}\n" for at, id_ in enumerate(ids))

    graphs = {"left": side(range(60)), "right": side(partners)}
    swapped = "".join(f"{partners[at]},{at}\n" for at in range(40))
    with pytest.raises(InputError, match=r"contradicts these seeds.*look swapped"):
        split(**graphs, seeds=swapped)
    made = split(**graphs, seeds=swapped, read={"seeds": {"columns": "2,1"}})
    assert made.training == {(str(at), str(partners[at])) for at in range(40)}
