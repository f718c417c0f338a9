"""What `--set KEY=VALUE` can change. Each stage sees only its own group, so only its own keys
invalidate its cache. A model adds one more group, and no key stands in two."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ea_dgl.common.errors import InputError

Side = Literal["left", "right"]
SIDES: tuple[Side, Side] = ("left", "right")
OTHER: dict[Side, Side] = {"left": "right", "right": "left"}


class Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )


class ModelSettings(Settings):
    seed: int = Field(0, ge=0, lt=2**32, description="The random seed.")

    @classmethod
    def implied_by(cls, given: Mapping[str, Any]) -> Mapping[str, Any]:
        """The defaults, of any group, that change with the given settings."""
        return {}


def validated[Checked: BaseModel](
    kind: type[Checked], values: Mapping[str, Any], noun: str = "setting"
) -> Checked:
    """Build `kind`, turning Pydantic's report into one sentence."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        message = fault["msg"].removeprefix("Value error, ")
        if not fault["loc"]:
            raise InputError(message) from None
        raise InputError(f"Bad {noun} {fault['loc'][0]}={fault['input']!r}: {message}.") from None


def pick[Checked: BaseModel](kind: type[Checked], values: Mapping[str, Any]) -> Checked:
    """Build one group from those of `values` that belong to it."""
    return validated(kind, {key: values[key] for key in values.keys() & kind.model_fields.keys()})
