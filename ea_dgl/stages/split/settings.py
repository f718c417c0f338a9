"""The settings of the `split` stage."""

from pydantic import Field

from ea_dgl.common.settings import Settings


class SplitSettings(Settings):
    train_share: float | None = Field(
        None,
        ge=0,
        lt=1,
        description="Share of a benchmark's links given as seeds, in place of its own split.",
    )
    validation_share: float = Field(
        0,
        ge=0,
        lt=1,
        description="Share of the seeds kept for validation, unless a benchmark has its own.",
    )
    many_to_one: bool = Field(
        False, description="A graph may hold duplicates, so several links may share an entity."
    )
