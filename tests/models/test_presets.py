"""`preset=paper`."""

import pytest

import ea_dgl
from ea_dgl.datasets.synthetic.pair import generate_pair
from ea_dgl.models.registry import load_model, model_names
from ea_dgl.pipeline.plan import resolve
from ea_dgl.stages.train.stored import load_history

PUBLISHED = [name for name in model_names() if name != "pairgraph"]


def planned(model, **given):
    plan = resolve(None, model, given)
    return plan["model_settings"] | plan["stage_settings"]


@pytest.mark.parametrize("name", PUBLISHED)
def test_every_value_of_a_preset_reaches_its_setting(name):
    preset = load_model(name).settings_type.paper_preset
    fast, paper = planned(name), planned(name, preset="Paper")
    assert paper == fast | dict(preset) | {"preset": "paper"}
    assert any(fast[key] != value for key, value in preset.items())


def test_a_given_setting_wins_over_the_preset():
    settings = planned("agea", preset="paper", epochs=3, name_dimensions=16)
    assert (settings["epochs"], settings["name_dimensions"]) == (3, 16)
    assert (settings["temperature"], settings["sinkhorn_rounds"]) == (1, 10)


def test_an_unknown_preset_is_refused():
    with pytest.raises(ea_dgl.InputError, match=r"preset='slow'.*'fast' or 'paper'"):
        planned("namn", preset="slow")


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    folder = tmp_path_factory.mktemp("presets")
    pair = generate_pair(40, seed_share=0.5)
    return pair.write(folder / "input") | {"cache": folder / "cache", "gold": None}


# The presets of the others set nothing that one of these does not.
@pytest.mark.parametrize(
    "name", ["agea", "alinet", "dcea", "gcn-align", "hgcn", "mtranse", "mugnn", "namn", "sea"]
)
def test_a_preset_learns(name, options):
    # GCN-Align's rate is meant for thousands of entities, and MuGNN's steps are tiny.
    own = {"gcn-align": {"learning_rate": 0.002}, "mugnn": {"epochs": 30}}
    settings = {"preset": "paper", "epochs": 5} | own.get(name, {})
    result = ea_dgl.align(**options, model=name, settings=settings, device="cpu")
    losses = [row["loss"] for row in load_history(result.record.artifact("model").folder)]
    assert losses[-1] < losses[0]
    assert result.candidates["score"].is_finite().all()
