"""Texts as sparse TF-IDF rows. Both graphs' texts come in one series, to share a vocabulary."""

import numpy as np
import polars as pl
from anyascii import anyascii
from scipy.sparse import csr_array

from ea_dgl.common.arrays import Ints
from ea_dgl.common.sparse import Rows
from ea_dgl.features.ngrams import ngram_codes
from ea_dgl.features.text import NOT_ASCII, plain_words

# Scripts written without spaces: each character counts as a word, and so do two in a row.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}"
_WORD = rf"[{_UNSPACED}]|[^ {_UNSPACED}]+"
_MIXER = 2654435761
_MOST_HASH_BITS = 22
_FEW_CODES = 100_000
"""So few are sorted sooner than a table of all trigrams is filled."""


def plain(texts: pl.Series) -> pl.Series:
    # Lazily, so that Polars works on all cores.
    table = texts.to_frame("text").lazy().select(plain_words(pl.col("text")).fill_null(""))
    return table.collect().to_series()


def in_latin_letters(texts: pl.Series) -> pl.Series:
    foreign = texts.str.contains(NOT_ASCII).arg_true()
    if foreign.is_empty():
        return texts
    spelt = pl.Series([anyascii(text) for text in texts[foreign]], dtype=pl.String)
    return texts.clone().scatter(foreign, plain(spelt))


def trigrams(texts: pl.Series) -> csr_array:
    """Which texts of ASCII hold which three letters in a row."""
    return listed_trigrams(texts)[0]


def listed_trigrams(texts: pl.Series) -> tuple[csr_array, Ints]:
    """The same, and each column's three letters: shape (trigrams, 3)."""
    starts, codes = ngram_codes(texts, 3, 128)
    columns: Ints
    if len(codes) < _FEW_CODES:
        distinct, columns = np.unique(codes, return_inverse=True)
    else:
        used = np.zeros(128**3, bool)
        used[codes] = True
        distinct, columns = np.flatnonzero(used), (np.cumsum(used, dtype=np.int32) - 1)[codes]
    letters = np.stack(np.unravel_index(distinct, (128,) * 3), axis=1).astype(np.uint8)
    return _holding(starts, columns), letters


def hashed_ngrams(texts: pl.Series, length: int) -> csr_array:
    """The same for longer runs of letters, a few of which share a column."""
    starts, codes = ngram_codes(texts, length, _MIXER)
    codes *= _MIXER
    return _holding(starts, codes >> (32 - min(len(codes).bit_length() + 3, _MOST_HASH_BITS)))


def _holding(starts: Ints, tokens: Ints) -> csr_array:
    shape = (len(starts) - 1, int(tokens.max(initial=0)) + 1)
    cells = np.ones(len(tokens), bool), tokens.astype(np.int32), starts.astype(np.int32)
    return csr_array(cells, shape)


def incidence(rows: Ints, columns: Ints, height: int) -> csr_array:
    """True in these cells."""
    shape = (height, int(columns.max(initial=0)) + 1)
    return csr_array((np.ones(len(rows), bool), (rows, columns)), shape)


def split_words(texts: pl.Series) -> pl.DataFrame:
    """Each `word` of these plain texts with its text's `row`, in order."""
    text, table = pl.col("text"), texts.to_frame("text").with_row_index("row")
    is_unspaced = texts.str.contains(f"[{_UNSPACED}]")
    word, row = pl.col("word"), pl.col("row")

    def listed(part: pl.DataFrame, found: pl.Expr) -> pl.DataFrame:
        return part.select("row", word=found).explode("word").filter(word != "")

    spaced = listed(table.filter(~is_unspaced), text.str.split(" "))
    if not is_unspaced.any():
        return spaced
    unspaced = listed(table.filter(is_unspaced), text.str.extract_all(_WORD))
    pairs = unspaced.with_columns(pl.when(row == row.shift(-1)).then(word + word.shift(-1)))
    pairs = pairs.filter(word.str.contains(f"^[{_UNSPACED}]{{2}}$"))
    return pl.concat([spaced, unspaced, pairs]).sort("row", maintain_order=True)


def tf_idf(holds: csr_array) -> Rows:
    """Unit rows. A token counts once in a text, by how rare it is."""
    holds.sum_duplicates()
    lengths = np.diff(holds.indptr)
    frequency = np.bincount(holds.indices, minlength=holds.shape[1]).clip(1)
    rarity = np.log((np.count_nonzero(lengths) + 1) / frequency).astype(np.float32)
    values = rarity[holds.indices]
    squares = csr_array((values**2, holds.indices, holds.indptr), holds.shape)
    values /= np.repeat(np.sqrt(squares.sum(axis=1)), lengths)
    return Rows.of(squares).holding(values)


def halves(rows: Rows, left_count: int) -> tuple[Rows, Rows]:
    return rows.part(0, left_count), rows.part(left_count, len(rows.starts) - 1)
