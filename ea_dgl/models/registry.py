"""Finds a model by name, without loading the others."""

import pkgutil
from importlib import import_module
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ea_dgl.common.errors import InputError, unknown_name
from ea_dgl.common.plugins import registered_models

if TYPE_CHECKING:
    from ea_dgl.train.model import Model

_FAMILIES = ("gnn", "openea")
_NOT_MODELS = {*_FAMILIES, "clustering", "parts", "registry"}
_DECLARED = ("paper", "settings_type", "scorer_type", "decoder")


def model_names() -> list[str]:
    return sorted({*_built_in(), *(entry.name.lower() for entry in registered_models())})


def model_module(name: str) -> str:
    return _built_in().get(name) or _entry_point(name).module


def load_model(name: str) -> "type[Model[Any]]":
    """A built-in name cannot be taken over: it stands for a paper's method."""
    if module := _built_in().get(name):
        model: type[Model[Any]] = import_module(module).MODEL
        return model
    return _load_plugin(_entry_point(name))


def _built_in() -> dict[str, str]:
    """A model is a module, or a package with a `model` module, here or in a family's folder."""
    modules = {}
    for family in [(), *zip(_FAMILIES)]:
        for found in pkgutil.iter_modules([str(Path(__file__).parent.joinpath(*family))]):
            if found.name not in _NOT_MODELS:
                module = ".".join([__package__, *family, found.name] + ["model"] * found.ispkg)
                modules[found.name.replace("_", "-")] = module
    return modules


def _entry_point(name: str) -> EntryPoint:
    entries = {entry.value: entry for entry in registered_models() if entry.name.lower() == name}
    if not entries:
        raise unknown_name("model", name, model_names())
    if len(entries) > 1:
        targets = " and ".join(sorted(entries))
        raise InputError(f"The model '{name}' is registered as {targets}. Uninstall one of them.")
    return entries.popitem()[1]


def _load_plugin(entry: EntryPoint) -> "type[Model[Any]]":
    from ea_dgl.train.model import Model

    subject = f"The model '{entry.name}' ({entry.value})"
    try:
        model = entry.load()
    except Exception as error:
        raise InputError(f"{subject} does not load: {type(error).__name__}: {error}") from error
    if not (isinstance(model, type) and issubclass(model, Model)):
        raise InputError(f"{subject} must name a subclass of Model, as in package.module:Class.")
    if missing := [
        *(key for key in _DECLARED if not hasattr(model, key)),
        *model.__abstractmethods__,
    ]:
        raise InputError(f"{subject} does not define {', '.join(missing)}.")
    return model
