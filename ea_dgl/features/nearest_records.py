"""The entities of the two graphs that read alike, at a cost in proportion to their number."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array, hstack

from ea_dgl.common.arrays import Arrays, Floats, Ints
from ea_dgl.common.sparse import Index, Rows, row_dots
from ea_dgl.common.threads import side_by_side
from ea_dgl.features.tokens import halves

_FOUND, _KEPT = 18, 10
_ROWS_AT_ONCE = 2**12
_POSTINGS_IN_ALL, _POSTINGS_PER_ROW = 40_000_000, (200, 2000)


def nearest_records(records: Rows, long_ngrams: csr_array, left_count: int) -> Arrays:
    """`nearest` has each entity's partners in the other graph, the most alike first and padded
    with -1. `crowding` is the cosine of its third to fifth, which are seldom the entity itself.

    Among a million names no trigram is rare, but six letters in a row still are. So these help to
    find the partners, and the `records` rank them. If all are left entities, the partners are the
    others in the same graph.
    """
    sides = 1 + (left_count < len(records.starts) - 1)
    vectors = halves(records, left_count)[:sides]
    keys = halves(Rows.of(hstack([records.matrix(), 0.7 * long_ngrams], "csr")), left_count)
    indexes = side_by_side(*(partial(Index, side) for side in keys[:sides]))

    def search(side: int, start: int) -> tuple[Ints, Floats]:
        queries = keys[side].matrix()
        budget = int(np.clip(_POSTINGS_IN_ALL // queries.shape[0], *_POSTINGS_PER_ROW))
        chunk = Rows.of(queries[start : start + _ROWS_AT_ONCE])
        found = indexes[side - 1].nearest(chunk, _FOUND, budget)
        owners = np.arange(start, start + len(found), dtype=np.int32).repeat(_FOUND)
        if sides == 1:
            found[found == owners.reshape(found.shape)] = -1
        dots = row_dots(vectors[side], vectors[side - 1], owners, found.ravel().clip(0))
        dots = np.where(found < 0, np.float32(-1), dots.reshape(found.shape))
        best = np.argsort(-dots, axis=1, kind="stable")[:, :_KEPT]
        return np.take_along_axis(found, best, 1), np.take_along_axis(dots, best, 1)

    jobs = [
        partial(search, side, start)
        for side in range(sides)
        for start in range(0, len(keys[side].starts) - 1, _ROWS_AT_ONCE)
    ]
    nearest, cosines = map(np.concatenate, zip(*side_by_side(*jobs), strict=True))
    return {"nearest": nearest, "crowding": cosines[:, 2:5].clip(0).mean(axis=1)}
