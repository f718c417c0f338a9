import json
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import jensenshannon
from typer.testing import CliRunner

from ea_dgl.cli.app import app
from ea_dgl.common.errors import InputError
from ea_dgl.datasets.pair import LinkedPair
from ea_dgl.datasets.sampling import LinkGraph, by_pagerank
from ea_dgl.datasets.statistics import clustering, degree_divergence
from ea_dgl.datasets.synthetic.pair import generate_pair
from ea_dgl.pipeline.job import make_job

SIZE = 500


def command(*words):
    return CliRunner().invoke(app, ["dataset", *map(str, words)], catch_exceptions=False).output


def rows(path):
    return [tuple(line.split("\t")) for line in path.read_text("utf-8").splitlines()]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    pair, folder = generate_pair(2000, triples_per_entity=3), tmp_path_factory.mktemp("source")
    links = pair.seeds.vstack(pair.gold.drop_nulls())
    for name, table in {
        "triples_1": pair.left,
        "triples_2": pair.right,
        "ent_links": links,
    }.items():
        table.write_csv(folder / name, separator="\t", include_header=False)
    return folder


def draw(source, out, *more):
    command("sample", source, "--out", out, "--size", SIZE, *more)
    return json.loads((out / "sample.json").read_text())


@pytest.fixture(scope="module")
def drawn(source, tmp_path_factory):
    out = tmp_path_factory.mktemp("drawn")
    return out, draw(source, out)


def test_ids_keeps_the_degrees_where_a_random_draw_does_not(source, drawn, tmp_path):
    others = {way: draw(source, tmp_path / way, "--method", way) for way in ("random", "pagerank")}
    for side, own in drawn[1]["sample"].items():
        assert own["degree_divergence"] < 0.05
        assert own["isolated_share"] == 0
        random, ranked = (record["sample"][side] for record in others.values())
        assert random["degree_divergence"] > 0.2
        assert random["isolated_share"] > 0.1
        assert min(ranked["mean_degree"], own["mean_degree"]) > 2 * random["mean_degree"]
    # Isolated entities are still there when the folder is read.
    read_back = json.loads(command("stats", tmp_path / "random", "--json"))
    assert read_back["left"].items() <= others["random"]["sample"]["left"].items()
    assert (read_back["left"]["entities"], read_back["notices"]) == (SIZE, [])


def test_dense_doubles_the_mean_degree_or_says_that_it_cannot(source, drawn, tmp_path):
    short = draw(source, tmp_path / "short", "--dense")
    assert "not twice" in " ".join(short["notices"])
    assert short["source"]["left"]["mean_degree"] > drawn[1]["source"]["left"]["mean_degree"]

    core = [(n, (n + step) % 600) for n in range(600) for step in range(1, 9)]
    leaves = [(n, n % 600) for n in range(600, 3000)]
    for name in ("triples_1", "triples_2"):
        (tmp_path / name).write_text("".join(f"{a}\tr\t{b}\n" for a, b in core + leaves))
    (tmp_path / "ent_links").write_text("".join(f"{n}\t{n}\n" for n in range(3000)))
    dense = draw(tmp_path, tmp_path / "dense", "--dense")
    assert dense["source"]["left"]["mean_degree"] == pytest.approx(2 * 4.8, abs=0.1)


def test_the_sample_is_the_induced_subgraph(source, drawn):
    links = rows(drawn[0] / "ent_links")
    assert len(links) == SIZE
    assert set(links) <= set(rows(source / "ent_links"))
    for number, ends in enumerate(map(set, zip(*links, strict=True)), start=1):
        inside = {t for t in rows(source / f"triples_{number}") if {t[0], t[2]} <= ends}
        assert rows(drawn[0] / f"rel_triples_{number}") == sorted(inside)


def test_five_folds_whose_training_links_are_disjoint(drawn):
    links, trained = sorted(rows(drawn[0] / "ent_links")), []
    for fold in "12345":
        folder = drawn[0] / "721_5fold" / fold
        parts = [rows(folder / f"{part}_links") for part in ("train", "valid", "test")]
        assert [len(part) for part in parts] == [100, 50, 350]
        assert sorted(link for part in parts for link in part) == links
        trained += parts[0]
    assert sorted(trained) == links


def test_only_the_seed_changes_a_sample(source, drawn, tmp_path):
    for file in source.iterdir():
        (tmp_path / file.name).write_text("\n".join(file.read_text().splitlines()[::-1]))
    assert draw(tmp_path, tmp_path / "same") == drawn[1]
    draw(source, tmp_path / "other", "--seed", 1)
    same, other = (rows(tmp_path / name / "ent_links") for name in ("same", "other"))
    assert rows(drawn[0] / "ent_links") == same != other


def test_values_and_iris_survive(tmp_path):
    values = ['"Paris"@fr', '"3"^^<http://x/int>', 'say "hi"', '""quoted""', "a\tb"]
    for side in "12":
        files = {
            "triples": [f"{n}\tnext\t{(n + 1) % 10}" for n in range(10)],
            "ent_ids": [f"{n}\thttp://{side}/{n}" for n in range(10)],
            "ent_names": ["0\tZero"],
            "attr_triples": [f"http://{side}/{n}\tsays\t{v}" for n, v in enumerate(values)],
        }
        for name, lines in files.items():
            (tmp_path / f"{name}_{side}").write_text("\n".join(lines))
    (tmp_path / "ref_ent_ids").write_text("".join(f"{n}\t{n}\n" for n in range(10)))
    command("sample", tmp_path, "--size", 10, "--out", tmp_path / "out")
    before, after = (
        LinkedPair.read(make_job({"left": folder})).graphs["left"].statements
        for folder in (tmp_path, tmp_path / "out")
    )
    expected = before.attributes.with_columns(
        entity="http://1/" + pl.col("entity"), value=pl.col("value").str.replace("\t", " ")
    )
    assert set(after.attributes.rows()) == set(expected.rows())
    assert after.listed.select("id", "name").rows() == [("http://1/0", "Zero")]


def test_refusals(source, drawn, tmp_path):
    out = ["--out", tmp_path / "out"]
    for words, message in [
        ([source, *out], "15,000 is too large"),
        ([source, *out, "--method", "best"], "Bad option method"),
        ([source, "--out", drawn[0]], "not empty"),
        ([source / "triples_1", source / "triples_2", *out], "--links"),
    ]:
        with pytest.raises(InputError, match=message):
            command("sample", *words)
    assert not list(tmp_path.iterdir())


def test_statistics_of_two_files_by_hand(tmp_path):
    left, right, links = (tmp_path / f"{name}.csv" for name in ("left", "right", "links"))
    left.write_text("a,r,b\nb,r,c\nc,s,a\nc,r,d\nc,r,d\nd,r,c\n")
    right.write_text("x,t,y\ny,t,x\n")
    links.write_text("left,right\na,x\n")
    figures = json.loads(command("stats", left, right, "--links", links, "--json"))["left"]
    assert figures == pytest.approx(
        {"entities": 4, "linked_entities": 1, "relations": 2, "triples": 5, "attributes": 0}
        | {"attribute_values": 0, "mean_degree": 2.5, "median_degree": 2, "highest_degree": 4}
        | {"isolated_share": 0, "clustering": (1 + 1 + 1 / 3) / 4}
    )


@pytest.mark.parametrize("random_seed", range(3))
def test_against_dense_formulas(random_seed):
    random, count = np.random.default_rng(random_seed), 25
    edges = random.integers(0, count - 1, (90, 2))
    dense = np.zeros((count, count))
    np.add.at(dense, tuple(edges.T), 1)
    dense += dense.T
    near = [set(np.flatnonzero(row)) - {at} for at, row in enumerate(dense)]
    closed = [np.mean([b in near[a] for a, b in combinations(own, 2)] or [0]) for own in near]
    assert clustering(edges, count) == pytest.approx(np.mean(closed))

    walk = dense / dense.sum(axis=0).clip(1)
    exact = np.linalg.solve(np.eye(count) - 0.85 * walk, np.full(count, 0.15))
    graph = LinkGraph.of(edges, count, np.arange(count))
    np.testing.assert_allclose(graph.pagerank(np.ones(count, bool)), exact, rtol=1e-3)
    kept = by_pagerank([graph], np.ones(count, bool), 5, random)
    assert set(np.flatnonzero(kept)) == set(np.argsort(exact)[-5:])

    first, second = edges[:, 0], edges[:30, 1]
    shares = (np.bincount(degree, minlength=count) for degree in (first, second))
    assert degree_divergence(first, second) == pytest.approx(jensenshannon(*shares, base=2) ** 2)
