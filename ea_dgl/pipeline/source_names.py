"""What each source of a `resolve` job is called."""

import re
from collections.abc import Mapping
from glob import glob, has_magic
from pathlib import Path
from urllib.parse import unquote

from ea_dgl.common.errors import InputError
from ea_dgl.formats.input_files import unpacked_name
from ea_dgl.formats.locations import Location, location
from ea_dgl.pipeline.places import Given, checked_input, places

_NAMED = re.compile(r"\s*(\w[\w .\-]*)=(.+)", re.DOTALL)
_WILDCARDS = re.compile(r"[*?]|\[.*?\]")


def named_inputs(given: object) -> dict[str, Given]:
    """From inputs by name, or from a list of `NAME=FILE` and `FILE`. Sorted by name."""
    if isinstance(given, Mapping):
        found = {str(name).strip(): checked_input(own) for name, own in given.items()}
        if "" in found or len(found) < len(given):
            raise InputError("Each source needs a name of its own.")
        return dict(sorted(found.items()))
    stated: dict[str, list[Location]] = {}
    unnamed: list[Location] = []
    for item in given if isinstance(given, list | tuple) else [given]:
        if isinstance(item, str) and (parts := _NAMED.fullmatch(item)) and not _exists(item):
            stated.setdefault(parts[1].strip(), []).append(location(parts[2]))
        elif isinstance(item, list | tuple | Mapping):
            raise InputError("A source of several files needs a name, as in {crm: [a.csv, b.csv]}.")
        else:
            unnamed += places(checked_input(item))
    for place in dict.fromkeys(unnamed):
        name = _own_name(place)
        if name in stated:
            raise InputError(
                f"Two sources would be called {name!r}: {stated[name][0]} and {place}. Name them, "
                f"as in one={stated[name][0]} other={place}. Files with one name are one source."
            )
        stated[name] = [place]
    return named_inputs(stated)


def _exists(text: str) -> bool:
    """Spark and Hive name folders `column=value`."""
    return Path(text).exists() or bool(has_magic(text) and glob(text, recursive=True))  # noqa: PTH207


def _own_name(place: Location) -> str:
    """`crm` for `crm.csv.gz`, `crm_*.csv`, `crm/*.csv` and `postgresql://host/crm`."""
    if isinstance(place, str):
        return unpacked_name(Path(unquote(place.partition("?")[0]).rstrip("/*"))).stem
    path = Path(str(place).strip()).expanduser()
    if path.is_dir():
        return path.name if path.name not in ("", "..") else path.resolve().name
    stem = unpacked_name(path).stem
    if has_magic(stem) and not path.exists():
        return _WILDCARDS.sub("", stem).strip("_-. ") or _own_name(path.parent)
    return stem
