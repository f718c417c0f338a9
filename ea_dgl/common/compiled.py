"""Compiles loops with Numba, and keeps the machine code for as long as its sources stand."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import CompileResultCacheImpl, FunctionCache

from ea_dgl.common.code_version import code_version

Function = TypeVar("Function", bound=Callable[..., Any])


class _FilesByVersion(CompileResultCacheImpl):
    """Numba watches only a function's own file, but compiles in the functions and constants that
    it imports. So the version of all those goes into the name of the cached file."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._version = code_version(function.__module__)[:16]
        super().__init__(function)  # type: ignore[no-untyped-call]

    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        name = f"{fullname}-{self._version}"
        return str(super().get_filename_base(name, abiflags))  # type: ignore[no-untyped-call]


class _Cache(FunctionCache):
    _impl_class = _FilesByVersion


def compiled(**options: Any) -> Callable[[Function], Function]:
    """`numba.njit`, cached and without Python's lock."""

    def decorate(function: Function) -> Function:
        dispatcher = njit(nogil=True, **options)(function)
        # With no folder to write to, each process compiles for itself.
        with suppress(RuntimeError):
            dispatcher._cache = _Cache(function)  # type: ignore[no-untyped-call]
        return cast(Function, dispatcher)

    return decorate


def kernel(function: Function) -> Function:
    """A loop that allocates nothing: it writes into arrays that it is given."""
    fastmath = {"reassoc", "contract", "nsz", "arcp", "afn"}
    # Counting the references to a tuple's arrays takes longer than the arithmetic: `_nrt` is off.
    return compiled(fastmath=fastmath, error_model="numpy", _nrt=False)(function)
