"""What an input option may hold: a path, a URL, or a list of them."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator, WithJsonSchema

from ea_dgl.common.errors import InputError, unknown_name
from ea_dgl.common.settings import Settings, validated
from ea_dgl.formats.input_files import ReadOptions
from ea_dgl.formats.locations import Location, location

type Given = Location | list[Location]


def checked_input(given: object) -> Given:
    items: Any = given if isinstance(given, list | tuple) else [given]
    if not items or not all(isinstance(item, str | os.PathLike) for item in items):
        raise InputError("An input is a path or a URL, or a list of them.")
    found = list(dict.fromkeys(map(location, items)))
    return found if len(found) > 1 else found[0]


def _written(given: Given) -> str | list[str]:
    return list(map(str, given)) if isinstance(given, list) else str(given)


Input = Annotated[
    Given,
    PlainValidator(checked_input),
    PlainSerializer(_written, when_used="json"),
    # A form gets a plain field. Several files fit in it as a folder or a pattern.
    WithJsonSchema({"type": "string"}),
]


class Reading(Settings):
    """How to read each input, where the data does not settle it."""

    left: ReadOptions = ReadOptions()
    right: ReadOptions = ReadOptions()
    left_attributes: ReadOptions = ReadOptions()
    right_attributes: ReadOptions = ReadOptions()
    seeds: ReadOptions = ReadOptions()
    gold: ReadOptions = ReadOptions()
    answers: ReadOptions = ReadOptions()


INPUTS = tuple(Reading.model_fields)


def checked_reading(given: object) -> Reading:
    if isinstance(given, Reading):
        return given
    if not isinstance(given, Mapping):
        raise InputError("`read` takes each input's options, as in {left: {id: rec_id}}.")
    inputs = {str(role).replace("-", "_"): options for role, options in given.items()}
    for role in sorted(inputs.keys() - INPUTS):
        raise unknown_name("input", role, INPUTS)
    return Reading(**{role: checked_options(options) for role, options in inputs.items()})


def checked_options(given: object) -> ReadOptions:
    if not isinstance(given, Mapping):
        raise InputError(f"Expected an input's options, such as {{id: rec_id}}, not {given!r}.")
    tables = given.get("tables")
    for options in (given, *(tables.values() if isinstance(tables, Mapping) else ())):
        for key in sorted(
            {*options} - {*ReadOptions.model_fields} if isinstance(options, Mapping) else ()
        ):
            raise unknown_name("reading option", str(key), ReadOptions.model_fields)
    return validated(ReadOptions, given, "reading option")


def places(given: Given | None) -> list[Location]:
    return given if isinstance(given, list) else [given] if given else []


def real_places(given: Given | None) -> list[Location]:
    """Equal for two spellings of the same files."""
    return [own.resolve() if isinstance(own, Path) else own for own in places(given)]


def with_paths(given: Given, change: Callable[[Path], Path]) -> Given:
    changed = [change(place) if isinstance(place, Path) else place for place in places(given)]
    return changed if isinstance(given, list) else changed[0]
