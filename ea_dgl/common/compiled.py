"""Compiles loops with Numba, and keeps the machine code for as long as its sources stand."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, cast

from numba import njit
from numba.core.caching import CompileResultCacheImpl, FunctionCache, InTreeCacheLocator, NullCache

from ea_dgl.common.code_version import code_version
from ea_dgl.common.private_folder import private_folder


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


class _PrivateLocator(InTreeCacheLocator):
    def __init__(self, function: Callable[..., Any], source: str) -> None:
        super().__init__(function, source)  # type: ignore[no-untyped-call]
        subfolder = self.get_suitable_cache_subpath(source)  # type: ignore[no-untyped-call]
        self._cache_path = str(private_folder() / subfolder)


class _PrivateFiles(_FilesByVersion):
    _locator_classes = [_PrivateLocator]  # noqa: RUF012


class _PrivateCache(FunctionCache):
    _impl_class = _PrivateFiles


class _UnderJobCache(NullCache):
    """For a read-only install with no writable home, as in a container.

    The folder is looked up when the function is compiled, as no job is known at import. Without
    a safe and writable one, each process compiles for itself.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._open: Callable[[], Any] = partial(_PrivateCache, function)

    def load_overload(self, sig: object, target_context: object) -> Any:
        with suppress(OSError, RuntimeError):
            return self._open().load_overload(sig, target_context)
        return None

    def save_overload(self, sig: object, cres: object) -> None:
        with suppress(OSError, RuntimeError):
            self._open().save_overload(sig, cres)


def compiled[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """`numba.njit`, cached and without Python's lock."""

    def decorate(function: Function) -> Function:
        dispatcher = njit(nogil=True, **options)(function)
        try:
            dispatcher._cache = _Cache(function)  # type: ignore[no-untyped-call]
        except RuntimeError:  # Numba can write to none of its usual folders.
            dispatcher._cache = _UnderJobCache(function)
        return cast(Function, dispatcher)

    return decorate


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A loop that allocates nothing: it writes into arrays that it is given."""
    fastmath = {"reassoc", "contract", "nsz", "arcp", "afn"}
    # Counting the references to a tuple's arrays takes longer than the arithmetic: `_nrt` is off.
    return compiled(fastmath=fastmath, error_model="numpy", _nrt=False)(function)
