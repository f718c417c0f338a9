"""A sweep's cells. Every name and value is checked here, before anything is trained."""

from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from ea_dgl.benchmark.sweep import Sweep
from ea_dgl.cache.store import Store
from ea_dgl.common.errors import InputError, unknown_name
from ea_dgl.models.registry import model_names
from ea_dgl.pipeline.job import Job, make_job
from ea_dgl.pipeline.plan import make_plan
from ea_dgl.pipeline.sources import find_sources

MOST_CELLS = 10_000
_OPTIONS = ("decoder", "threshold")
"""Options of a job that a sweep may treat as settings."""


@dataclass(frozen=True)
class Cell:
    dataset: str
    varied: dict[str, Any]
    """Its values of the grid's settings, less those that its model does not have."""
    seed: int
    """The random seed, under the name that `benchmark.json` and the tables store."""
    job: Job

    @property
    def method(self) -> str:
        return f"{self.job.model} {label(self.varied)}".strip()

    @property
    def columns(self) -> dict[str, Any]:
        """What tells its row in a table from the others."""
        method = {"model": self.job.model, "settings": label(self.varied)}
        return {"dataset": self.dataset, **method, "fold": self.job.fold, "seed": self.seed}

    def __str__(self) -> str:
        fold = f"fold {self.job.fold}" if self.job.fold else ""
        parts = [self.dataset, self.job.model, label(self.varied), fold, f"seed {self.seed}"]
        return ", ".join(filter(None, parts))


def label(settings: Mapping[str, Any]) -> str:
    return " ".join(f"{key}={value}" for key, value in settings.items())


def make_cells(sweep: Sweep) -> list[Cell]:
    asked = [name.lower() for name in sweep.models]
    models = model_names() if "all" in asked else list(dict.fromkeys(asked))
    axes: list[Sized] = [sweep.datasets, models, sweep.folds, sweep.random_seeds]
    count = prod(max(len(axis), 1) for axis in [*axes, *sweep.grid.values()])
    if count > MOST_CELLS:
        raise InputError(f"This is {count:,} cells, and a benchmark takes at most {MOST_CELLS:,}.")
    datasets = {name: _dataset(path, sweep) for name, path in _named(sweep.datasets).items()}
    if sweep.folds and all(job.right for job in datasets.values()):
        raise InputError("Only benchmark folders have folds. Repeat a run file with random seeds.")
    cells: list[Cell] = []
    known = set(_OPTIONS)
    for name, base in datasets.items():
        with Store(base.cache_root) as store:
            own = {model: _settings_of(model, base, store) for model in models or [base.model]}
            known = known.union(*own.values())
            _check_names(base, own.values(), store)
            for model, keys in own.items():
                cells += _cells(name, _for_model(base, model, keys, store), keys, sweep, store)
    for key in sorted({*sweep.grid, *sweep.settings} - known):
        raise unknown_name("setting", key, known)
    return cells


def _named(paths: Iterable[Path]) -> dict[str, Path]:
    """Each by as much of the end of its path as tells it from the others."""
    whole = {path.expanduser().resolve(): path.expanduser().absolute() for path in paths}
    named = {}
    for real, path in whole.items():
        others = [other.parts for other in whole if other != real]
        depth = 1
        while any(parts[-depth:] == real.parts[-depth:] for parts in others):
            depth += 1
        named["/".join(real.parts[-depth:])] = path
    return named


def _dataset(path: Path, sweep: Sweep) -> Job:
    options = {"cache": sweep.cache, "device": sweep.device}
    if path.is_file() and path.suffix.lower() not in (".yaml", ".yml", ".json"):
        raise InputError("expected a benchmark folder, or a run file that ends in .yaml.", path)
    job = make_job(options, path) if path.is_file() else make_job(options | {"left": path})
    fixed = {"cache": job.cache_root, "out": None, "rerun": sweep.rerun}
    job = job.model_copy(update=fixed)
    if not find_sources(job).links.has_test_links:
        raise InputError("a benchmark needs links to test on, but this names no `gold`.", path)
    return job


def _defaults(model: str, job: Job, store: Store) -> tuple[set[str], set[str]]:
    """The names of the model's settings, and of the stages'."""
    plan = make_plan(job.model_copy(update={"model": model, "settings": {}}), store)
    return set(plan.model_settings), set(plan.stage_settings)


def _settings_of(model: str, job: Job, store: Store) -> set[str]:
    return set.union(*_defaults(model, job, store))


def _check_names(base: Job, known: Iterable[set[str]], store: Store) -> None:
    """A mistyped setting in a run file must not pass for another model's."""
    if base.settings:
        names = _settings_of(base.model, base, store).union(*known)
        for key in sorted(base.settings.keys() - names):
            raise unknown_name("setting", key, names)


def _for_model(base: Job, model: str, keys: set[str], store: Store) -> Job:
    """What a run file chose for the model that it names is not forced on the others."""
    changes: dict[str, Any] = {"model": model.lower()}
    if "model" in base.model_fields_set and base.model.lower() != model.lower():
        keys = _defaults(model, base, store)[1]
        changes |= dict.fromkeys(_OPTIONS)
    return base.model_copy(update=changes | {"settings": _only(keys, base.settings)})


def _cells(dataset: str, base: Job, keys: set[str], sweep: Sweep, store: Store) -> Iterator[Cell]:
    keys = {*keys, *_OPTIONS}
    grid = _only(keys, sweep.grid)
    folds: list[int | None] = [None] if base.right else [*sweep.folds] or [base.fold or 1]
    random_seeds = [{"seed": number} for number in sweep.random_seeds] or [{}]
    seen = set()
    for values, fold, random_seed in product(product(*grid.values()), folds, random_seeds):
        given = base.settings | _only(keys, sweep.settings) | dict(zip(grid, values, strict=True))
        options = {key: given.pop(key) for key in _OPTIONS if key in given}
        job = make_job(dict(base) | options | {"fold": fold, "settings": given | random_seed})
        # Refuses a fold that the folder lacks.
        find_sources(job)
        plan = make_plan(job, store)
        used = plan.stage_settings | plan.model_settings
        used |= {"decoder": plan.decoder, "threshold": job.threshold}
        cell = Cell(dataset, {key: used[key] for key in grid}, used["seed"], job)
        # One value written twice is not two runs.
        if str(cell) not in seen:
            seen.add(str(cell))
            yield cell


def _only(keys: set[str], values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key in keys}
