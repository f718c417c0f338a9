import numpy as np
import polars as pl
import pytest

from ea_dgl.features.ngrams import ngram_codes, ngrams_of


def test_a_text_is_padded_at_both_ends():
    assert ngrams_of("aba", 2) == {" a", "ab", "ba", "a "}
    assert ngrams_of("東京", 3) == {" 東京", "東京 "}
    assert ngrams_of("a", 4) == set()


@pytest.mark.parametrize("length", [2, 3, 4])
def test_codes_stand_for_the_same_ngrams(length):
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("ab 1"), size)) for size in rng.integers(0, 9, 100)]
    starts, codes = ngram_codes(pl.Series(texts), length, 256)
    for text, own in zip(texts, np.split(codes, starts[1:-1]), strict=True):
        assert {int(code).to_bytes(length).decode() for code in own} == ngrams_of(text, length)
