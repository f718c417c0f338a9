"""Names as the mean of their words' vectors, from a GloVe or fastText text file."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ea_dgl.common.arrays import Floats
from ea_dgl.common.errors import InputError
from ea_dgl.features.ngram_vectors import words_of

_EXPECTED = "expected a text file with a word and its numbers on each line (GloVe, fastText .vec)"


def mean_word_vectors(names: list[str], path: Path) -> Floats:
    """Zeros for a name of which the file has no word."""
    words = [words_of(name) for name in names]
    try:
        with path.open(encoding="utf-8-sig") as lines:
            known = _read(lines, {word for name in words for word in name}, path)
    except UnicodeDecodeError:
        raise InputError(f"{_EXPECTED}, unpacked and in UTF-8.", path) from None
    if not known:
        raise InputError(f"has no word of any entity's name; {_EXPECTED}.", path)
    vectors = np.zeros((len(names), len(next(iter(known.values())))), dtype=np.float32)
    for vector, name in zip(vectors, words, strict=True):
        if found := [known[word] for word in name if word in known]:
            vector[:] = np.mean(found, axis=0)
    return vectors


def _read(lines: Iterable[str], wanted: set[str], path: Path) -> dict[str, Floats]:
    """Letter case is ignored. The files list commoner words first, so the first spelling stays."""
    known: dict[str, Floats] = {}
    dimensions = 0
    for number, line in enumerate(lines, start=1):
        word, *rest = line.split(maxsplit=1) or [""]
        # The first line of numbers gives their count. fastText's header has only one.
        if not dimensions and len(line.split()) > 2:
            dimensions = len(line.split()) - 1
        if not dimensions or (word := word.casefold()) not in wanted or word in known:
            continue
        values = "".join(rest).split()
        if len(values) > dimensions and not _is_number(values[0]):
            continue  # A phrase that starts with the word.
        if len(values) != dimensions or not all(map(_is_number, values)):
            raise InputError(f"expected a word and {dimensions} numbers.", path, number)
        known[word] = np.array(values, dtype=np.float32)
    return known


def _is_number(text: str) -> bool:
    try:
        return abs(float(text)) < 1e18
    except ValueError:
        return False
