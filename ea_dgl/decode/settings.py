"""The settings with which scores become candidates and links."""

from typing import Self

from pydantic import Field, model_validator

from ea_dgl.common.settings import Settings
from ea_dgl.scoring.distance import Distance


class DecodeSettings(Settings):
    top_k: int = Field(
        50, ge=10, le=1000, description="Candidates per entity that the decoder chooses among."
    )
    min_probability: float = Field(
        0.5, ge=0, le=1, description="The least probability of a match, if no threshold is given."
    )
    many_to_one: bool = Field(
        False, description="Several left entities may have the same right partner."
    )
    distance: Distance | None = Field(
        None, description="How embeddings are compared; the model's own by default."
    )
    csls_k: int = Field(10, ge=1, description="The best scores per entity that CSLS averages.")
    sinkhorn_sharpness: float = Field(
        50, gt=0, le=1e6, description="Sinkhorn starts from exp(sharpness x score)."
    )
    sinkhorn_rounds: int = Field(10, ge=1, le=1000, description="Rounds of Sinkhorn's scaling.")

    @model_validator(mode="after")
    def _csls_fits_the_candidates(self) -> Self:
        if self.csls_k > self.top_k:
            raise ValueError(f"csls_k={self.csls_k} needs a top_k at least as large.")
        return self
