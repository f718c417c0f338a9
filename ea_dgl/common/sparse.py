"""Products of sparse rows that never form the whole product."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ea_dgl.common.arrays import Arrays, Bools, Floats, Ints
from ea_dgl.common.compiled import compiled, kernel
from ea_dgl.common.prefetch import prefetch, prefetch_span


class Rows(NamedTuple):
    """A CSR matrix in the one set of types that the compiled loops take."""

    starts: Ints
    columns: Ints
    values: Floats
    width: int

    @classmethod
    def of(cls, matrix: Any) -> Self:
        rows = csr_array(matrix)
        return cls(
            rows.indptr.astype(np.int32, copy=False),
            rows.indices.astype(np.int32, copy=False),
            rows.data.astype(np.float32, copy=False),
            int(rows.shape[1]),
        )

    @classmethod
    def stored(cls, arrays: Arrays, name: str) -> Self:
        starts, columns, values, width = (arrays[f"{name}.{part}"] for part in cls._fields)
        return cls(starts, columns, values, int(width))

    def arrays(self, name: str) -> Arrays:
        return {f"{name}.{part}": np.asarray(array) for part, array in self._asdict().items()}

    def holding(self, values: NDArray[Any]) -> Self:
        """The same cells with other values."""
        return self._replace(values=values.astype(np.float32, copy=False))

    def owners(self) -> Ints:
        """The row of each cell."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def has_any(self, rows: Ints) -> Bools:
        return self.starts[rows + 1] > self.starts[rows]

    def only(self, rows: Bools) -> Self:
        """With all other rows empty."""
        lengths = np.diff(self.starts)
        kept = np.repeat(rows, lengths)
        starts = np.append(0, np.cumsum(lengths * rows)).astype(np.int32)
        return self._replace(starts=starts, columns=self.columns[kept], values=self.values[kept])

    def part(self, start: int, end: int) -> Self:
        """These rows, without a copy of their cells."""
        starts = self.starts[start : end + 1]
        cells = slice(starts[0], starts[-1])
        return type(self)(starts - starts[0], self.columns[cells], self.values[cells], self.width)

    def merged(self) -> Self:
        """Without zeros, and with repeated cells summed."""
        matrix = self.matrix().copy()
        matrix.eliminate_zeros()
        matrix.sum_duplicates()
        return self.of(matrix)

    def matrix(self) -> csr_array:
        shape = (len(self.starts) - 1, self.width)
        return csr_array((self.values, self.columns, self.starts), shape=shape)


@compiled(inline="always")
def span(starts: Ints, row: int | np.uint32) -> range:
    """A row's places. Unsigned, since an index then needs no check for a negative one."""
    return range(np.uint32(starts[np.uint32(row)]), np.uint32(starts[np.uint32(row + 1)]))


def unit_rows(matrix: Any) -> Rows:
    rows = Rows.of(matrix)
    return rows.holding(_unit_values(rows))


@compiled(error_model="numpy")
def _unit_values(rows: Rows) -> Floats:
    scaled = np.empty_like(rows.values)
    for row in range(len(rows.starts) - 1):
        square = 0.0
        for at in span(rows.starts, row):
            square += rows.values[at] * rows.values[at]
        scale = 1 / max(np.sqrt(square), 1e-12)
        for at in span(rows.starts, row):
            scaled[at] = rows.values[at] * scale
    return scaled


@compiled()
def holders(rows: Rows) -> Ints:
    """How many rows have each column. NumPy's `bincount` would copy the cells at twice the size."""
    counts = np.zeros(rows.width, np.int32)
    for column in rows.columns:
        counts[np.uint32(column)] += 1
    return counts


def beside(one: Rows, other: Rows, scale: float, wanted: Bools | None = None) -> Rows:
    """The columns of `one`, then those of `other` times `scale`. All but the `wanted` are empty."""
    width = one.width + other.width
    count = len(one.columns) + len(other.columns)
    if wanted is None:
        wanted = np.ones(width, bool)
    else:
        count = int(np.append(holders(one), holders(other))[wanted].sum())
    # One more cell, for the loop to write an unwanted one into.
    both = Rows(
        np.zeros_like(one.starts),
        np.empty(count + 1, np.int32),
        np.empty(count + 1, np.float32),
        width,
    )
    _fill_beside(one, other, np.float32(scale), wanted, both)
    return both._replace(columns=both.columns[:count], values=both.values[:count])


@kernel
def _fill_beside(one: Rows, other: Rows, scale: np.float32, wanted: Bools, both: Rows) -> None:
    count = 0
    for row in range(len(both.starts) - 1):
        for part, first, factor in ((one, 0, np.float32(1)), (other, one.width, scale)):
            for at in span(part.starts, row):
                column = np.uint32(first + part.columns[at])
                both.columns[count], both.values[count] = column, factor * part.values[at]
                count += wanted[column]
        both.starts[row + 1] = count


@compiled(inline="always")
def _prefetch_row(rows: Rows, row: int) -> None:
    prefetch_span(rows.columns, rows.starts[row], rows.starts[row + 1])
    prefetch_span(rows.values, rows.starts[row], rows.starts[row + 1])


def row_dots(left: Rows, right: Rows, left_rows: Ints, right_rows: Ints) -> Floats:
    """The dot product of each pair of rows. Quickest when equal left rows stand together."""
    dots = np.empty(len(left_rows), np.float32)
    one, other = (np.ascontiguousarray(rows, np.int32) for rows in (left_rows, right_rows))
    _row_dots(left, right, one, other, np.zeros(left.width, np.float32), dots)
    return dots


@kernel
def _row_dots(
    left: Rows, right: Rows, left_rows: Ints, right_rows: Ints, dense: Floats, dots: Floats
) -> None:
    last = len(left_rows) - 1
    for pair in range(len(left_rows)):
        far, near = min(pair + 12, last), min(pair + 6, last)
        prefetch(left.starts, left_rows[far])
        prefetch(right.starts, right_rows[far])
        _prefetch_row(right, right_rows[near])
        if left_rows[near] != left_rows[near - 1]:
            _prefetch_row(left, left_rows[near])
        row = left_rows[pair]
        if pair == 0 or row != left_rows[pair - 1]:
            for at in span(left.starts, row):
                dense[np.uint32(left.columns[at])] += left.values[at]
        total = np.float32(0)
        for at in span(right.starts, right_rows[pair]):
            total += dense[np.uint32(right.columns[at])] * right.values[at]
        dots[pair] = total
        if pair == last or row != left_rows[pair + 1]:
            for at in span(left.starts, row):
                dense[np.uint32(left.columns[at])] = 0


@kernel
def keep_best(totals: Floats, touched: Ints, best: Ints, best_totals: Floats) -> None:
    """Fill `best` with the touched columns of highest total, and zero those totals again."""
    last = len(best) - 1
    for place in range(len(best)):
        best[place] = -1
        best_totals[place] = -np.inf
    least = np.float32(-np.inf)
    for at in range(len(touched)):
        column = np.uint32(touched[at])
        total = totals[column]
        totals[column] = 0
        if total > least:
            place = last
            while place and best_totals[place - 1] < total:
                best[place], best_totals[place] = best[place - 1], best_totals[place - 1]
                place -= 1
            best[place], best_totals[place] = column, total
            least = best_totals[last]


@kernel
def _rarest_tokens(queries: Rows, row: int, index: Rows, budget: int, chosen: Ints) -> int:
    """List the row's cells whose tokens' lists fit the budget, the shortest first, each as its
    list's length and its place. Gives their number."""
    count, spent, longest = 0, 0, budget
    for at in span(queries.starts, row):
        token = np.uint32(queries.columns[at])
        length = index.starts[token + 1] - index.starts[token]
        if not 0 < length <= longest:
            continue
        place = count
        while place and chosen[place - 1, 0] > length:
            chosen[place, 0], chosen[place, 1] = chosen[place - 1, 0], chosen[place - 1, 1]
            place -= 1
        chosen[place, 0], chosen[place, 1] = length, at
        count, spent = count + 1, spent + length
        while spent > budget:
            count -= 1
            spent, longest = spent - chosen[count, 0], chosen[count, 0] - 1
    return count


@kernel
def _search(
    queries: Rows,
    index: Rows,
    budget: int,
    chosen: Ints,
    totals: Floats,
    touched: Ints,
    best_totals: Floats,
    found: Ints,
) -> None:
    for row in range(len(found)):
        for at in span(queries.starts, min(row + 1, len(found) - 1)):
            prefetch(index.starts, queries.columns[at])
        tokens, count = _rarest_tokens(queries, row, index, budget, chosen), 0
        for place in range(tokens):
            _prefetch_row(index, queries.columns[chosen[place, 1]])
        for place in range(tokens):
            weight = queries.values[chosen[place, 1]]
            for posting in span(index.starts, queries.columns[chosen[place, 1]]):
                other = np.uint32(index.columns[posting])
                # A branch would be a coin toss.
                touched[np.uint32(count)] = other
                count += totals[other] == 0
                totals[other] += weight * index.values[posting] + np.float32(1e-9)
        keep_best(totals, touched[:count], found[row], best_totals)


class Index:
    """Finds about the rows of highest dot product, at a cost that their number does not raise."""

    def __init__(self, rows: Rows, wanted: Bools | None = None) -> None:
        """Only the `wanted` rows are ever found."""
        self.postings = Rows.of((rows if wanted is None else rows.only(wanted)).matrix().T)

    @classmethod
    def stored(cls, postings: Rows) -> Self:
        index = cls.__new__(cls)
        index.postings = postings
        return index

    def nearest(self, queries: Rows, k: int, budget: int = 2000) -> Ints:
        """Shape (queries, k), padded with -1. A query reads its rarest tokens' lists until it has
        seen `budget` entries."""
        found = np.empty((len(queries.starts) - 1, k), np.int32)
        chosen = np.empty((np.diff(queries.starts).max(initial=0), 2), np.int32)
        totals, best_totals = np.zeros(self.postings.width, np.float32), np.empty(k, np.float32)
        touched = np.empty(len(totals) + 1, np.int32)
        _search(queries, self.postings, budget, chosen, totals, touched, best_totals, found)
        return found


def listed_pairs(rows: Ints, partners: Ints) -> tuple[Ints, Ints]:
    """A table (rows, k) padded with -1, as two flat arrays."""
    row, place = np.nonzero(partners >= 0)
    return rows[row].astype(np.int32), partners[row, place]
