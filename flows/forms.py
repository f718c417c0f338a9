"""The schema from which Prefect's UI draws a flow's form, and by which its server checks a run."""

from typing import Any, TypeAlias

from prefect import Flow
from prefect.utilities.callables import parameter_schema

from ea_dgl.decode.registry import DECODERS
from ea_dgl.models.registry import model_names

Schema: TypeAlias = dict[str, Any]

# Optional in Python, but a worker's run has nowhere else to put its result.
_ALSO_REQUIRED = {"Job": ["out"]}
_NEXT_TO_REQUIRED = ("right", "out")
_NOTES = {("Job", "right"): "Required unless Left is a benchmark folder."}


def form_of(flow: Flow[..., Any]) -> Schema:
    schema: Schema = parameter_schema(flow).model_dump_for_openapi()
    for name, group in {"": schema, **schema.get("definitions", {})}.items():
        if "properties" in group:
            _arrange(name, group)
    return schema


def _arrange(group_name: str, group: Schema) -> None:
    fields = group["properties"]
    required = group["required"] = group.get("required", []) + _ALSO_REQUIRED.get(group_name, [])
    first = [name for name in fields if name in required or name in _NEXT_TO_REQUIRED]
    for position, name in enumerate(dict.fromkeys([*first, *fields])):
        field = _with_choices(name, _without_none(fields[name]), required=name in required)
        title = name.replace("_", " ").capitalize()
        # The UI itself marks only what is optional.
        field["title"] = f"{title} (Required)" if name in required else title
        if note := _NOTES.get((group_name, name)):
            field["description"] += f" {note}"
        fields[name] = field | {"position": position}


def _without_none(field: Schema) -> Schema:
    """The UI hides an optional field behind a tab that reads "None". This gives a plain field.

    The server still takes null for an optional field that has no default.
    """
    kinds = [kind for kind in field.get("anyOf", []) if kind != {"type": "null"}]
    if len(kinds) != 1 or "type" not in kinds[0] or field.get("default") is not None:
        return field
    return {**kinds[0], **_except(field, "anyOf", "default")}


def _with_choices(name: str, field: Schema, *, required: bool) -> Schema:
    """Each tab is one way to fill the field in. A worker may have models that are not here, so
    a name can also be typed."""
    unset = {} if required or "default" in field else {"Default": {"type": "null"}}
    kind = _except(field, "description", "default")
    if name == "models":
        tabs = {"Choose": kind | {"items": {"type": "string", "enum": ["all", *model_names()]}}}
        tabs["Type"] = kind
    elif name in ("model", "decoder"):
        names = model_names() if name == "model" else list(DECODERS)
        tabs = {"Choose": kind | {"enum": names}, "Type": kind}
    elif "enum" in field and unset:
        tabs = {"Choose": kind}
    else:
        return field
    choices = [{**tab, "title": title} for title, tab in (tabs | unset).items()]
    return _except(field, *kind) | {"anyOf": choices}


def _except(schema: Schema, *keys: str) -> Schema:
    return {key: value for key, value in schema.items() if key not in keys}
