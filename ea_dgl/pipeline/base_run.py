"""The way of a job through its stages, whichever command it is of."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from ea_dgl.cache.artifact import Artifact, Progress
from ea_dgl.cache.store import Store
from ea_dgl.common.cluster import working_on
from ea_dgl.common.versions import installed_versions
from ea_dgl.pipeline.base_job import BaseJob
from ea_dgl.pipeline.disk import writing_to
from ea_dgl.pipeline.inputs import KeptInput
from ea_dgl.pipeline.maker import Maker, Obtain, Outcome, RunStep, directly
from ea_dgl.pipeline.output import Output, check_output_folder
from ea_dgl.pipeline.plan import Plan
from ea_dgl.pipeline.record import RECORD_FILE, BaseRecord, StageRecord
from ea_dgl.pipeline.release import Release, published, release

type Watcher = Callable[[str, int, int], None]
"""Told a stage's name, its steps done and its steps in all."""


class BaseRun[OwnJob: BaseJob, OwnRecord: BaseRecord](ABC):
    """Call `perform` for each of the job's `stage_names` in order, then `finish`.

    Within a `with` block, pruning spares its artifacts.
    """

    plan: Plan
    record_type: type[OwnRecord]

    def __init__(self, job: OwnJob) -> None:
        self._started = datetime.now(UTC)
        self.job = job.model_copy(update={"cache": job.cache_root})
        self.store = Store(job.cache_root)
        self._scratch: TemporaryDirectory[str] | None = None
        self._find_inputs(None)
        if job.out:
            check_output_folder(job.out)
        self.artifacts: dict[str, Artifact] = {}
        self.stages: dict[str, StageRecord] = {}
        self._inputs: dict[str, KeptInput] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.store.close()
        if self._scratch:
            self._scratch.cleanup()

    def perform(
        self,
        stage: str,
        progress: Progress = lambda *_: None,
        *,
        one_by_one: Obtain | None = None,
        run_step: RunStep = directly,
    ) -> StageRecord:
        """Take the stage's artifacts from the cache, or make them in threads.

        A caller that measures them gives `one_by_one`, which then gets each recipe in turn. A
        stage that has steps, such as one for each pair of sources, hands each to `run_step`.
        """
        start, order, rerun = time.perf_counter(), self.job.stage_names, self.job.rerun
        rebuild = rerun is not None and order.index(stage) >= order.index(rerun)
        with writing_to(self.store.root), working_on(self.job.scheduler, self.store.root):
            if stage == "ingest":
                # Copies of what URLs name last as long as the run.
                self._scratch = TemporaryDirectory(prefix="ea-dgl-")
                self._find_inputs(Path(self._scratch.name))
            outcomes = self._make(stage, Maker(self.store, rebuild, progress, one_by_one, run_step))
        if stage == "split" and self.job.out:
            # The last stage that reads them: they may well change during a long training.
            self._inputs = self._keep_inputs()
        self.stages[stage] = StageRecord(
            cached=all(cached for _, cached in outcomes.values()),
            seconds=round(time.perf_counter() - start, 3),
            artifacts={name: artifact.manifest.key for name, (artifact, _) in outcomes.items()},
        )
        return self.stages[stage]

    def complete(self, watch: Watcher) -> OwnRecord:
        """Every stage, and then `finish`."""
        for stage in self.job.stage_names:
            watch(stage, 0, 1)
            self.perform(stage, partial(watch, stage))
        return self.finish()

    def finish(self) -> OwnRecord:
        """Publish the result, if the job names an output folder. A withheld one is an error."""
        return published(self.release(self.job.out)) if self.job.out else self._record()

    def release(self, out: Path, scheduled_loss: float | None = None) -> Release[OwnRecord]:
        """Pruning will spare what the record in `out` names."""
        self.store.note_output(out / RECORD_FILE)
        return release(Output.of(self._record(), self.artifacts), out, scheduled_loss)

    @abstractmethod
    def _find_inputs(self, scratch: Path | None) -> None:
        """URLs are fetched into `scratch`. Without it, the job is only checked."""

    @abstractmethod
    def _make(self, stage: str, maker: Maker) -> dict[str, Outcome]:
        """All of the stage's artifacts. Those that later stages read go through `_add`."""

    @abstractmethod
    def _keep_inputs(self) -> dict[str, KeptInput]: ...

    def _add(self, outcomes: dict[str, Outcome]) -> dict[str, Outcome]:
        self.artifacts |= {name: artifact for name, (artifact, _) in outcomes.items()}
        return outcomes

    def _record(self) -> OwnRecord:
        return self.record_type(
            started=self._started,
            seconds=round((datetime.now(UTC) - self._started).total_seconds(), 3),
            job=self.job,
            plan=self.plan,
            versions=installed_versions(),
            stages=self.stages,
            summaries={name: artifact.summary for name, artifact in self.artifacts.items()},
            inputs=self._inputs,
        )


type AnyRun = BaseRun[Any, Any]
