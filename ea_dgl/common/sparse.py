"""Products of sparse rows that never form the whole product."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ea_dgl.common.arrays import Arrays, Bools, Floats, Ints
from ea_dgl.common.compiled import compiled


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

    def merged(self) -> Self:
        """Without zeros, and with repeated cells summed."""
        matrix = self.matrix().copy()
        matrix.eliminate_zeros()
        matrix.sum_duplicates()
        return self.of(matrix)

    def matrix(self) -> csr_array:
        shape = (len(self.starts) - 1, self.width)
        return csr_array((self.values, self.columns, self.starts), shape=shape)


def unit_rows(matrix: Any) -> Rows:
    rows = Rows.of(matrix)
    owner = rows.owners()
    lengths = np.sqrt(np.bincount(owner, rows.values**2)).clip(1e-12)
    return rows.holding(rows.values / lengths[owner])


@compiled(fastmath=True)
def row_dots(left: Rows, right: Rows, left_rows: Ints, right_rows: Ints) -> Floats:
    """The dot product of each pair of rows. Quickest when equal left rows stand together."""
    dots = np.zeros(len(left_rows), np.float32)
    dense = np.zeros(left.width, np.float32)
    for pair in range(len(left_rows)):
        row, other = left_rows[pair], right_rows[pair]
        if pair == 0 or row != left_rows[pair - 1]:
            for at in range(left.starts[row], left.starts[row + 1]):
                dense[left.columns[at]] += left.values[at]
        total = np.float32(0)
        for at in range(right.starts[other], right.starts[other + 1]):
            total += dense[right.columns[at]] * right.values[at]
        dots[pair] = total
        if pair + 1 == len(left_rows) or row != left_rows[pair + 1]:
            for at in range(left.starts[row], left.starts[row + 1]):
                dense[left.columns[at]] = 0
    return dots


@compiled()
def keep_best(totals: Floats, touched: Ints, best: Ints, best_totals: Floats) -> None:
    """Fill `best` with the touched columns of highest total, and zero those totals again."""
    last = len(best) - 1
    for place in range(len(best)):
        best[place] = -1
        best_totals[place] = -np.inf
    for column in touched:
        total = totals[column]
        totals[column] = 0
        if total > best_totals[last]:
            place = last
            while place and best_totals[place - 1] < total:
                best[place], best_totals[place] = best[place - 1], best_totals[place - 1]
                place -= 1
            best[place], best_totals[place] = column, total


@compiled()
def _search(queries: Rows, index: Rows, rarest_first: Ints, budget: int, found: Ints) -> None:
    totals = np.zeros(index.width, np.float32)
    touched = np.zeros(index.width + 1, np.int32)
    best_totals = np.zeros(found.shape[1], np.float32)
    for row in range(len(found)):
        count, spent = 0, 0
        for at in rarest_first[queries.starts[row] : queries.starts[row + 1]]:
            token = queries.columns[at]
            spent += index.starts[token + 1] - index.starts[token]
            if spent > budget:
                break
            weight = queries.values[at]
            # Unsigned, an index needs no check for a negative one. A branch would be a coin toss.
            for posting in range(
                np.uint32(index.starts[token]), np.uint32(index.starts[token + 1])
            ):
                other = np.uint32(index.columns[posting])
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
        lengths = self.postings.starts[queries.columns + 1] - self.postings.starts[queries.columns]
        order = np.argsort((queries.owners() << 32) | lengths, kind="stable")
        found = np.empty((len(queries.starts) - 1, k), np.int32)
        _search(queries, self.postings, order, budget, found)
        return found


def listed_pairs(rows: Ints, partners: Ints) -> tuple[Ints, Ints]:
    """A table (rows, k) padded with -1, as two flat arrays."""
    row, place = np.nonzero(partners >= 0)
    return rows[row].astype(np.int32), partners[row, place]
