import sys
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import validated
from ea_dgl.features.name_vectors import name_vectors
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.pipeline.job import make_job
from ea_dgl.pipeline.run import Run

GLOVE = "new 1 0 0\nyork 0 1 0\nnew york 9 9 9\nYork 5 5 5\nparis 0 0 2\n"


def vectors_of(names, **settings):
    return name_vectors(names, FeatureSettings(**settings))


def from_file(tmp_path, content, names):
    path = tmp_path / "vectors.txt"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return vectors_of(names, word_vectors=path)


def test_ngrams_ignore_case_accents_punctuation_and_word_order():
    vectors = vectors_of(["São_Paulo", "paulo, SAO", "", "Berlin", "!!!"])
    np.testing.assert_array_equal(vectors[0], vectors[1])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), [1, 1, 0, 1, 1], rtol=1e-6)


def test_a_misspelt_name_is_nearest_to_its_original_in_any_script():
    names = ["Philadelphia", "Санкт-Петербург", "北京大学", "नई दिल्ली"]
    vectors = vectors_of([*names, "Filadelfia", "Петербург", "北京大學", "दिल्ली"])
    assert (vectors[:4] @ vectors[4:].T).argmax(axis=1).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "content",
    [GLOVE, f"5 3\n{GLOVE}".replace("\n", " \n"), f"\ufeff\n{GLOVE}".replace("\n", "\r\n")],
    ids=["glove", "fasttext", "windows"],
)
def test_word_vectors_are_averaged(tmp_path, content):
    vectors = from_file(tmp_path, content, ["New_York", "PARIS (Texas)", "Oslo", "oslo", ""])
    np.testing.assert_allclose(vectors[:2], [[0.5**0.5, 0.5**0.5, 0], [0, 0, 1]])
    # Unknown words fall back on their spelling.
    assert vectors[2] @ vectors[3] == pytest.approx(1)
    assert not vectors[4].any()


def test_word_vectors_that_cover_every_name(tmp_path):
    assert from_file(tmp_path, GLOVE, ["york"]).tolist() == [[0, 1, 0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a 1 2 3\nparis 1 2\n", "line 2: expected a word and 3 numbers"),
        ("paris 1 nan 3\n", "line 1"),
        ("london 1 2 3\n", "no word of any"),
        ("", "no word of any"),
        (b"\x1f\x8b\x08\xff\xfe", "unpacked"),
    ],
)
def test_a_bad_word_vector_file(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        from_file(tmp_path, content, ["Paris"])


def test_a_sentence_model(monkeypatch):
    def load(name, device):
        if name != "lengths":
            raise OSError("no such model\nand more")
        return SimpleNamespace(encode=lambda texts, **_: np.array([[len(t), 4] for t in texts]))

    library = SimpleNamespace(SentenceTransformer=load)
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    vectors = vectors_of(["abc", "", "abc"], sentence_model="lengths")
    np.testing.assert_allclose(vectors, [[0.6, 0.8], [0, 0], [0.6, 0.8]])
    with pytest.raises(InputError, match=r"'other': no such model$"):
        vectors_of(["abc"], sentence_model="other")


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(InputError, match=r"\.\[sentences\]"):
        vectors_of(["abc"], sentence_model="any")


def test_two_sources_are_refused():
    with pytest.raises(InputError, match="not both"):
        validated(FeatureSettings, {"word_vectors": "a.txt", "sentence_model": "b"})


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_sentence_model_runs_on_the_jobs_device(small_files, monkeypatch, device):
    encoder = SimpleNamespace(encode=lambda texts, **_: np.ones((len(texts), 2)))
    library = SimpleNamespace(SentenceTransformer=Mock(return_value=encoder))
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    monkeypatch.setattr("ea_dgl.train.device._gpu_fault", lambda: None)
    options = {"model": "agea", "device": device, "settings": {"sentence_model": "any"}}
    with Run(make_job(small_files | options)) as run:
        for stage in ("ingest", "features"):
            run.perform(stage)
    library.SentenceTransformer.assert_called_once_with("any", device=device)
