"""Texts of the two graphs that are spelt alike, at a cost in proportion to their number."""

from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import hstack

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.sparse import Index, Rows, row_dots
from ea_dgl.common.threads import side_by_side
from ea_dgl.features.tokens import halves, hashed_ngrams, tf_idf, trigrams

_LONG_NGRAM = 6
_SPARE_CANDIDATES = 8
_TEXTS_AT_ONCE = 2**13
_POSTINGS_IN_ALL, _POSTINGS_PER_TEXT = 60_000_000, (250, 2000)


class Spellings(NamedTuple):
    left: Rows
    """Trigrams, by TF-IDF."""
    right: Rows
    nearest: Ints
    """Shape (left texts, k): right texts, the most alike first, padded with -1."""
    cosines: Floats
    """Of those pairs; -1 for the padding."""


def compare_spellings(texts: pl.Series, left_count: int, k: int) -> Spellings:
    """`texts` are in ASCII, the left graph's first."""
    # In alphabetical order, texts that are alike lie together in memory.
    left_order, right_order = (
        part.to_frame("text").with_row_index().sort("text", "index")["index"].to_numpy()
        for part in (texts[:left_count], texts[left_count:])
    )
    ordered = pl.concat([texts[left_order], texts[right_order + left_count]])
    left, right, nearest, cosines = _compare(ordered, left_count, k)
    left_place, right_place = np.argsort(left_order), np.argsort(right_order)
    return Spellings(
        Rows.of(left.matrix()[left_place]),
        Rows.of(right.matrix()[right_place]),
        np.where(nearest < 0, -1, right_order.astype(np.int32)[nearest])[left_place],
        cosines[left_place],
    )


def _compare(texts: pl.Series, left_count: int, k: int) -> Spellings:
    """Among a million names no trigram is rare, but six letters in a row still are. Trigrams find
    the loose resemblances, as far as the budget goes, and rank all that is found."""
    short, long = side_by_side(
        lambda: tf_idf(trigrams(texts)), lambda: tf_idf(hashed_ngrams(texts, _LONG_NGRAM))
    )
    left, right = halves(short, left_count)
    queries, keys = halves(Rows.of(hstack([short.matrix(), long.matrix()], "csr")), left_count)
    index, budget = Index(keys), int(np.clip(_POSTINGS_IN_ALL // left_count, *_POSTINGS_PER_TEXT))
    nearest, cosines = np.empty((left_count, k), np.int32), np.empty((left_count, k), np.float32)

    def search(rows: slice) -> None:
        found = index.nearest(Rows.of(queries.matrix()[rows]), k + _SPARE_CANDIDATES, budget)
        owners = np.arange(rows.start, rows.start + len(found), dtype=np.int32)
        dots = row_dots(left, right, owners.repeat(found.shape[1]), found.ravel().clip(0))
        dots = np.where(found < 0, np.float32(-1), dots.reshape(found.shape))
        best = np.argsort(-dots, axis=1, kind="stable")[:, :k]
        nearest[rows], cosines[rows] = (np.take_along_axis(of, best, 1) for of in (found, dots))

    starts = range(0, left_count, _TEXTS_AT_ONCE)
    side_by_side(*(partial(search, slice(start, start + _TEXTS_AT_ONCE)) for start in starts))
    return Spellings(left, right, nearest, cosines)
