"""The parts together."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import ea_dgl
from ea_dgl.common.settings import validated
from ea_dgl.datasets.synthetic.pair import generate_pair
from ea_dgl.models.openea.parts.correlation import attribute_vectors
from ea_dgl.models.openea.parts.embeddings import EMBEDDINGS
from ea_dgl.models.openea.parts.model import ComposedModel
from ea_dgl.models.openea.parts.settings import Composition
from ea_dgl.train.graphs import GraphPair

JOINS = ["transformation", "calibration", "sharing", "swapping"]
LOSSES = ["margin", "logistic", "limit"]


def hits(task, **settings):
    settings = {"epochs": 40, "dimensions": 32, "negatives": 4, "weight_rate": 0.01} | settings
    rest = np.arange(20, 40)
    task = replace(task, seeds=np.stack([rest, rest], axis=1) - 20)
    scorer = ComposedModel(Composition(**settings)).fit(task).scorer
    return (scorer.places(rest, rest, rest)[1] == 1).mean()


@pytest.mark.parametrize("embedding", EMBEDDINGS)
def test_every_embedding_aligns(twins, embedding):
    # Chance is 0.05.
    assert hits(twins, embedding=embedding, join="swapping") > 0.3


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("join", JOINS)
def test_every_join_aligns_under_every_loss(twins, join, loss):
    assert hits(twins, join=join, loss=loss) > 0.3


def test_attributes_that_occur_together_get_like_vectors():
    owners = np.arange(100).repeat(2)
    vectors = attribute_vectors(owners, np.tile([0, 1, 2, 3], 50), owners < 50)
    assert vectors[0] @ vectors[1] > 0.8
    assert vectors[0] @ vectors[2] < 0.3


def test_attribute_correlation_draws_like_entities_together(twins):
    entities = np.arange(40)
    side = replace(
        twins.graphs.left, attributes=np.stack([entities, entities % 5, 0 * entities], 1)
    )
    task = replace(twins, graphs=GraphPair(side, side, 1))

    def likeness(**settings):
        scorer = ComposedModel(Composition(epochs=20, **settings)).fit(task).scorer
        left, right = entities[10:-6], entities[15:-1]
        return scorer.score(left, right).mean() - scorer.score(left, right + 1).mean()

    assert likeness(attribute_correlation=True, correlation_weight=1) > likeness() + 0.15


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compositions")
    pair = generate_pair(120, triples_per_entity=2, missing_edges=0.3, seed_share=0.15)
    return pair.write(folder / "input") | {"cache": folder / "cache", "device": "cpu"}


@pytest.mark.parametrize("model", ["attre", "imuse", "kdcoe", "multike"])
def test_literals_help(options, model):
    with_them, without = (
        ea_dgl.align(**options, model=model, settings={"literals": literals, "epochs": 15}).metrics[
            "test_candidates"
        ]["hits@1"]
        for literals in (True, False)
    )
    assert with_them > without + 0.2


def test_all_parts_combine_from_a_settings_file(options, tmp_path):
    config = tmp_path / "run.yaml"
    config.write_text(
        "model: sea\nsettings:\n  {embedding: RotatE, loss: limit, sampling: truncated,"
        " paths: composed, attribute_correlation: true, character_literals: true,"
        " literal_views: true, value_matching: true, predicate_alignment: soft,"
        " training: co-training, propose_every: 2, refresh_every: 2, epochs: 6}"
    )
    result = ea_dgl.align(**options, config=config, out=tmp_path / "out")
    assert result.metrics["test_candidates"]["hits@1"] > 0.5
    added = pl.read_parquet(next((tmp_path / "out").rglob("added_links.parquet")))
    assert added["step"].unique().sort().to_list() == [1, 3, 5]
    last = added.filter(step=5)
    gold = pl.read_csv(options["gold"], separator="\t", has_header=False)
    assert len(set(last.select("left", "right").rows()) & set(gold.rows())) > 0.7 * len(last)


def test_names_what_a_model_on_literals_lacks(options):
    bare = options | {"left_attributes": None, "gold": None}
    with pytest.raises(ea_dgl.InputError, match="names or attribute values in both graphs"):
        ea_dgl.align(**bare, model="attre")
    with pytest.raises(ea_dgl.InputError, match="needs seeds"):
        ea_dgl.align(**bare | {"seeds": None}, model="attre", settings={"literals": False})


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"embedding": None}, "needs paths=recurrent"),
        ({"embedding": "transx"}, "'transe', 'transh'"),
        ({"dimensions": 7}, "multiple of 2"),
    ],
)
def test_refuses_parts_that_do_not_fit(settings, cause):
    with pytest.raises(ea_dgl.InputError, match=cause):
        validated(Composition, settings)
