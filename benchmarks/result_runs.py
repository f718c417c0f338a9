"""The runs behind the published models' figures: which are asked for, and what each gave.

cells/MODEL.yaml lists a model's rows. A row stands for its own run and, as it says, for the same
run untrained, on further folds, or with one setting varied. cells/MODEL.json records each run.
"""

import json
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

import yaml
from filelock import FileLock
from pydantic import BaseModel, ConfigDict

import ea_dgl
from ea_dgl.benchmark.cell import run_cell
from ea_dgl.common.code_version import code_version
from ea_dgl.decode.registry import decoder_module
from ea_dgl.models.registry import load_model, model_module
from ea_dgl.pipeline.base_job import default_cache
from ea_dgl.pipeline.job import STAGE_NAMES, Job, make_job
from ea_dgl.pipeline.run import Run

CELLS = Path(__file__).parent / "cells"
FOLDS = range(1, 6)
type Record = dict[str, Any]
Part = Literal["results", "presets", "embeddings", "ablations", "untrained", "folds", "studies"]


class ModelRun(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: str
    dataset: str
    fold: int = 1
    decoder: str | None = None
    settings: dict[str, Any] = {}

    @property
    def switches(self) -> list[str]:
        """As typed on the command line."""
        typed = [
            f"--set {key}={str(value).lower()}" for key, value in sorted(self.settings.items())
        ]
        typed += [f"--decoder {self.decoder}"] if self.decoder else []
        return typed + ([f"--fold {self.fold}"] if self.fold > 1 else [])

    @property
    def key(self) -> str:
        return " ".join([self.dataset, *self.switches])

    def with_settings(self, **settings: Any) -> Self:
        return self.model_copy(update={"settings": self.settings | settings})

    def recorded(self) -> Record | None:
        return self._records().get(self.key)

    def state(self) -> Literal["missing", "stale", "current"]:
        if not (record := self.recorded()):
            return "missing"
        return "current" if record["code"]["digest"] == self.code_digest() else "stale"

    def code_digest(self) -> str:
        """Of the model, its features, its decoder, the evaluation, and all that they import."""
        model = load_model(self.model)
        return _digest(
            model_module(self.model),
            *(f"ea_dgl.features.{kind}" for kind in model.features_for(self.settings)),
            decoder_module(self.decoder or model.decoder),
            "ea_dgl.stages.evaluate",
        )

    def measure(self, data: Path, device: str, *, timed: bool) -> None:
        """Only a `timed` run needs processes of its own, which take seconds to start."""
        code = {"digest": self.code_digest(), "commit": _commit()}
        options = self.model_dump(include={"model", "decoder", "settings"})
        fold = self.fold if self.fold > 1 else None
        job = make_job({"left": data / self.dataset, "device": device, "fold": fold, **options})
        cost = _cost_of(job) if timed else {}
        record = cost | _figures_of(job) | {"code": code, "device": device}
        with FileLock(default_cache() / "results.lock"):
            text = json.dumps(self._records() | {self.key: record}, indent=1, sort_keys=True)
            (CELLS / f"{self.model}.json").write_text(text + "\n", "utf-8")

    def _records(self) -> dict[str, Record]:
        path = CELLS / f"{self.model}.json"
        return json.loads(path.read_bytes()) if path.exists() else {}


class Row(ModelRun):
    variant: str = "default"
    table: Literal["results", "presets", "embeddings", "ablations"] = "results"
    published: str = ""
    of: str = "default"
    """The variant, on the same data, from which an ablation differs."""
    five_folds: bool = False
    studies: dict[str, list[int | float]] = {}
    """Settings to vary, one at a time."""

    def untrained(self) -> Self | None:
        trains = "epochs" in load_model(self.model).settings_type.model_fields
        return self.with_settings(epochs=0) if trains and self.table != "ablations" else None

    def folds(self) -> list[Self]:
        return [self.model_copy(update={"fold": fold}) for fold in FOLDS if self.five_folds]

    def study(self, setting: str) -> dict[float, Self]:
        """The point at the model's default is the row's own run."""
        model = load_model(self.model)
        field = model.settings_type.model_fields.get(setting)
        own = field.default if field else None
        return {
            value: self if value == own else self.with_settings(**{setting: value})
            for value in self.studies[setting]
        }

    def runs(self) -> Iterator[tuple[Part, Self]]:
        yield self.table, self
        if untrained := self.untrained():
            yield "untrained", untrained
        yield from (("folds", run) for run in self.folds())
        for setting in self.studies:
            yield from (("studies", run) for run in self.study(setting).values())


class FailedRunError(Exception):
    pass


def read_rows() -> list[Row]:
    paths = sorted(CELLS.glob("*.yaml"))
    return [Row(model=p.stem, **row) for p in paths for row in yaml.safe_load(p.read_bytes())]


def _cost_of(job: Job) -> Record:
    outcome = run_cell(job)
    if not outcome.cost:
        raise FailedRunError(outcome.error)
    return outcome.cost.model_dump()


def _figures_of(job: Job) -> Record:
    with Run(job) as run:
        for stage in STAGE_NAMES[: STAGE_NAMES.index("report")]:
            run.perform(stage)
    metrics, model = (run.artifacts[name].summary for name in ("metrics", "model"))
    ranks = {name: metrics[name] for name in ("test_candidates", "all_candidates")}
    return ranks | {name: model[name] for name in ("movement", "epochs") if name in model}


@cache
def _digest(*modules: str) -> str:
    return code_version(*modules)[:16]


@cache
def _commit() -> str:
    """That of the package in use, with a plus if it has been edited since. Else its release."""

    def git(*arguments: str) -> str:
        folder = Path(ea_dgl.__file__).parent
        return subprocess.check_output(["git", "-C", folder, *arguments], text=True).strip()

    try:
        return git("rev-parse", "--short", "HEAD") + "+" * bool(git("status", "--porcelain", "."))
    except (OSError, subprocess.CalledProcessError):
        return ea_dgl.__version__
