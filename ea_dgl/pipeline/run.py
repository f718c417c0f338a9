"""An `align` job on its way through the stages, and the start of any job."""

from dataclasses import replace
from pathlib import Path
from typing import cast, overload

from ea_dgl.common.settings import SIDES, pick
from ea_dgl.pipeline.answers import bind_answers, usable_answers
from ea_dgl.pipeline.base_run import AnyRun, BaseRun, Watcher
from ea_dgl.pipeline.chain import Chain
from ea_dgl.pipeline.inputs import KeptInput, keep_inputs
from ea_dgl.pipeline.job import Job, StageName
from ea_dgl.pipeline.maker import Maker, Outcome
from ea_dgl.pipeline.plan import make_plan
from ea_dgl.pipeline.record import ResolveRecord, RunRecord
from ea_dgl.pipeline.resolve_job import ResolveJob
from ea_dgl.pipeline.resolve_run import ResolveRun
from ea_dgl.pipeline.sources import find_sources
from ea_dgl.pipeline.threshold import check_threshold, check_threshold_is_reached
from ea_dgl.stages.split.settings import SplitSettings


class Run(BaseRun[Job, RunRecord]):
    record_type = RunRecord

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.plan = make_plan(job, self.store)
        check_threshold(job.threshold, self.plan)

    def _find_inputs(self, scratch: Path | None) -> None:
        self._sources = find_sources(self.job, scratch)
        self._links = self._sources.links

    def _make(self, stage: str, maker: Maker) -> dict[str, Outcome]:
        bound = self._bind_answers(maker) if stage == "split" else {}
        sources = replace(self._sources, links=self._links)
        recipes = Chain(self.job, self.plan, sources, self.artifacts).recipes(
            cast(StageName, stage)
        )
        outcomes = self._add(bound | maker.obtain_all(recipes))
        if stage == "align":
            check_threshold_is_reached(self.job.threshold, self.artifacts["alignment"])
        return outcomes

    def _keep_inputs(self) -> dict[str, KeptInput]:
        sources = self._sources
        return keep_inputs(self.job, sources.files, self.store, [sources.graphs, sources.links])

    def _bind_answers(self, maker: Maker) -> dict[str, Outcome]:
        """From here on, the answers are all those that the output folder has been given."""
        arguments: dict[str, object] = {side: self.artifacts[side] for side in SIDES}
        arguments["settings"] = pick(SplitSettings, self.plan.stage_settings)
        function, links = "ea_dgl.stages.split.answers:join_answers", self._sources.links
        bound = bind_answers(self.job.out, RunRecord, links.answers, function, arguments, maker)
        if not bound:
            return {}
        self._links = links.model_copy(update={"answers": usable_answers(bound[0])})
        return {"answers": bound}


def start_run(job: Job | ResolveJob) -> AnyRun:
    return Run(job) if isinstance(job, Job) else ResolveRun(job)


@overload
def run_in_process(job: Job, watch: Watcher = ...) -> RunRecord: ...
@overload
def run_in_process(job: ResolveJob, watch: Watcher = ...) -> ResolveRecord: ...
@overload
def run_in_process(job: Job | ResolveJob, watch: Watcher = ...) -> RunRecord | ResolveRecord: ...
def run_in_process(
    job: Job | ResolveJob, watch: Watcher = lambda *_: None
) -> RunRecord | ResolveRecord:
    with start_run(job) as run:
        return cast(RunRecord | ResolveRecord, run.complete(watch))
