"""Vectors from the spelling of names, in any script and with nothing to download.

Each character n-gram is hashed to a vector of signs. A name is the sum of its n-grams' vectors,
the rare ones weighted up, so cosines come close to those of TF-IDF.
"""

import hashlib
import unicodedata
from collections import defaultdict
from itertools import count

import numpy as np
from scipy import sparse

from ea_dgl.common.arrays import Floats
from ea_dgl.features.ngrams import ngrams_of

_LENGTHS = (2, 3)
_NGRAMS_AT_ONCE = 2**16


def words_of(name: str) -> list[str]:
    """In lower case, split at everything but letters, their marks and digits."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded).split()


def ngram_vectors(names: list[str], dimensions: int) -> Floats:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    rows = [[numbers[ngram] for ngram in _name_ngrams(name)] for name in names]
    columns = np.fromiter((number for row in rows for number in row), dtype=np.int64)
    rarity = np.log1p(len(names) / np.bincount(columns)).astype(np.float32)
    starts = np.cumsum([0, *map(len, rows)])
    weights = sparse.csr_array((rarity[columns], columns, starts), (len(names), len(numbers)))
    vectors = np.zeros((len(names), dimensions), dtype=np.float32)
    ngrams = list(numbers)
    for start in range(0, len(ngrams), _NGRAMS_AT_ONCE):
        part = slice(start, start + _NGRAMS_AT_ONCE)
        vectors += weights[:, part] @ _signs(ngrams[part], dimensions)
    return vectors


def _name_ngrams(name: str) -> list[str]:
    spelt = unicodedata.normalize("NFKD", " ".join(words_of(name)))
    words = "".join(c for c in spelt if not unicodedata.combining(c)).split() or name.split()
    return sorted({ngram for word in words for n in _LENGTHS for ngram in ngrams_of(word, n)})


def _signs(ngrams: list[str], dimensions: int) -> Floats:
    size = -(-dimensions // 8)
    digests = b"".join(hashlib.shake_128(ngram.encode()).digest(size) for ngram in ngrams)
    bits = np.unpackbits(np.frombuffer(digests, np.uint8).reshape(-1, size), axis=1)
    return bits[:, :dimensions].astype(np.float32) * 2 - 1
