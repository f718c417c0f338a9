"""What the jobs of `align` and `resolve` share: options, inputs and run files."""

import os
from abc import abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Self, get_args

from platformdirs import user_cache_path
from pydantic import BaseModel, ConfigDict, Field

from ea_dgl.common.cluster import Address
from ea_dgl.common.errors import InputError, unknown_name
from ea_dgl.common.settings import validated
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.formats.input_files import ReadOptions
from ea_dgl.pipeline.places import Given, Input, places, with_paths
from ea_dgl.pipeline.run_file import read_run_file

KNOWN = ("seeds", "gold", "answers")
"""The inputs that say which entities are the same."""


class BaseJob(BaseModel):
    """An input goes by its role, such as `left`, `seeds` or the name of a source."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True
    )
    command: ClassVar[str]
    stage_names: ClassVar[tuple[str, ...]]
    main_option: ClassVar[str]
    """The one that every job of this kind has."""
    merged_options: ClassVar[tuple[str, ...]] = ("settings", "read")
    """Their entries add to a run file's. Any other option replaces the run file's."""

    seeds: Input | None = Field(None, description="Known links to learn from.")
    gold: Input | None = Field(None, description="Known links to score the result against.")
    answers: Input | None = Field(None, description="A review file, marked yes or no.")
    types: list[str] = Field([], description="Match only entities of these classes or tables.")
    settings: dict[str, Any] = Field({}, description="Settings of the stages and the model.")
    rerun: str | None = None
    previous: Path | None = Field(None, description="An earlier output folder to start from.")
    scheduler: Address | None = Field(None, description="The address of a Dask scheduler.")
    max_loss: float | None = Field(
        None, ge=0, le=1, description="Withhold a result that loses a larger share; 1 accepts any."
    )
    keep_results: int | None = Field(None, ge=1, description="Results to keep in the history.")
    cache: Path | None = Field(None, description="The cache folder; the user's by default.")
    out: Path | None = Field(None, description="The output folder.")

    @property
    def cache_root(self) -> Path:
        return self.cache or default_cache()

    @abstractmethod
    def roles(self) -> tuple[str, ...]:
        """Those of all the inputs that it could have, in order."""

    @abstractmethod
    def inputs(self) -> dict[str, Given]:
        """By role."""

    @abstractmethod
    def with_inputs(self, inputs: Mapping[str, Given]) -> Self:
        """The same job with these in place of its own."""

    @abstractmethod
    def read_options(self, role: str) -> ReadOptions: ...

    @abstractmethod
    def choices(self) -> object:
        """The options, besides inputs and settings, that decide what is matched."""

    @classmethod
    @abstractmethod
    def checked_inputs(cls, options: Mapping[str, Any]) -> dict[str, Any]:
        """Those of the options that name inputs or say how to read them."""

    def holder(self, role: str) -> str:
        """The role of the input that holds this one."""
        return role

    def paths(self) -> list[Path]:
        """Those of the inputs."""
        every = (place for given in self.inputs().values() for place in places(given))
        return [place for place in every if isinstance(place, Path)]

    def with_paths(self, change: Callable[[Path, str], Path]) -> Self:
        """`change` gets each path, of an input or of a folder, and its role or option."""
        inputs = {
            role: with_paths(given, lambda path, role=role: change(path, role))  # type: ignore[misc]
            for role, given in self.inputs().items()
        }
        folders = {
            option: change(folder, option)
            for option in ("previous", "cache", "out")
            if (folder := getattr(self, option))
        }
        return self.with_inputs(inputs).model_copy(update=folders)

    def anchored(self, folder: Path) -> Self:
        """The same job with relative paths read from `folder`."""
        job = self.with_paths(lambda path, _: folder / path.expanduser())
        settings = dict(self.settings)
        for key, field in FeatureSettings.model_fields.items():
            if Path in get_args(field.annotation) and isinstance(settings.get(key), str | Path):
                settings[key] = str(folder / Path(settings[key]).expanduser())
        return job.model_copy(update={"settings": settings})

    @classmethod
    def from_options(cls, options: Mapping[str, Any], config: Path | None = None) -> Self:
        """From a run file, if any, and the options that override it. None means not given."""
        given = {name: value for name, value in options.items() if value is not None}
        if config:
            in_file = read_run_file(config)
            _check_command(cls.command, in_file, config)
            job = cls._checked({cls.main_option: given.get(cls.main_option)} | in_file)
            job = job.anchored(config.absolute().parent)
            written = job.model_dump(include=set(cls.merged_options))
            merged = {name: _merged(own, given.get(name, {})) for name, own in written.items()}
            given = {name: getattr(job, name) for name in in_file} | given | merged
        return cls._checked(given).anchored(Path.cwd())

    @classmethod
    def _checked(cls, options: Mapping[str, Any]) -> Self:
        for name in sorted(options.keys() - cls.model_fields.keys()):
            raise unknown_name("option", name, cls.model_fields)
        # First, since a later complaint would quote what was given, and that may hold a password.
        return validated(cls, {**options, **cls.checked_inputs(options)}, "option")


def default_cache() -> Path:
    return Path(os.environ.get("EA_DGL_CACHE") or user_cache_path("ea-dgl")).absolute()


def command_of(options: Mapping[str, Any]) -> str | None:
    """Which command a run file is for, if it shows."""
    return "resolve" if "sources" in options else "align" if "left" in options else None


def _check_command(command: str, in_file: Mapping[str, Any], config: Path) -> None:
    if (meant := command_of(in_file)) not in (None, command):
        raise InputError(f"a run file for `ea-dgl {meant}`, and not for `{command}`.", config)


def _merged(base: Any, over: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(over, Mapping)):
        return over
    return {**base, **{key: _merged(base.get(key), value) for key, value in over.items()}}
