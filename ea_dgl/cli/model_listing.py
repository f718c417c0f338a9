"""What `ea-dgl models` prints."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from ea_dgl.common.errors import InputError
from ea_dgl.decode.registry import DECODERS
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.models.registry import load_model, model_names
from ea_dgl.pipeline.plan import STAGE_SETTINGS
from ea_dgl.scoring.scorer import Scorer
from ea_dgl.train.model import Model


def print_models() -> None:
    rows = [("name", "needs", "decoder", "paper")]
    for name in model_names():
        try:
            model = load_model(name)
        except InputError as error:
            rows.append((name, "", "", str(error)))
        else:
            rows.append((name, _needs(model), model.decoder, model.paper))
    _print_section("Models (--model)", rows)
    _print_section("Decoders (--decoder)", DECODERS.items())
    print("`ea-dgl models NAME` explains a model's settings. Change one with --set KEY=VALUE.")


def print_model(name: str) -> None:
    model = load_model(name)
    facts = {"paper": model.paper, "needs": _needs(model), "decoder": model.decoder}
    _print_section(name, facts.items())
    own = model.settings_type.model_fields
    _print_section("Its settings (--set KEY=VALUE)", _explained(own, {}))
    if preset := model.settings_type.implied_by({"preset": "paper"}):
        changes = " ".join(f"{key}={_as_typed(value)}" for key, value in preset.items())
        _print_section("What preset=paper sets", [("", changes)])
    others = _explained(_stage_fields(model), model.stage_defaults)
    _print_section("Settings of the other stages", others)


def _needs(model: type[Model[Any]]) -> str:
    return ", ".join(model.needs) or model.needs_in_words


def _stage_fields(model: type[Model[Any]]) -> dict[str, FieldInfo]:
    """Those that can matter to this model, and are not its own too."""
    fields = {key: field for group in STAGE_SETTINGS for key, field in group.model_fields.items()}
    own = model.settings_type.model_fields
    defaults = {key: field.default for key, field in (fields | own).items()}
    left_out = set(own)
    for key in FeatureSettings.model_fields:
        kinds = model.features_for(defaults | {key: defaults[key] or "given"})
        if not any(key in FeatureSettings.read_by(kind) for kind in kinds):
            left_out.add(key)
    if model.scorer_type.measured_by is Scorer.measured_by:
        left_out.add("distance")
    return {key: field for key, field in fields.items() if key not in left_out}


def _explained(fields: dict[str, FieldInfo], defaults: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [
        (f"{key}={_as_typed(defaults.get(key, field.default))}", _meaning(field))
        for key, field in fields.items()
    ]


def _meaning(field: FieldInfo) -> str:
    kinds = (field.annotation, *get_args(field.annotation))
    choices = [str(c) for kind in kinds if get_origin(kind) is Literal for c in get_args(kind)]
    return (field.description or "") + (f" One of: {', '.join(choices)}." if choices else "")


def _as_typed(value: object) -> str:
    if value is None or value == ():
        return "(unset)"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _print_section(title: str, rows: Iterable[tuple[str, ...]]) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    for row in rows:
        table.add_row(*row)
    for column in table.columns[1:]:
        column.overflow = "fold"
    console = Console(markup=False, highlight=False)
    console.print(title, style="bold")
    console.print(Padding(table, (0, 0, 1, 2), expand=False))
