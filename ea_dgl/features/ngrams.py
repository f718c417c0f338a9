"""Character n-grams. A text gets a space at each end, so its first and last letters stand out."""

import numpy as np
import polars as pl

from ea_dgl.common.arrays import Ints


def ngrams_of(text: str, length: int) -> set[str]:
    padded = f" {text} "
    return {padded[start : start + length] for start in range(len(padded) - length + 1)}


def ngram_codes(texts: pl.Series, length: int, base: int) -> tuple[Ints, Ints]:
    """The same n-grams for millions of ASCII texts at once, where strings would be too slow.

    Gives where each text's n-grams start, and each n-gram as a number in that base.
    """
    padded = " " + texts + " "
    letters = np.frombuffer(padded.str.join().item().encode(), np.uint8)
    sizes = padded.str.len_bytes().to_numpy()
    ends = np.cumsum(sizes, dtype=np.int64)
    codes, within = letters.astype(np.uint32), np.ones(len(letters), bool)
    for step in range(1, length):
        codes *= base
        codes[:-step] += letters[step:]
        within[ends[sizes >= step] - step] = False
    return np.append(0, np.cumsum((sizes.astype(np.int64) - length + 1).clip(0))), codes[within]
