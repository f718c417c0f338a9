"""The versions of what a run used, found without importing any of it."""

import platform
from importlib.metadata import Distribution, version
from importlib.util import find_spec
from pathlib import Path

from ea_dgl import __version__


def installed_versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("torch", "polars", "numba", "numpy")}
    return {"ea-dgl": __version__, "python": platform.python_version(), "dgl": _dgl(), **libraries}


def _dgl() -> str:
    """DGL comes inside our wheel, which keeps its metadata in its own folder."""
    spec = find_spec("dgl")
    return Distribution.at(Path(spec.origin).parent).version if spec and spec.origin else ""
