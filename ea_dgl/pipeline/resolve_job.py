"""What a user asks of `resolve`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import BeforeValidator, Field, field_serializer

from ea_dgl.common.errors import InputError, unknown_name
from ea_dgl.formats.input_files import ReadOptions
from ea_dgl.formats.settings import Names
from ea_dgl.pipeline.base_job import KNOWN, BaseJob, command_of
from ea_dgl.pipeline.job import STAGE_NAMES, Job
from ea_dgl.pipeline.places import Given, Input, checked_input, checked_options, real_places
from ea_dgl.pipeline.run_file import read_run_file
from ea_dgl.pipeline.source_names import named_inputs

ResolveStage = Literal["ingest", "split", "duplicates", "pairs", "cluster", "evaluate", "report"]
RESOLVE_STAGES: tuple[ResolveStage, ...] = get_args(ResolveStage)
ALL_STAGES = tuple(dict.fromkeys([*STAGE_NAMES, *RESOLVE_STAGES]))
EVERY_SOURCE = "*"

_NamedInputs = Annotated[
    dict[str, Input],
    BeforeValidator(
        named_inputs,
        json_schema_input_type=Annotated[list[str], Field(title="List")]
        | Annotated[dict[str, str | list[str]], Field(title="By name")],
    ),
]
_BySource = Annotated[
    dict[str, bool],
    BeforeValidator(lambda given: given if isinstance(given, Mapping) else {EVERY_SOURCE: given}),
]


class ResolveJob(BaseJob):
    """Clusters over one or more sources."""

    command: ClassVar[str] = "resolve"
    stage_names: ClassVar[tuple[str, ...]] = RESOLVE_STAGES
    main_option: ClassVar[str] = "sources"
    merged_options: ClassVar[tuple[str, ...]] = (*BaseJob.merged_options, "duplicates")

    sources: _NamedInputs = Field(description="The graphs or tables, each as FILE or NAME=FILE.")
    attributes: _NamedInputs = Field({}, description="Names and values, each as SOURCE=FILE.")
    duplicates: _BySource = Field(
        {}, description="Whether a source holds duplicates, by its name or *; else estimated."
    )
    prefer: Names = Field((), description="The sources whose values win, best first; else a vote.")
    rerun: ResolveStage | None = Field(None, description="Redo this stage and those after it.")
    previous: Path | None = Field(None, description="An output folder whose cluster ids to keep.")
    read: dict[str, ReadOptions] = Field({}, description="How to read each input, by its name.")

    @field_serializer("read")
    def _as_given(self, read: dict[str, ReadOptions]) -> dict[str, Any]:
        return {role: options.model_dump(exclude_defaults=True) for role, options in read.items()}

    def roles(self) -> tuple[str, ...]:
        return (*self.sources, *map(attributes_of, self.sources), *KNOWN)

    def inputs(self) -> dict[str, Given]:
        attributes = {attributes_of(name): given for name, given in self.attributes.items()}
        known = {role: given for role in KNOWN if (given := getattr(self, role))}
        return self.sources | attributes | known

    def with_inputs(self, inputs: Mapping[str, Given]) -> Self:
        sources = {name: inputs.get(name, own) for name, own in self.sources.items()}
        values = {name: inputs.get(attributes_of(name), x) for name, x in self.attributes.items()}
        known = {role: inputs[role] for role in KNOWN if role in inputs}
        return self.model_copy(update={"sources": sources, "attributes": values, **known})

    def read_options(self, role: str) -> ReadOptions:
        return self.read.get(role, ReadOptions())

    def choices(self) -> object:
        return self.types, self.read, self.stated_duplicates()

    def stated_duplicates(self) -> dict[str, bool]:
        said = self.duplicates
        stated = {name: said.get(name, said.get(EVERY_SOURCE)) for name in self.sources}
        return {name: holds for name, holds in stated.items() if holds is not None}

    def check(self) -> None:
        """That the options agree with each other."""
        if not self.sources:
            raise InputError("Give one or more sources.")
        self._check_names()
        stated = self.duplicates.keys() - {EVERY_SOURCE}
        for name in sorted({*self.attributes, *stated, *self.prefer} - self.sources.keys()):
            raise unknown_name("source", name, self.sources)
        for role in sorted(self.read.keys() - self.inputs().keys()):
            raise unknown_name("input", role, self.inputs())
        seen: dict[object, str] = {}
        for name, given in self.sources.items():
            key = repr((real_places(given), self.read_options(name)))
            if (first := seen.setdefault(key, name)) != name:
                raise InputError(
                    f"The sources {first!r} and {name!r} are the same data. To find its "
                    "duplicates, give it once. If it holds two sources, pick one for each with "
                    f"--read {name}.sheet=NAME or --read {name}.only=TABLE."
                )

    def _check_names(self) -> None:
        taken = {*KNOWN, EVERY_SOURCE, *map(attributes_of, self.attributes)}
        for name in sorted(self.sources.keys() & taken):
            raise InputError(
                f"A source cannot be called {name!r}, as another input is. Give it as NAME=FILE."
            )

    @classmethod
    def checked_inputs(cls, options: Mapping[str, Any]) -> dict[str, Any]:
        if not (sources := named_inputs(options.get("sources") or [])):
            raise InputError("Give one or more sources.")
        read = options.get("read", {})
        if not isinstance(read, Mapping):
            raise InputError("`read` takes each input's options, as in {crm: {id: rec_id}}.")
        return {
            "sources": sources,
            "attributes": named_inputs(options.get("attributes") or []),
            "read": {str(role): checked_options(own) for role, own in read.items()},
        } | {role: checked_input(options[role]) for role in KNOWN if options.get(role) is not None}


def attributes_of(source: str) -> str:
    """The role of its attribute files."""
    return f"{source}_attributes"


def job_in(run_file: Path) -> Job | ResolveJob:
    """Of whichever kind the file describes."""
    is_resolve = command_of(read_run_file(run_file)) == ResolveJob.command
    return (ResolveJob if is_resolve else Job).from_options({}, run_file)
