"""The settings with which names and values become arrays."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from ea_dgl.common.settings import Settings


class FeatureSettings(Settings):
    name_dimensions: int = Field(
        300, ge=8, le=4096, description="The length of name vectors hashed from character n-grams."
    )
    word_vectors: Path | None = Field(
        None, description="Make name vectors from this GloVe or fastText text file."
    )
    sentence_model: str | None = Field(
        None, description="Make name vectors with this sentence-transformers model."
    )
    relation_seeds: Path | None = Field(
        None, description="A file of left and right relations that mean the same, for mugnn."
    )

    @model_validator(mode="after")
    def _one_source_of_name_vectors(self) -> Self:
        if self.word_vectors and self.sentence_model:
            raise ValueError("Set word_vectors or sentence_model, not both.")
        return self

    @classmethod
    def read_by(cls, kind: str) -> set[str]:
        """The settings that this kind of feature reads."""
        if kind in ("name_vectors", "literal_words"):
            return cls.model_fields.keys() - {"relation_seeds"}
        return {"relation_seeds"} if kind == "shared_terms" else set()

    def for_kind(self, kind: str) -> Self:
        """Without the settings that this kind does not read, so that they cannot invalidate it."""
        return type(self)(**self.model_dump(include=self.read_by(kind)))
