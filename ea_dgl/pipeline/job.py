"""What a user asks for: the same fields on the command line, in Python, in a run file and in
the Prefect UI."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

import yaml
from platformdirs import user_cache_path
from pydantic import BaseModel, ConfigDict, Field

from ea_dgl.common.errors import InputError, unknown_name
from ea_dgl.common.settings import validated
from ea_dgl.features.settings import FeatureSettings

StageName: TypeAlias = Literal[
    "ingest", "split", "graph", "features", "train", "align", "evaluate", "report"
]
STAGE_NAMES: tuple[StageName, ...] = get_args(StageName)


class Job(BaseModel):
    """One alignment."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    left: Path = Field(description="The left graph's triples, or a benchmark folder.")
    right: Path | None = Field(None, description="The right graph's triples.")
    left_attributes: Path | None = Field(None, description="Rows of entity, attribute, value.")
    right_attributes: Path | None = Field(None, description="The same for the right graph.")
    seeds: Path | None = Field(None, description="Known links to learn from.")
    gold: Path | None = Field(None, description="Known links to score the result against.")
    answers: Path | None = Field(None, description="A review file, marked yes or no.")
    types: list[str] = Field([], description="Match only entities of these classes.")
    fold: int | None = Field(None, ge=1, description="Which split of a benchmark folder.")
    model: str = Field("pairgraph", description="The aligner.")
    decoder: str | None = Field(None, description="Turns scores into links; the model's own.")
    settings: dict[str, Any] = Field({}, description="Settings of the stages and the model.")
    threshold: float | None = Field(None, description="The least score of a match.")
    device: Literal["auto", "cpu", "cuda"] = Field("auto", description="Where to train.")
    rerun: StageName | None = Field(None, description="Redo this stage and those after it.")
    max_loss: float | None = Field(
        None, ge=0, le=1, description="Withhold a result that loses a larger share; 1 accepts any."
    )
    keep_results: int | None = Field(None, ge=1, description="Results to keep in the history.")
    cache: Path | None = Field(None, description="The cache folder; the user's by default.")
    out: Path | None = Field(None, description="The output folder.")

    @property
    def cache_root(self) -> Path:
        return self.cache or default_cache()

    def files(self) -> dict[str, Path]:
        return {name: value for name, value in self if isinstance(value, Path)}

    def anchored(self, folder: Path) -> "Job":
        """The same job with relative paths read from `folder`."""
        paths = {name: folder / path.expanduser() for name, path in self.files().items()}
        settings = dict(self.settings)
        for key, field in FeatureSettings.model_fields.items():
            if Path in get_args(field.annotation) and isinstance(settings.get(key), str | Path):
                settings[key] = str(folder / Path(settings[key]).expanduser())
        return self.model_copy(update=paths | {"settings": settings})


def default_cache() -> Path:
    return Path(os.environ.get("EA_DGL_CACHE") or user_cache_path("ea-dgl")).absolute()


def make_job(options: Mapping[str, Any], config: Path | None = None) -> Job:
    """A job from a run file, if any, and the options that override it. None means not given."""
    given = {name: value for name, value in options.items() if value is not None}
    if config:
        in_file = _read_run_file(config)
        job = _checked({"left": given.get("left")} | in_file).anchored(config.absolute().parent)
        settings = job.settings | given.get("settings", {})
        given = {name: getattr(job, name) for name in in_file} | given | {"settings": settings}
    return _checked(given).anchored(Path.cwd())


def _checked(options: Mapping[str, Any]) -> Job:
    for name in sorted(options.keys() - Job.model_fields.keys()):
        raise unknown_name("option", name, Job.model_fields)
    if options.get("left") is None:
        raise InputError("Give two graph files, or one benchmark folder.")
    return validated(Job, options, "option")


def _read_run_file(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes())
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
