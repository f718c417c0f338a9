"""Find which entities of two knowledge graphs are the same thing."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ea_dgl.common.errors import InputError

if TYPE_CHECKING:
    from ea_dgl.api import Result, align, load

__version__ = "0.2.0"
__all__ = ["InputError", "Result", "align", "load"]

# Without this, importing DGL prints to the terminal and writes to the user's home.
os.environ.setdefault("DGLBACKEND", "pytorch")
# Lets torch ask for huge pages: page faults are most of the cost of a large tensor.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")


def __getattr__(name: str) -> Any:
    # Lazy, so that `--help` and the model code load without Polars.
    if name in __all__:
        return getattr(import_module(f"{__name__}.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
