import re

import pytest
from typer.testing import CliRunner

from ea_dgl.cli.app import app
from ea_dgl.common.errors import InputError
from ea_dgl.decode.registry import DECODERS
from ea_dgl.models.registry import load_model, model_names


def run(*arguments):
    output = CliRunner().invoke(app, ["models", *arguments], catch_exceptions=False).output
    return re.sub(r"\s+", " ", output)


def test_lists_every_model_and_decoder(monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")
    output = run()
    for name in model_names():
        model = load_model(name)
        assert re.search(f" {name} [a-z, ]+ {model.decoder} {re.escape(model.paper)}", output)
    assert " attre names or values " in output
    assert all(f"{name} {meaning}" in output for name, meaning in DECODERS.items())


def test_explains_one_model():
    output = run("NAMN")
    assert "needs seeds, names" in output
    assert "One of: attention, gat, convolution." in output
    assert "validation_share=0.1 Share" in output


def test_lists_each_setting_that_applies_once():
    output = run("pairgraph")
    assert output.count("many_to_one=") == output.count("word_vectors=") == 1
    assert not re.search("distance=|relation_seeds=|name_dimensions=", output)
    assert "relation_seeds=" in run("mugnn")


def test_a_mistyped_name():
    with pytest.raises(InputError, match="Did you mean 'agea'"):
        run("agae")
