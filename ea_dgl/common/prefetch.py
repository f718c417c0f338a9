"""Asks the processor for memory that a compiled loop will soon read.

In a large graph each pair's data lies somewhere else, and waiting for it takes longer than the
arithmetic. A loop that asks a few pairs ahead has many such fetches under way at once.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from ea_dgl.common.compiled import compiled

_CACHE_LINE, _MOST_LINES = 64, 8


def _instruction(_: object, array: types.Array, row: types.Integer) -> object:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> object:
        own = context.make_array(array)(context, builder, arguments[0])
        at = context.cast(builder, arguments[1], signature.args[1], types.intp)
        offset = builder.mul(at, builder.extract_value(own.strides, 0))
        address = builder.gep(builder.bitcast(own.data, cgutils.voidptr_t), [offset])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        # For reading, into the nearest cache, as data.
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])
        return context.get_dummy_value()

    return types.void(array, row), generate


_prefetch: Any = intrinsic(_instruction)


@compiled(inline="always")
def prefetch(array: NDArray[Any], row: int) -> None:
    """Only a hint: it changes nothing, and the row need not exist."""
    _prefetch(array, row)


@compiled(inline="always")
def prefetch_span(array: NDArray[Any], start: int, end: int) -> None:
    """The processor follows a longer span by itself."""
    step = _CACHE_LINE // array.itemsize
    for row in range(start, min(end, start + _MOST_LINES * step), step):
        _prefetch(array, row)
    _prefetch(array, end - 1)
