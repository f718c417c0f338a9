"""Seeds, answers and gold, as users write them."""

import pytest

from ea_dgl import InputError
from ea_dgl.data_contracts.clusters import GoldClusters
from ea_dgl.data_contracts.linkage import KnownPairs
from ea_dgl.formats.input_files import InputFile, ReadOptions
from ea_dgl.stages.split.clusters import gold_clusters, known_pairs

PAIRS = "left_source,left,right_source,right"
SEEDS = [("a", "a1", "b", "b1", "seed"), ("a", "a2", "b", "b2", "seed")]


@pytest.fixture
def sources(source):
    return {name: source({f"{name}{n}": [] for n in range(1, 5)} | {"class": []}) for name in "abc"}


@pytest.fixture
def numbered(source):
    return {name: source({str(n): [] for n in range(1, 6)}) for name in ("crm", "shop")}


@pytest.fixture
def files(tmp_path):
    def write(role, text, **options):
        if text is None:
            return ()
        path = tmp_path / f"{role}.{'nt' if text.startswith('<') else 'csv'}"
        path.write_text(text)
        return (InputFile(path=path, role=role, options=ReadOptions(**options)),)

    return write


@pytest.fixture
def known(stage, files):
    def read(sources, seeds=None, answers=None, **options):
        given = {"seeds": files("seeds", seeds, **options), "answers": files("answers", answers)}
        made = stage(known_pairs, sources=sources, **given)
        return KnownPairs.read(made.folder).rows(), " ".join(made.summary["notices"])

    return read


@pytest.mark.parametrize(
    "text",
    [
        "a\ta1\t0\nb\tb1\t0\nb\tb2\t1\na\ta2\t1\nc\tc1\t2\n",
        "source,id,cluster\na,a1,x\nb,b1,x\nb,b2,y\na,a2,y\n",
        "Known customers\n\nCluster ID;Record;System\n7;a1;A\n7;b1;B\n\n8;a2;a.csv\n8;b2;b.csv\n",
        "source,id,cluster,score,name\na,a1,1,0.9,Ann\nb,b1,1,0.9,Ann\na,a2,2,1,Bo\nb,b2,2,1,Bo\n",
        "id,cluster\na1,1\nb1,1\na2,2\nb2,2\n",
        "a1,1\nb1,1\na2,2\nb2,2\n",
        f"{PAIRS}\nb,b1,a,a1\na,a2,b,b2\na,a1,b,b1\n",
        "left,left_source,right,right_source\na1,a,b1,b\nb2,b,a2,a\n",
        "a,a1,b,b1\nb,b2,a,a2\n",
        "b1,a1\na2,b2\n",
        "left,right\na1,b1\nb2,a2\n",
        "a,b,c\na1,b1,\na2,b2,\n,,c1\n",
    ],
)
def test_every_layout_gives_the_same_seeds(known, sources, text):
    assert known(sources, text)[0] == SEEDS


@pytest.mark.parametrize(
    "text",
    [
        "crm,1,2\nshop,3,2\ncrm,2,1\nshop,4,1\n",
        "cluster,source,id\n2,crm,1\n2,shop,3\n1,crm,2.0\n1,shop,4\n",
        "shop,crm\n3,1\n4,2\n",
        "shop,3,crm,1\ncrm,2,shop,4\n",
    ],
)
def test_numbers_that_both_sources_use_go_to_the_right_one(known, numbered, text):
    expected = [("crm", "1", "shop", "3", "seed"), ("crm", "2", "shop", "4", "seed")]
    assert known(numbered, text)[0] == expected


def test_same_as_triples_are_pairs(known, source):
    sources = {name: source({f"http://{name}/1": []}) for name in "ab"}
    text = "<http://b/1> <http://www.w3.org/2002/07/owl#sameAs> <http://a/1> .\n"
    assert known(sources, text)[0] == [("a", "http://a/1", "b", "http://b/1", "seed")]


def test_an_option_picks_the_columns(known, sources):
    text = "system,key,old,new\na,a1,1,1\nb,b1,2,1\na,a2,2,2\nb,b2,1,2\n"
    with pytest.raises(InputError, match=r"--read seeds\.columns=SOURCE,ID,CLUSTER"):
        known(sources, text)
    assert known(sources, text, columns="system,key,new")[0] == SEEDS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,a1,1\nb,b1,1\na,a1,2\n", "line 3: 'a1' stands in the cluster '2', but also in '1' on"),
        ("source,id,cluster\nx,q1,1\ny,q2,1\n", "line 2: there is no source 'x', only 'a', 'b'"),
        ("x,a1,1\ny,b1,1\n", "line 1: there is no source 'x'"),
        ("source,id,cluster\na,1,1\nb,2,1\n", "line 2: '1' is not in the source 'a'.* like 'a1'"),
        ("source,id,cluster\na,a1,1\nb,b1,\n", "line 3: the cluster is empty"),
        (f"{PAIRS},match\na,a1,b,b1,yes\nb,b1,a,a1,no\n", "line 3: .* both yes and no.* line 2"),
        ("a1\na2\n", "expected the columns source, id, cluster"),
        ("source,id,cluster\n", "no rows"),
        ("", "empty"),
    ],
)
def test_a_fault_is_named_with_its_line(known, sources, text, message):
    with pytest.raises(InputError, match=f"seeds.csv.*{message}"):
        known(sources, text)


def test_what_is_ambiguous_is_refused(known, numbered):
    with pytest.raises(InputError, match=r"line 2: the id '1' stands in several sources \(crm, sh"):
        known(numbered, "left,right\n1,2\n")
    with pytest.raises(InputError, match="Add a header: left,right or id,cluster"):
        known({"crm": numbered["crm"]}, "1,1\n2,1\n3,2\n4,2\n")


def test_a_cluster_survives_the_members_that_are_skipped(known, sources):
    text = "a,a0,1\na,class,1\nb,b1,1\nc,c1,1\nc,c2,1\nd,d1,1\n"
    rows, notices = known(sources, text)
    assert rows == [("b", "b1", "c", "c1", "seed"), ("b", "b1", "c", "c2", "seed")]
    for said in ("not in their source (1): a:a0", "classes to match (1): a:class", "lacks: 'd'"):
        assert said in notices


def test_a_no_holds_through_any_chain_and_answers_come_before_seeds(known, sources):
    seeds = "a,a1,1\nb,b1,1\na,a2,2\nb,b2,2\n"
    answers = f"answer,{PAIRS}\nyes,b,b1,c,c1\nNo,c,c1,a,a1\n,a,a3,b,b3\ny,a,a2,b,b2\n"
    rows, notices = known(sources, seeds, answers)
    assert rows == [
        ("a", "a1", "c", "c1", "no"),
        ("a", "a2", "b", "b2", "yes"),
        ("b", "b1", "c", "c1", "yes"),
    ]
    assert "that a no overrules (1): a:a1 = b:b1" in notices


def test_names_beside_the_ids_are_not_taken_for_them(known, source):
    sources = {"a": source({"=1": [], "Ann": [], "Bo": [], "r2": []})}
    text = f"answer,{PAIRS},left_name,right_name\nyes,a,'=1,a,r2,Ann,Bo\n"
    assert known(sources, answers=text)[0] == [("a", "=1", "a", "r2", "yes")]


def test_gold_pairs_are_closed_into_clusters(stage, files, sources):
    text = f"{PAIRS},match\na,a1,b,b1,1\nc,c1,b,b1,1\na,a2,b,b2,0\n"
    gold = GoldClusters.read(
        stage(gold_clusters, sources=sources, files=files("gold", text)).folder
    )
    clusters = gold.group_by("truth").agg("id")["id"].to_list()
    assert sorted(map(sorted, clusters)) == [["a1", "b1", "c1"], ["a2"], ["b2"]]
