"""How a graph's files are read: which attributes hold names, and which relations hold values."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from ea_dgl.common.settings import Settings

NAME_ATTRIBUTES = ("prefLabel", "label", "name", "title")
"""Best first."""


def _listed(value: object) -> object:
    if isinstance(value, str | int):
        return [name.strip() for name in str(value).split(",") if name.strip()]
    return value


Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
"""A list, or one text with commas."""


class IngestSettings(Settings):
    name_attribute: Names | None = Field(
        None, description="The attributes that hold names, in place of label, name or title."
    )
    names: bool = Field(True, description="Use names at all; off hides them from the model.")
    value_relations: Names | None = Field(
        None, description="The relations of a triples table that hold values; else worked out."
    )

    @property
    def name_attributes(self) -> tuple[str, ...]:
        return self.name_attribute or NAME_ATTRIBUTES
