"""One job on its way through the stages."""

import platform
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol, Self, TypeAlias

from ea_dgl import __version__
from ea_dgl.cache.artifact import Artifact, Progress
from ea_dgl.cache.recipe import Recipe
from ea_dgl.cache.store import Store
from ea_dgl.common.cluster import working_on
from ea_dgl.common.settings import SIDES, pick
from ea_dgl.common.threads import side_by_side
from ea_dgl.pipeline.answers import bind_answers, usable_answers
from ea_dgl.pipeline.chain import Chain
from ea_dgl.pipeline.disk import writing_to
from ea_dgl.pipeline.inputs import KeptInput, keep_inputs
from ea_dgl.pipeline.job import STAGE_NAMES, Job, StageName
from ea_dgl.pipeline.output import Output, check_output_folder
from ea_dgl.pipeline.plan import make_plan
from ea_dgl.pipeline.record import RECORD_FILE, RunRecord, StageRecord
from ea_dgl.pipeline.release import Release, published, release
from ea_dgl.pipeline.sources import find_sources
from ea_dgl.pipeline.threshold import check_threshold, check_threshold_is_reached
from ea_dgl.stages.split.settings import SplitSettings

Watcher: TypeAlias = Callable[[StageName, int, int], None]
"""Told a stage's name, its steps done and its steps in all."""


class Obtain(Protocol):
    def __call__(self, recipe: Recipe, *, rebuild: bool) -> tuple[Artifact, bool]:
        """The recipe's artifact, and whether it was cached."""


class Run:
    """Call `perform` for each of `STAGE_NAMES` in order, then `finish`.

    Within a `with` block, pruning spares its artifacts.
    """

    def __init__(self, job: Job) -> None:
        self._started = datetime.now(UTC)
        self.job = job.model_copy(update={"cache": job.cache_root})
        self.store = Store(job.cache_root)
        self._sources = sources = find_sources(job)
        self._scratch: TemporaryDirectory[str] | None = None
        if job.out:
            check_output_folder(job.out)
        self.plan = make_plan(job, self.store)
        check_threshold(job.threshold, self.plan)
        self.artifacts: dict[str, Artifact] = {}
        self.stages: dict[StageName, StageRecord] = {}
        self._inputs: dict[str, KeptInput] = {}
        self._chain = Chain(job, self.plan, sources, self.artifacts)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.store.close()
        if self._scratch:
            self._scratch.cleanup()

    def perform(
        self,
        stage: StageName,
        progress: Progress = lambda *_: None,
        *,
        one_by_one: Obtain | None = None,
    ) -> StageRecord:
        """Take the stage's artifacts from the cache, or make them in threads.

        A caller that measures them gives `one_by_one`, which then gets each recipe in turn.
        """
        start = time.perf_counter()
        rerun = self.job.rerun
        rebuild = rerun is not None and STAGE_NAMES.index(stage) >= STAGE_NAMES.index(rerun)
        obtain = partial(self.store.obtain, rebuild=rebuild, progress=progress)
        with writing_to(self.store.root), working_on(self.job.scheduler, self.store.root):
            if stage == "ingest":
                self._fetch()
            outcomes = self._bind_answers(rebuild=rebuild) if stage == "split" else {}
            recipes = self._chain.recipes(stage)
            if one_by_one:
                obtained = [one_by_one(recipe, rebuild=rebuild) for recipe in recipes.values()]
            else:
                obtained = side_by_side(*(partial(obtain, recipe) for recipe in recipes.values()))
        outcomes |= dict(zip(recipes, obtained, strict=True))
        made = {name: artifact for name, (artifact, _) in outcomes.items()}
        self.artifacts |= made
        keys = {name: artifact.manifest.key for name, artifact in made.items()}
        all_cached = all(cached for _, cached in outcomes.values())
        if stage == "split" and self.job.out:
            # The last stage that reads them: they may well change during a long training.
            self._inputs = keep_inputs(self.job, self._sources, self.store)
        if stage == "align":
            check_threshold_is_reached(self.job.threshold, self.artifacts["alignment"])
        seconds = round(time.perf_counter() - start, 3)
        self.stages[stage] = StageRecord(cached=all_cached, seconds=seconds, artifacts=keys)
        return self.stages[stage]

    def finish(self) -> RunRecord:
        """Publish the result, if the job names an output folder. A withheld one is an error."""
        return published(self.release(self.job.out)) if self.job.out else self._record()

    def release(self, out: Path, scheduled_loss: float | None = None) -> Release:
        """Pruning will spare what the record in `out` names."""
        self.store.note_output(out / RECORD_FILE)
        return release(Output.of(self._record(), self.artifacts), out, scheduled_loss)

    def _fetch(self) -> None:
        """Copies of what URLs name last as long as the run."""
        self._scratch = TemporaryDirectory(prefix="ea-dgl-")
        self._sources = find_sources(self.job, Path(self._scratch.name))
        self._chain = replace(self._chain, sources=self._sources)

    def _bind_answers(self, *, rebuild: bool) -> dict[str, tuple[Artifact, bool]]:
        """From here on, the answers are all those that the output folder has been given."""
        arguments: dict[str, object] = {side: self.artifacts[side] for side in SIDES}
        arguments["settings"] = pick(SplitSettings, self.plan.stage_settings)
        out, links = self.job.out, self._sources.links
        bound = out and bind_answers(out, links.answers, arguments, self.store, rebuild=rebuild)
        if not bound:
            return {}
        links = links.model_copy(update={"answers": usable_answers(bound[0])})
        self._chain = replace(self._chain, sources=replace(self._sources, links=links))
        return {"answers": bound}

    def _record(self) -> RunRecord:
        libraries = {name: version(name) for name in ("torch", "dgl", "polars", "numba", "numpy")}
        return RunRecord(
            started=self._started,
            seconds=round((datetime.now(UTC) - self._started).total_seconds(), 3),
            job=self.job,
            plan=self.plan,
            versions={"ea-dgl": __version__, "python": platform.python_version(), **libraries},
            stages=self.stages,
            summaries={name: artifact.summary for name, artifact in self.artifacts.items()},
            inputs=self._inputs,
        )


def run_in_process(job: Job, watch: Watcher = lambda *_: None) -> RunRecord:
    with Run(job) as run:
        for stage in STAGE_NAMES:
            watch(stage, 0, 1)
            run.perform(stage, partial(watch, stage))
        return run.finish()
