"""What is particular to AGEA, DCEA and NAMN."""

import numpy as np
import polars as pl
import pytest
from safetensors.numpy import load_file

import ea_dgl
from ea_dgl.datasets.synthetic.pair import generate_pair
from ea_dgl.stages.train.stored import load_history

SWITCHES = {
    "agea": ["adaptive_weights", "relation_enhancement", {"epochs": 0}, {"names_only": True}],
    "dcea": [
        "neighbour_level",
        "relation_level",
        "hybrid_fusion",
        "relation_aware",
        "neighbour_context",
    ],
    "namn": [
        {"two_hop": "convolution"},
        {"two_hop": "gat"},
        "gated",
        "learned_sampling",
        "directed",
    ],
}


@pytest.fixture(scope="module")
def pair():
    return generate_pair(120, missing_edges=0.3, seed_share=0.3)


@pytest.fixture(scope="module")
def align(pair, tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    inputs = pair.write(folder / "input") | {"cache": folder / "cache"}

    def run(model, settings=None, **options):
        settings = {"epochs": 3} | (settings or {})
        return ea_dgl.align(**inputs | options, model=model, settings=settings)

    return run


@pytest.mark.parametrize("model", SWITCHES)
def test_every_switch_changes_the_scores(align, model):
    variants = [{s: False} if isinstance(s, str) else s for s in [{}, *SWITCHES[model]]]
    totals = {align(model, variant, gold=None).candidates["score"].sum() for variant in variants}
    assert len(totals) == len(variants)


def test_agea_learns_without_seeds(align):
    result = align("agea", seeds=None)
    losses = [row["loss"] for row in load_history(result.record.artifact("model").folder)]
    assert losses[0] > losses[1] > losses[2] > 0
    assert result.metrics["test_candidates"]["hits@1"] > 0.9


def test_agea_weighs_edges_that_both_graphs_have_above_the_rest(align, pair, tmp_path):
    align("agea", out=tmp_path)
    weights = pl.read_parquet(tmp_path / "left_edge_weights.parquet")
    assert sorted(weights.drop("weight").rows()) == sorted(pair.left.drop_nulls().rows())
    partner = dict(pl.concat([pair.seeds, pair.gold]).drop_nulls().rows())
    theirs = {frozenset(ends) for ends in pair.right.select("head", "tail").rows()}
    ends = weights.select("head", "tail").rows()
    shared = pl.Series([frozenset(map(partner.get, edge)) in theirs for edge in ends])
    assert weights.filter(shared)["weight"].mean() > 2 * weights.filter(~shared)["weight"].mean()


def test_embeddings_and_weights_are_saved_under_the_users_ids(align, pair, tmp_path):
    left, right, score = align("dcea", out=tmp_path).matches.row(0)[:3]
    first, second = (
        pl.read_parquet(tmp_path / f"{side}_embeddings.parquet").filter(entity=entity)
        for side, entity in [("left", left), ("right", right)]
    )
    a, b = first["embedding"][0].to_numpy(), second["embedding"][0].to_numpy()
    assert a @ b / np.linalg.norm(a) / np.linalg.norm(b) == pytest.approx(score, abs=1e-5)
    relations = pl.read_parquet(tmp_path / "right_relation_embeddings.parquet")
    assert set(relations["relation"]) == set(pair.right["relation"])
    assert "hop_gate.weight" in load_file(tmp_path / "weights.safetensors")


@pytest.mark.parametrize("model", ["agea", "namn"])
def test_another_distance_or_decoder_never_retrains(align, model):
    own = align(model)
    other = align(model, {"distance": "euclidean"}, decoder="assignment")
    assert other.record.stages["train"].cached
    assert other.matches["score"].max() <= 0
    assert not other.candidates.equals(own.candidates)


def test_a_changed_word_vector_file_is_read_again(align, pair, tmp_path):
    word, path = pair.left_attributes["value"][0].split()[0], tmp_path / "vectors.txt"
    reused = []
    for last in (1, 1, 2):
        path.write_text(f"{word} 1 2 3 4 5 6 7 {last}\n")
        result = align("agea", {"word_vectors": path, "names_only": True}, gold=None)
        reused.append(result.record.stages["features"].cached)
    assert reused == [False, True, False]
