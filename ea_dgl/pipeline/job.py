"""What a user asks of `align`: the same fields on the command line, in Python, in a run file and
in the Prefect UI."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal, Self, get_args

from pydantic import Field, field_serializer

from ea_dgl.common.errors import InputError
from ea_dgl.formats.input_files import ReadOptions
from ea_dgl.pipeline.base_job import BaseJob
from ea_dgl.pipeline.places import INPUTS, Given, Input, Reading, checked_input, checked_reading

StageName = Literal["ingest", "split", "graph", "features", "train", "align", "evaluate", "report"]
STAGE_NAMES: tuple[StageName, ...] = get_args(StageName)


class Job(BaseJob):
    """One alignment."""

    command: ClassVar[str] = "align"
    stage_names: ClassVar[tuple[str, ...]] = STAGE_NAMES
    main_option: ClassVar[str] = "left"

    left: Input = Field(description="The left graph or table, or a benchmark folder.")
    right: Input | None = Field(None, description="The right graph or table.")
    left_attributes: Input | None = Field(None, description="The left entities' names and values.")
    right_attributes: Input | None = Field(None, description="The same for the right graph.")
    fold: int | None = Field(None, ge=1, description="Which split of a benchmark folder.")
    model: str = Field("pairgraph", description="The aligner.")
    decoder: str | None = Field(None, description="Turns scores into links; the model's own.")
    threshold: float | None = Field(None, description="The least score of a match.")
    device: Literal["auto", "cpu", "cuda"] = Field("auto", description="Where to train.")
    rerun: StageName | None = Field(None, description="Redo this stage and those after it.")
    read: Reading = Field(Reading(), description="How to read each input; else worked out.")

    @field_serializer("read")
    def _as_given(self, read: Reading) -> dict[str, Any]:
        return read.model_dump(exclude_defaults=True)

    def roles(self) -> tuple[str, ...]:
        return INPUTS

    def inputs(self) -> dict[str, Given]:
        return {role: given for role in INPUTS if (given := getattr(self, role))}

    def with_inputs(self, inputs: Mapping[str, Given]) -> Self:
        return self.model_copy(update=inputs)

    def read_options(self, role: str) -> ReadOptions:
        return dict[str, ReadOptions](self.read)[role]

    def choices(self) -> object:
        return self.threshold, self.types, self.fold, self.read

    def holder(self, role: str) -> str:
        """A benchmark folder holds what has no file of its own."""
        return "left" if self.right is None and not getattr(self, role) else role

    @classmethod
    def checked_inputs(cls, options: Mapping[str, Any]) -> dict[str, Any]:
        if options.get("left") is None:
            raise InputError("Give two graph files, or one benchmark folder.")
        given = (role for role in INPUTS if options.get(role) is not None)
        read = checked_reading(options.get("read", {}))
        return {role: checked_input(options[role]) for role in given} | {"read": read}


def make_job(options: Mapping[str, Any], config: Path | None = None) -> Job:
    """A job from a run file, if any, and the options that override it. None means not given."""
    return Job.from_options(options, config)
