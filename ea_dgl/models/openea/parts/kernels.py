"""What a table does on the CPU, row by row and without a copy of any row.

`rows` and `factors` have shape (n, m), and `vectors` (n, dim). A factor of zero costs nothing:
under a margin, most negatives are far enough already.
"""

import numpy as np

from ea_dgl.common.arrays import Bools, Floats, Ints
from ea_dgl.common.compiled import compiled


@compiled(fastmath=True)
def dots(table: Floats, rows: Ints, vectors: Floats) -> Floats:
    products = np.empty(rows.shape, table.dtype)
    for at in range(len(rows)):
        for column in range(rows.shape[1]):
            row, total = rows[at, column], np.float32(0)
            for axis in range(table.shape[1]):
                total += table[row, axis] * vectors[at, axis]
            products[at, column] = total
    return products


@compiled(fastmath=True)
def sums(table: Floats, rows: Ints, factors: Floats) -> Floats:
    totals = np.zeros((len(rows), table.shape[1]), table.dtype)
    for at in range(len(rows)):
        for column in range(rows.shape[1]):
            row, factor = rows[at, column], factors[at, column]
            if factor != 0:
                for axis in range(table.shape[1]):
                    totals[at, axis] += factor * table[row, axis]
    return totals


@compiled(fastmath=True)
def spread(gradient: Floats, touched: Bools, rows: Ints, factors: Floats, vectors: Floats) -> None:
    for at in range(len(rows)):
        for column in range(rows.shape[1]):
            row, factor = rows[at, column], factors[at, column]
            if factor != 0:
                touched[row] = True
                for axis in range(gradient.shape[1]):
                    gradient[row, axis] += factor * vectors[at, axis]


@compiled(fastmath=True)
def update(
    table: Floats, gradient: Floats, touched: Bools, squares: Floats, rate: float, unit: bool
) -> None:
    zero, one = np.float32(0), np.float32(1)
    for row in range(len(table)):
        if not touched[row]:
            continue
        along, square, length = zero, zero, zero
        if unit:
            for axis in range(table.shape[1]):
                along += gradient[row, axis] * table[row, axis]
        for axis in range(table.shape[1]):
            slope = gradient[row, axis] - along * table[row, axis]
            gradient[row, axis] = slope
            square += slope * slope
        squares[row] += square
        step = np.float32(rate) / np.sqrt(squares[row])
        for axis in range(table.shape[1]):
            value = table[row, axis] - step * gradient[row, axis]
            table[row, axis] = value
            length += value * value
        scale = one / np.sqrt(length) if unit else one
        for axis in range(table.shape[1]):
            table[row, axis] *= scale
            gradient[row, axis] = zero
        touched[row] = False
