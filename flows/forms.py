"""The schema from which Prefect's UI draws a flow's form, and by which its server checks a run."""

from typing import Any

from prefect import Flow
from prefect.utilities.callables import parameter_schema

from ea_dgl.decode.registry import DECODERS
from ea_dgl.models.registry import model_names

type Schema = dict[str, Any]

# Optional in Python, but a worker's run has nowhere else to put its result.
_ALSO_REQUIRED = {"Job": ["out"], "ResolveJob": ["out"]}
_NEXT_TO_REQUIRED = ("right", "out")
_RARELY_CHANGED = ("rerun", "previous", "scheduler", "max_loss", "keep_results", "read", "cache")


def form_of(flow: Flow[..., Any], description: str) -> Schema:
    """The form's page does not show the deployment's `description`, so a field does."""
    notes = {
        "right": "Required unless Left is a benchmark folder.",
        "device": f"This deployment: {description}",
    }
    schema: Schema = parameter_schema(flow).model_dump_for_openapi()
    for name, group in {"": schema, **schema.get("definitions", {})}.items():
        if "properties" in group:
            _arrange(group, _ALSO_REQUIRED.get(name, []), notes)
    return schema


def _arrange(group: Schema, also_required: list[str], notes: dict[str, str]) -> None:
    fields = group["properties"]
    required = group["required"] = group.get("required", []) + also_required
    # A group with no required field, such as how to read each input, stays in its order.
    first = [name for name in fields if required and name in (*required, *_NEXT_TO_REQUIRED)]
    first.sort(key=lambda name: name == "out")
    first += [name for name in fields if required and name.endswith("attributes")]
    others = sorted(fields, key=lambda name: "rerun" in fields and name in _RARELY_CHANGED)
    for position, name in enumerate(dict.fromkeys([*first, *others])):
        field = _with_choices(name, _without_none(fields[name]), required=name in required)
        title = name.replace("_", " ").capitalize()
        # The UI itself marks only what is optional.
        field["title"] = f"{title} (Required)" if name in required else title
        if required and name in notes:
            field["description"] += f" {notes[name]}"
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
    tabs: dict[str, Any]
    if name == "models":
        tabs = {"Choose": kind | {"items": {"type": "string", "enum": ["all", *model_names()]}}}
        tabs["Type"] = kind
    elif name in ("model", "decoder"):
        names = model_names() if name == "model" else list(DECODERS)
        tabs = {"Choose": kind | {"enum": names}, "Type": kind}
    elif "enum" in field and unset:
        tabs = {"Choose": kind}
    elif field.get("type") == "boolean" and unset:
        # A switch would show "not given" as "no".
        tabs = unset | {"Yes": kind | {"const": True}, "No": kind | {"const": False}}
    elif "$ref" in field and not required:
        # A group of rarely used fields. Tabs are the UI's only way to fold it away.
        folded = {"Default": {"type": "object", "const": {}}, "Change": {"$ref": field["$ref"]}}
        return _except(field, "$ref", "default") | _tabs(folded)
    else:
        return field
    return _except(field, *kind) | _tabs(tabs | unset)


def _tabs(by_title: dict[str, Any]) -> Schema:
    return {"anyOf": [{**tab, "title": title} for title, tab in by_title.items()]}


def _except(schema: Schema, *keys: str) -> Schema:
    return {key: value for key, value in schema.items() if key not in keys}
