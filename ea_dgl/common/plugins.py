"""The models that other packages register, and their code, found without importing any of it."""

from importlib.metadata import EntryPoints, entry_points
from importlib.util import find_spec
from pathlib import Path

from ea_dgl.common.imports import imports_in

_CODE = (".py", ".so", ".pyd")


def registered_models() -> EntryPoints:
    return entry_points(group="ea_dgl.models")


def installation(module: str) -> list[list[str | None]]:
    """The entry points into this module, each with its distribution's version and file hashes."""
    return [
        [entry.name, entry.value, entry.dist.version, entry.dist.read_text("RECORD")]
        for entry in registered_models()
        if entry.module == module and entry.dist
    ]


def plugin_files(module: str) -> list[Path]:
    """All code of the module's top-level package, and the lone modules beside it that it imports.

    An editable install is edited without its record changing, so the files themselves are read.
    """
    # Only a top-level name is found without running any `__init__.py`.
    spec = find_spec(module.partition(".")[0])
    if spec is None:
        return []
    roots = [Path(root) for root in spec.submodule_search_locations or [str(spec.origin)]]
    inside = (path for root in roots for path in [root, *sorted(root.rglob("[!.]*"))])
    files = [path for path in inside if path.suffix in _CODE and path.is_file()]
    for path in files:  # Grows as it is read.
        imported = imports_in(path.read_bytes()) if path.suffix == ".py" else set()
        for name in sorted(imported):
            beside = roots[0].with_name(f"{name.partition('.')[0]}.py")
            if beside not in files and beside.is_file():
                files.append(beside)
    return files
