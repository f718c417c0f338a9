"""The version of the code behind an artifact: a hash of its modules and all they import."""

import re
import sys
import time
from functools import cache
from pathlib import Path
from uuid import uuid4

from ea_dgl.common.digests import digest_file, digest_json
from ea_dgl.common.imports import imports_in
from ea_dgl.common.plugins import installation, plugin_files

_FOLDERS = [Path(folder) for folder in sys.modules["ea_dgl"].__path__]
_MENTION = re.compile(r"ea_dgl(?:\.\w+)+")
_FROM_IMPORT = re.compile(r"from (ea_dgl[\w.]*) import (\([^)]*\)|.*)")
_RELATIVE_IMPORT = re.compile(r"from[\s\\]+\.")
_LOADED_AT = time.time_ns()
_THIS_PROCESS = uuid4().hex


def code_version(*modules: str) -> str:
    versions: dict[str, object] = {
        name: list(map(_version, _files_of(name))) for name in reach(*modules)
    }
    for module in modules:
        if not _is_ours(module):
            versions[module] = [list(map(_version, plugin_files(module))), installation(module)]
    return digest_json(versions)


def reach(*modules: str) -> set[str]:
    """These modules, and all of the package's that they import or name, however indirectly."""
    reached, pending = set(), set(modules)
    while pending:
        module = pending.pop()
        reached.add(module)
        for source in _files_of(module)[:1] if _is_ours(module) else plugin_files(module):
            if source.suffix == ".py":
                pending |= _mentions(module, source, source.stat().st_mtime_ns) - reached
    return reached


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] == "ea_dgl"


@cache
def _files_of(module: str) -> list[Path]:
    # Most names that are asked about are those of a module's functions and classes.
    parent = module.rpartition(".")[0]
    if "." in parent and [path.name for path in _files_of(parent)[:1]] != ["__init__.py"]:
        return []
    for folder in _FOLDERS:
        base = folder.joinpath(*module.split(".")[1:])
        if (base / "__init__.py").is_file():
            templates = sorted(path for path in base.glob("templates/**/[!.]*") if path.is_file())
            return [base / "__init__.py", *templates]
        if base.with_suffix(".py").is_file():
            weights = base.with_suffix(".safetensors")
            return [base.with_suffix(".py"), *([weights] if weights.is_file() else [])]
    return []


@cache
def _mentions(module: str, path: Path, _modified: int) -> frozenset[str]:
    # Read as text: importing torch to learn that nothing changed would triple a cached run.
    source = path.read_text("utf-8", errors="replace")
    parent = module.rpartition(".")[0]
    package = module if path.name == "__init__.py" else parent
    is_plain = _is_ours(module) and not _RELATIVE_IMPORT.search(source)
    imported = _absolute_imports_in(source) if is_plain else imports_in(source, package)
    # Recipes and registries name their modules in strings.
    found = {*imported, *_MENTION.findall(source), parent} - {"ea_dgl"}
    return frozenset(name for name in found if _is_ours(name) and _files_of(name))


def _absolute_imports_in(source: str) -> set[str]:
    """For our own files: parsing them all would add half a second to every command."""
    return {
        f"{module}.{name}"
        for module, names in _FROM_IMPORT.findall(source)
        for name in re.findall(r"\w+", names)
    }


def _version(path: Path) -> str:
    return _version_as_of(path, path.stat().st_mtime_ns)


@cache
def _version_as_of(path: Path, modified: int) -> str:
    # After an edit or an upgrade under a live process, such as a notebook, there is no telling
    # which of the two versions it runs. What it builds then is shared with no other process.
    doubtful = _LOADED_AT < modified <= time.time_ns()
    return digest_file(path) + (_THIS_PROCESS if doubtful else "")
