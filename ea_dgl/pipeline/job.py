"""What a user asks for: the same fields on the command line, in Python, in a run file and in
the Prefect UI."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

import yaml
from platformdirs import user_cache_path
from pydantic import BaseModel, ConfigDict, Field, field_serializer

from ea_dgl.common.cluster import Address
from ea_dgl.common.errors import InputError, unknown_name
from ea_dgl.common.settings import validated
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.pipeline.places import (
    INPUTS,
    Given,
    Input,
    Reading,
    checked_input,
    checked_reading,
    places,
    with_paths,
)

StageName: TypeAlias = Literal[
    "ingest", "split", "graph", "features", "train", "align", "evaluate", "report"
]
STAGE_NAMES: tuple[StageName, ...] = get_args(StageName)


class Job(BaseModel):
    """One alignment."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True
    )

    left: Input = Field(description="The left graph or table, or a benchmark folder.")
    right: Input | None = Field(None, description="The right graph or table.")
    left_attributes: Input | None = Field(None, description="The left entities' names and values.")
    right_attributes: Input | None = Field(None, description="The same for the right graph.")
    seeds: Input | None = Field(None, description="Known links to learn from.")
    gold: Input | None = Field(None, description="Known links to score the result against.")
    answers: Input | None = Field(None, description="A review file, marked yes or no.")
    types: list[str] = Field([], description="Match only entities of these classes or tables.")
    fold: int | None = Field(None, ge=1, description="Which split of a benchmark folder.")
    model: str = Field("pairgraph", description="The aligner.")
    decoder: str | None = Field(None, description="Turns scores into links; the model's own.")
    settings: dict[str, Any] = Field({}, description="Settings of the stages and the model.")
    threshold: float | None = Field(None, description="The least score of a match.")
    device: Literal["auto", "cpu", "cuda"] = Field("auto", description="Where to train.")
    rerun: StageName | None = Field(None, description="Redo this stage and those after it.")
    previous: Path | None = Field(None, description="An earlier output folder to start from.")
    scheduler: Address | None = Field(None, description="The address of a Dask scheduler.")
    max_loss: float | None = Field(
        None, ge=0, le=1, description="Withhold a result that loses a larger share; 1 accepts any."
    )
    keep_results: int | None = Field(None, ge=1, description="Results to keep in the history.")
    read: Reading = Field(Reading(), description="How to read each input; else worked out.")
    cache: Path | None = Field(None, description="The cache folder; the user's by default.")
    out: Path | None = Field(None, description="The output folder.")

    @property
    def cache_root(self) -> Path:
        return self.cache or default_cache()

    @field_serializer("read")
    def _as_given(self, read: Reading) -> dict[str, Any]:
        return read.model_dump(exclude_defaults=True)

    def inputs(self) -> dict[str, Given]:
        return {option: given for option in INPUTS if (given := getattr(self, option))}

    def paths(self) -> list[Path]:
        """Those of the inputs."""
        every = (place for given in self.inputs().values() for place in places(given))
        return [place for place in every if isinstance(place, Path)]

    def with_paths(self, change: Callable[[Path, str], Path]) -> "Job":
        """`change` gets each path, of an input or of a folder, and its option's name."""
        given = self.inputs() | {name: own for name, own in self if isinstance(own, Path)}
        return self.model_copy(
            update={
                option: with_paths(own, lambda path, option=option: change(path, option))  # type: ignore[misc]
                for option, own in given.items()
            }
        )

    def anchored(self, folder: Path) -> "Job":
        """The same job with relative paths read from `folder`."""
        job = self.with_paths(lambda path, _: folder / path.expanduser())
        settings = dict(self.settings)
        for key, field in FeatureSettings.model_fields.items():
            if Path in get_args(field.annotation) and isinstance(settings.get(key), str | Path):
                settings[key] = str(folder / Path(settings[key]).expanduser())
        return job.model_copy(update={"settings": settings})


def default_cache() -> Path:
    return Path(os.environ.get("EA_DGL_CACHE") or user_cache_path("ea-dgl")).absolute()


def make_job(options: Mapping[str, Any], config: Path | None = None) -> Job:
    """A job from a run file, if any, and the options that override it. None means not given."""
    given = {name: value for name, value in options.items() if value is not None}
    if config:
        in_file = _read_run_file(config)
        job = _checked({"left": given.get("left")} | in_file).anchored(config.absolute().parent)
        settings = job.settings | given.get("settings", {})
        read = _merged(job.read.model_dump(exclude_defaults=True), given.get("read", {}))
        merged = {"settings": settings, "read": read}
        given = {name: getattr(job, name) for name in in_file} | given | merged
    return _checked(given).anchored(Path.cwd())


def _merged(base: Any, over: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(over, Mapping)):
        return over
    return {**base, **{key: _merged(base.get(key), value) for key, value in over.items()}}


def _checked(options: Mapping[str, Any]) -> Job:
    for name in sorted(options.keys() - Job.model_fields.keys()):
        raise unknown_name("option", name, Job.model_fields)
    if options.get("left") is None:
        raise InputError("Give two graph files, or one benchmark folder.")
    read = checked_reading(options.get("read", {}))
    # Here, since a later complaint would quote what was given, and that may hold a password.
    inputs = {
        name: checked_input(options[name]) for name in INPUTS if options.get(name) is not None
    }
    return validated(Job, {**options, **inputs, "read": read}, "option")


class _RunFileLoader(yaml.SafeLoader):
    """YAML's readers keep only the last of a repeated key, which would drop a file in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key for key, _ in node.value]
        for at, key in enumerate(keys):
            if key.value in (earlier.value for earlier in keys[:at]):
                problem = f"`{key.value}` is given twice; write several files as [one, other]"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def _read_run_file(path: Path) -> dict[str, Any]:
    try:
        content = yaml.load(path.read_bytes(), _RunFileLoader)
    except OSError as error:
        raise InputError(f"{error.strerror}.", path) from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "")
        raise InputError(f"not valid YAML ({problem}).", path, mark and mark.line + 1) from None
    if not isinstance(content, dict):
        raise InputError("expected lines of `option: value`.", path)
    return {
        str(name).replace("-", "_"): value for name, value in content.items() if value is not None
    }
