"""`preset=paper`: a published model's own settings and schedule, in place of our fast defaults."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field, model_validator

from ea_dgl.common.settings import ModelSettings


class PresetSettings(ModelSettings):
    paper_preset: ClassVar[Mapping[str, Any]]
    """Settings of the model and of the other stages. The model's docstring gives their source."""

    preset: Literal["fast", "paper"] = Field(
        "fast", description="These defaults, or the paper's far slower settings and schedule."
    )

    @classmethod
    def implied_by(cls, given: Mapping[str, Any]) -> Mapping[str, Any]:
        return cls.paper_preset if str(given.get("preset")).lower() == "paper" else {}

    @model_validator(mode="before")
    @classmethod
    def _with_preset(cls, given: dict[str, Any]) -> dict[str, Any]:
        implied = {k: value for k, value in cls.implied_by(given).items() if k in cls.model_fields}
        return implied | given | {"preset": str(given.get("preset", "fast")).lower()}
