import random
from itertools import count
from types import SimpleNamespace

import polars as pl
import pyoxigraph
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import ea_dgl
from ea_dgl.cache.artifact import Workspace
from ea_dgl.cli.app import app
from ea_dgl.common.ids import with_indexes
from ea_dgl.data_contracts import Entities, Matches, Ranking
from ea_dgl.data_contracts.merged import MergedEntities, MergedLinks, MergedTriples, Records
from ea_dgl.formats.graph_files import GraphFiles
from ea_dgl.formats.link_files import LinkFiles
from ea_dgl.formats.settings import IngestSettings
from ea_dgl.results.merge.merged import merge_pair
from ea_dgl.stages.ingest.stage import ingest
from ea_dgl.stages.split.settings import SplitSettings
from ea_dgl.stages.split.stage import training_links, validation_links

PREFIX = "@prefix : <urn:x:> .\n"


@pytest.fixture(scope="module")
def fused(tmp_path_factory):
    """Fuses two graphs, given as text, under the matches given."""
    root, numbers = tmp_path_factory.mktemp("merge"), count()

    def run(left, right, matches=(), prefer=(), **settings):
        folder, made = root / str(next(numbers)), {}

        def make(name, stage, *arguments):
            (folder / name).mkdir(parents=True)
            summary = stage(Workspace(folder / name, folder), *arguments)
            made[name] = SimpleNamespace(folder=folder / name, summary=summary)

        for side, text in [("left", left), ("right", right)]:
            (root / side).write_text(text, "utf-8")
            make(side, ingest, side, GraphFiles(triples=root / side), IngestSettings(**settings))
        for name, stage in [("training", training_links), ("validation", validation_links)]:
            make(name, stage, made["left"], made["right"], LinkFiles(), SplitSettings())
        table = pl.DataFrame(list(matches), {"left": pl.String, "right": pl.String}, orient="row")
        table = table.with_columns(score=0.9, left_name=None, right_name=None)
        make("alignment", lambda work: Matches.write(table, work.folder))
        pairs = with_indexes(table, **{s: Entities.read(folder / s) for s in ("left", "right")})
        ranking = pairs.with_columns(chosen=True, matched=True).sort("left", "right")
        Ranking.write(ranking, folder / "alignment")
        make("model", lambda work: None)
        return merge_pair(made.get, prefer)

    return run


def canonical(graph):
    return {
        (side, id_): to for side, id_, to in graph.entities.select("side", "id", "canonical").rows()
    }


def as_rdf(graph, folder):
    graph.write(folder, as_rdf=True)
    quads = pyoxigraph.parse(path=folder / "graph.nt")
    return {(quad.subject.value, quad.predicate.value, quad.object.value) for quad in quads}


def test_linked_entities_take_the_left_iri_and_share_classes(fused, tmp_path):
    left = PREFIX + ':a a :City ; :name "Köln"@de ; :note "1\\n\\"2\\"\\\\" .'
    right = PREFIX + ':b a :City ; :name "Cologne"@en .'
    graph = fused(left, right, [("urn:x:a", "urn:x:b")], names=False)
    assert graph.triples["source"].to_list() == ["both"]
    assert as_rdf(graph, tmp_path) == {
        ("urn:x:a", "http://www.w3.org/1999/02/22-rdf-syntax-ns#type", "urn:x:City"),
        ("urn:x:a", "urn:x:name", "Köln"),
        ("urn:x:a", "urn:x:name", "Cologne"),
        ("urn:x:a", "urn:x:note", '1\n"2"\\'),
        ("urn:x:a", "http://www.w3.org/2002/07/owl#sameAs", "urn:x:b"),
    }
    assert '"Köln"@de' in (tmp_path / "graph.nt").read_text("utf-8")


def test_nothing_is_fused_without_a_link(fused, tmp_path):
    text = PREFIX + ":a :p [ :q 1 ] ."
    graph = fused(text, text)
    assert graph.entities["canonical"].n_unique() == 4
    assert len(as_rdf(graph, tmp_path)) == 4


def test_table_ids_become_iris(fused, tmp_path):
    graph = fused("New York,5,<b>\n", "1,5,2\n", [("New York", "1")])
    assert as_rdf(graph, tmp_path) >= {
        ("urn:ea-dgl:left:New%20York", "urn:ea-dgl:left-relation:5", "urn:ea-dgl:left:%3Cb%3E"),
        ("urn:ea-dgl:left:New%20York", "urn:ea-dgl:right-relation:5", "urn:ea-dgl:right:2"),
    }


def test_a_second_merge_replaces_only_its_own_files(fused, tmp_path):
    graph = fused("1,r,2\n", "1,r,2\n")
    graph.write(tmp_path)
    (tmp_path / "links.csv").write_text("edited")
    graph.write(tmp_path, as_rdf=True)
    assert not (tmp_path / "triples.parquet").exists()
    assert [path.read_text() for path in tmp_path.glob("*kept*")] == ["edited"]


ids = st.sampled_from("1234")
graphs = st.sets(st.tuples(ids, st.sampled_from("pq"), ids), min_size=1, max_size=6).map(sorted)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(graphs, graphs, st.data())
def test_no_triple_is_lost_and_only_links_fuse(fused, left, right, data):
    heads = (st.sampled_from([row[0] for row in rows]) for rows in (left, right))
    links = data.draw(st.dictionaries(*heads)).items()
    graph = fused(*("\n".join(map(",".join, rows)) for rows in (left, right)), links)
    to = canonical(graph)
    assert set(graph.triples.drop("source").rows()) == {
        (to[side, head], relation, to[side, tail])
        for side, rows in [("left", left), ("right", right)]
        for head, relation, tail in rows
    }
    assert len(set(to.values())) == len(to) - len(links)
    for one, other in links:
        first = min(twin for twin, partner in links if partner == other)
        assert to["left", one] == to["right", other] == f"urn:ea-dgl:left:{first}"


def test_the_command_on_a_real_run(small_pair, tmp_path):
    answers = small_pair.gold.drop_nulls().head(2).with_columns(answer=pl.lit("yes"))
    out = tmp_path / "out"
    result = ea_dgl.align(**small_pair.tables(), answers=answers, out=out, progress=False)
    said = CliRunner().invoke(app, ["merge", str(out)], catch_exceptions=False).output
    links = MergedLinks.read(out / "merged")
    counts = {"seed": len(small_pair.seeds), "answer": 2, "match": len(result.matches)}
    assert dict(links["source"].value_counts().rows()) == counts
    assert f"{len(links)} links" in said
    entities = MergedEntities.read(out / "merged")
    assert entities["canonical"].n_unique() == len(entities) - len(links)
    sources = MergedTriples.read(out / "merged")["source"]
    assert (sources != "right").sum() == len(small_pair.left)
    assert (sources != "left").sum() == len(small_pair.right)
    records = Records.read(out / "merged")
    assert (records["size"] == 2).sum() == len(links)
    assert {"left", "right"} <= set(records["name_source"])
    assert "label" not in records.columns
    assert result.merge().records.equals(records)


def test_odd_terms_of_a_dump_are_written_as_strict_rdf(fused, tmp_path):
    left = '<urn:a#b#c> <urn:p q> "x"@zh-classical .\n<urn:d> <urn:p> "y"^^<urn:a b> .\n'
    assert as_rdf(fused(PREFIX + left, PREFIX + ":e :p :f ."), tmp_path) >= {
        ("urn:a#b%23c", "urn:p%20q", "x"),
        ("urn:d", "urn:p", "y"),
    }


def test_two_tables_give_one_record_each_under_the_left_headings(fused):
    left = "id,name,town\n1,Ann Lee,Oslo\n2,Bob Ray,Rome\n3,Cy Fox,Bern\n"
    right = "id,name,label,tel\n7,Oslo,Ann Lee,555\n8,Rome,Bob Rey,556\n9,Riga,Di Orr,557\n"
    merged = fused(left, right, [("1", "7"), ("2", "8")], prefer="Right")
    assert merged.records.select("size", "name", "town", "tel", "name_source").rows() == [
        (2, "Ann Lee", "Oslo", "555", "right"),
        (2, "Bob Rey", "Rome", "556", "right"),
        (1, "Cy Fox", "Bern", None, "left"),
        (1, "Di Orr", "Riga", "557", "right"),
    ]
    assert merged.records["cluster"][:2].to_list() == merged.links["canonical"].to_list()
    assert merged.other_values.select("value", "source", "id").rows() == [("Bob Ray", "left", "2")]


def test_columns_that_agree_only_by_chance_stay_apart(fused):
    draw = random.Random(0)
    rows = [(n, *(draw.choice(["yes", "no"]) for _ in range(3))) for n in range(200)]
    left = "id,name,member,alive\n" + "".join(f"{n},P {n}x,{a},{b}\n" for n, a, b, _ in rows)
    right = "id,title,joined,smokes\n" + "".join(f"{n},P {n}x,{a},{c}\n" for n, a, _, c in rows)
    records = fused(left, right, [(str(n), str(n)) for n in range(200)]).records
    assert records.columns[2:6] == ["alive", "member", "name", "smokes"]
    assert records.width == 2 + 3 * 4
