"""A `resolve` job on its way through the stages."""

from collections.abc import Callable
from pathlib import Path

from ea_dgl.cache.artifact import Artifact
from ea_dgl.cache.recipe import Recipe
from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import pick
from ea_dgl.evaluation.settings import EvaluateSettings
from ea_dgl.formats.graph_files import GraphFiles
from ea_dgl.formats.settings import IngestSettings
from ea_dgl.pipeline.answers import bind_answers, usable_answers
from ea_dgl.pipeline.base_run import BaseRun
from ea_dgl.pipeline.inputs import KeptInput, keep_inputs
from ea_dgl.pipeline.issued_ids import check_earlier_result, lasting_clusters
from ea_dgl.pipeline.job import Job
from ea_dgl.pipeline.linkage import Linkage
from ea_dgl.pipeline.maker import Maker, Outcome
from ea_dgl.pipeline.naming import input_names, reading_lines
from ea_dgl.pipeline.plan import make_plan
from ea_dgl.pipeline.record import SOURCE, ResolveRecord
from ea_dgl.pipeline.resolve_job import ResolveJob, attributes_of
from ea_dgl.pipeline.sources import find_files
from ea_dgl.pipeline.steps import Steps
from ea_dgl.stages.split.settings import SplitSettings

_SPLIT = "ea_dgl.stages.split.clusters"


class ResolveRun(BaseRun[ResolveJob, ResolveRecord]):
    """A stage sees nothing that is not listed here, so the gold cannot reach the matching."""

    record_type = ResolveRecord

    def __init__(self, job: ResolveJob) -> None:
        super().__init__(job)
        for key in sorted(job.settings.keys() & SplitSettings.model_fields.keys()):
            hint = " Use --duplicates." if key == "many_to_one" else ""
            raise InputError(f"The setting {key} is for `align` only.{hint}")
        check_earlier_result(job)
        # Each pair of sources is matched as `align` would match it.
        self.plan = make_plan(
            Job(left=next(iter(job.sources.values())), settings=job.settings), self.store
        )

    @property
    def sources(self) -> dict[str, Artifact]:
        return {name: self.artifacts[SOURCE + name] for name in self.job.sources}

    def _find_inputs(self, scratch: Path | None) -> None:
        self.job.check()
        self._files = find_files(self.job, scratch)

    def _keep_inputs(self) -> dict[str, KeptInput]:
        return keep_inputs(self.job, self._files, self.store)

    def _make(self, stage: str, maker: Maker) -> dict[str, Outcome]:
        make: Callable[[Maker], dict[str, Outcome]] = getattr(self, f"_{stage}")
        return make(maker)

    def _ingest(self, maker: Maker) -> dict[str, Outcome]:
        settings, recipes = pick(IngestSettings, self.plan.stage_settings), {}
        for name in self.job.sources:
            files = GraphFiles(
                triples=self._files[name],
                attributes=self._files[attributes_of(name)] if name in self.job.attributes else (),
                types=tuple(sorted(set(self.job.types))),
            )
            arguments = {"side": name, "files": files, "settings": settings}
            recipes[SOURCE + name] = Recipe(
                "ingest", "ea_dgl.stages.ingest.stage:ingest", arguments
            )
        return self._add(maker.obtain_all(recipes))

    def _split(self, maker: Maker) -> dict[str, Outcome]:
        sources: dict[str, object] = {"sources": self.sources}
        answers, function = self._files.get("answers", ()), f"{_SPLIT}:join_answers"
        bound = bind_answers(self.job.out, ResolveRecord, answers, function, sources, maker)
        known = {
            "seeds": self._files.get("seeds", ()),
            "answers": usable_answers(bound[0]) if bound else answers,
        }
        recipes = {"known": Recipe("split", f"{_SPLIT}:known_pairs", sources | known)}
        if gold := self._files.get("gold"):
            recipes["gold"] = Recipe("split", f"{_SPLIT}:gold_clusters", sources | {"files": gold})
        return self._add(({"answers": bound} if bound else {}) | maker.obtain_all(recipes))

    def _duplicates(self, maker: Maker) -> dict[str, Outcome]:
        stated = self.job.stated_duplicates()
        self._linkage = Linkage(self.sources, self.artifacts["known"], stated, self.plan)
        steps = self._steps("duplicates", maker)
        self._linkage.duplicates(steps.obtain, steps.each)
        return steps.outcomes

    def _pairs(self, maker: Maker) -> dict[str, Outcome]:
        steps = self._steps("pairs", maker)
        self._linkage.pairs(steps.obtain, steps.each)
        return steps.outcomes

    def _cluster(self, maker: Maker) -> dict[str, Outcome]:
        steps = self._steps("cluster", maker)
        linkage = self._linkage.cluster(steps.obtain, steps.each)
        is_cached = all(cached for _, cached in steps.outcomes.values())
        clusters = lasting_clusters(self.job, self.sources, linkage, maker)
        made = self._add({"linkage": (linkage, is_cached), "clusters": clusters})
        function = "ea_dgl.stages.clusters.review:write_review"
        review = Recipe("cluster", function, self._arguments("known", "linkage"))
        return steps.outcomes | made | self._add({"review": maker.obtain(review)})

    def _evaluate(self, maker: Maker) -> dict[str, Outcome]:
        if "gold" not in self.artifacts:
            return {}
        arguments: dict[str, object] = {
            name: self.artifacts[name] for name in ("known", "clusters", "gold")
        }
        arguments["judging"] = pick(EvaluateSettings, self.plan.stage_settings)
        recipe = Recipe("evaluate", "ea_dgl.stages.clusters.evaluate:evaluate", arguments)
        return self._add({"metrics": maker.obtain(recipe)})

    def _report(self, maker: Maker) -> dict[str, Outcome]:
        records = self._arguments("linkage", "clusters") | {"prefer": self.job.prefer}
        report = self._arguments("known", "linkage", "clusters") | {
            "metrics": self.artifacts.get("metrics"),
            "readings": reading_lines(self.job, (own.summary for own in self.artifacts.values())),
            "input_names": input_names(self.job),
        }
        recipes = {
            "records": Recipe("report", "ea_dgl.stages.records:build_records", records),
            "report": Recipe("report", "ea_dgl.stages.report.clusters:report", report),
        }
        return self._add(maker.obtain_all(recipes))

    def _arguments(self, *names: str) -> dict[str, object]:
        return {"sources": self.sources, **{name: self.artifacts[name] for name in names}}

    def _steps(self, stage: str, maker: Maker) -> Steps:
        # One step already keeps this machine's cores busy, but not a cluster's.
        return Steps(stage, maker, in_threads=bool(self.job.scheduler))
