"""One vector of unit length per entity, from its name. An entity without a name gets zeros."""

from importlib import import_module
from pathlib import Path

import numpy as np

from ea_dgl.common.arrays import Arrays, Floats
from ea_dgl.common.errors import InputError
from ea_dgl.data_contracts import Entities
from ea_dgl.features.ngram_vectors import ngram_vectors
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.features.word_vectors import mean_word_vectors


def build(left: Path, right: Path, settings: FeatureSettings, device: str = "cpu") -> Arrays:
    sides = [Entities.read(folder)["name"].fill_null("").to_list() for folder in (left, right)]
    vectors = name_vectors(sides[0] + sides[1], settings, device)
    return {"left": vectors[: len(sides[0])], "right": vectors[len(sides[0]) :]}


def name_vectors(names: list[str], settings: FeatureSettings, device: str = "cpu") -> Floats:
    if settings.sentence_model:
        vectors = _sentence_vectors(names, settings.sentence_model, device)
    elif settings.word_vectors:
        vectors = mean_word_vectors(names, settings.word_vectors)
        unknown = np.flatnonzero(~vectors.any(axis=1))
        vectors[unknown] = ngram_vectors([names[at] for at in unknown], vectors.shape[1])
    else:
        vectors = ngram_vectors(names, settings.name_dimensions)
        # What all names share, the commonest n-grams, would swamp a mean over neighbours.
        named = _unit(vectors).any(axis=1)
        vectors[named] -= vectors.sum(axis=0) / (named.sum() + 1)
    return _unit(vectors)


def _unit(vectors: Floats) -> Floats:
    """In place."""
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)
    return vectors


def _sentence_vectors(names: list[str], model: str, device: str) -> Floats:
    try:
        library = import_module("sentence_transformers")
    except ImportError:
        raise InputError(
            "sentence_model needs an extra. In the clone: pip install '.[sentences]'"
        ) from None
    try:
        encoder = library.SentenceTransformer(model, device=device)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"Cannot load the sentence_model '{model}': {cause}") from None
    # Each distinct name once, so that equal names get equal vectors whatever their batch.
    rows = {name: row for row, name in enumerate(dict.fromkeys(["", *names]))}
    vectors: Floats = encoder.encode(list(rows), show_progress_bar=False).astype(np.float32)
    vectors[0] = 0
    return vectors[[rows[name] for name in names]]
