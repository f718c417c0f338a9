"""Find which entities of two knowledge graphs are the same thing."""

import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ea_dgl.common.errors import InputError

if TYPE_CHECKING:
    from ea_dgl.api import Result, align, load
    from ea_dgl.resolution import Resolution, resolve

__version__ = "0.5.1"
__all__ = ["InputError", "Resolution", "Result", "align", "load", "resolve"]

# flows/ and data_contracts/ are linked into this folder. A copy of the source without symbolic
# links has them only beside it.
if not Path(__file__).with_name("data_contracts").is_dir():
    __path__.append(str(Path(__file__).parents[1]))

# Without this, importing DGL prints to the terminal and writes to the user's home.
os.environ.setdefault("DGLBACKEND", "pytorch")
# Lets torch ask for huge pages: page faults are most of the cost of a large tensor.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")


def __getattr__(name: str) -> Any:
    # Lazy, so that `--help` and the model code load without Polars.
    if name in __all__:
        module = "resolution" if name in ("Resolution", "resolve") else "api"
        return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
