"""The entities of the two graphs that read alike, at a cost in proportion to their number."""

from itertools import chain

import numpy as np

from ea_dgl.common.arrays import Arrays, Floats, Ints
from ea_dgl.common.sparse import Index, Rows, beside, holders, row_dots
from ea_dgl.common.workers import executor
from ea_dgl.features.tokens import halves

_FOUND, _KEPT = 18, 10
_ROWS_AT_ONCE = 2**13
_LONG_WEIGHT = 0.7
_POSTINGS_IN_ALL, _POSTINGS_PER_ROW = 40_000_000, (200, 2000)


def nearest_records(records: Rows, long_ngrams: Rows, left_count: int) -> Arrays:
    """`nearest` has each entity's partners in the other graph, the most alike first and padded
    with -1. `crowding` is the cosine of its third to fifth, which are seldom the entity itself.

    Among a million names no trigram is rare, but six letters in a row still are. So these help to
    find the partners, and the `records` rank them. If all are left entities, the partners are the
    others in the same graph.
    """
    sides = 1 + (left_count < len(records.starts) - 1)
    vectors, long = halves(records, left_count)[:sides], halves(long_ngrams, left_count)[:sides]
    found = [
        _one_way(vectors[side], long[side], vectors[side - 1], long[side - 1], sides == 1)
        for side in range(sides)
    ]
    nearest, crowding = map(np.concatenate, zip(*chain(*found), strict=True))
    return {"nearest": nearest, "crowding": crowding}


def _one_way(
    own: Rows, own_long: Rows, other: Rows, other_long: Rows, is_same: bool
) -> list[tuple[Ints, Floats]]:
    count = len(own.starts) - 1
    budget = int(np.clip(_POSTINGS_IN_ALL // max(count, 1), *_POSTINGS_PER_ROW))
    # No search reads a longer list than its budget, or one of a token that this side lacks.
    asked, held = (
        np.append(holders(one), holders(two)) for one, two in [(own, own_long), (other, other_long)]
    )
    index = Index(beside(other, other_long, _LONG_WEIGHT, (asked > 0) & (held <= budget)))

    def search(start: int) -> tuple[Ints, Floats]:
        end = start + _ROWS_AT_ONCE
        rows = own.part(start, end)
        found = index.nearest(beside(rows, own_long.part(start, end), _LONG_WEIGHT), _FOUND, budget)
        owners = np.arange(len(found), dtype=np.int32).repeat(_FOUND)
        if is_same:
            found[found == start + owners.reshape(found.shape)] = -1
        dots = row_dots(rows, other, owners, found.ravel().clip(0))
        dots = np.where(found < 0, np.float32(-1), dots.reshape(found.shape))
        best = np.argsort(-dots, axis=1, kind="stable")[:, :_KEPT]
        crowding = np.take_along_axis(dots, best[:, 2:5], 1).clip(0).mean(axis=1)
        return np.take_along_axis(found, best, 1), crowding

    with executor() as pool:
        return list(pool.map(search, range(0, count, _ROWS_AT_ONCE)))
