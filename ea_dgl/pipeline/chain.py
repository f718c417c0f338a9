"""Which artifacts each stage makes, and from what. A stage sees nothing that is not listed here,
so nothing else can invalidate it, and no test link can reach a model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ea_dgl.cache.artifact import Artifact
from ea_dgl.cache.recipe import Recipe
from ea_dgl.common.settings import pick
from ea_dgl.decode.registry import decoder_module
from ea_dgl.decode.settings import DecodeSettings
from ea_dgl.evaluation.settings import EvaluateSettings
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.formats.settings import IngestSettings
from ea_dgl.models.registry import model_module
from ea_dgl.pipeline.device import narrowed
from ea_dgl.pipeline.job import Job, StageName
from ea_dgl.pipeline.naming import input_names, reading_lines
from ea_dgl.pipeline.plan import Plan
from ea_dgl.pipeline.previous import previous_result
from ea_dgl.pipeline.sources import Sources
from ea_dgl.stages.split.settings import SplitSettings

type Recipes = dict[str, Recipe]
"""By the name of the artifact that each makes."""


def feature_recipe(
    kind: str, left: Artifact, right: Artifact, settings: FeatureSettings, device: str = "cpu"
) -> Recipe:
    own = settings.for_kind(kind)
    arguments = {"left": left, "right": right, "kind": kind, "settings": own}
    if own.sentence_model:
        arguments["device"] = narrowed(device)
    function = "ea_dgl.stages.features:build_features"
    return Recipe("features", function, arguments, (f"ea_dgl.features.{kind}",))


def graph_recipe(left: Artifact, right: Artifact) -> Recipe:
    return Recipe("graph", "ea_dgl.stages.graph:build_graph", {"left": left, "right": right})


def train_recipe(plan: Plan, made: Mapping[str, Artifact], device: str, **more: object) -> Recipe:
    """`made` has both sides, their graph and features, and the training and validation links."""
    arguments = {name: made[name] for name in ("left", "right", "graph", "training", "validation")}
    own = {
        "features": {kind: made[kind] for kind in plan.features},
        "model": plan.model,
        "settings": plan.model_settings,
        "device": narrowed(device),
    }
    code = (model_module(plan.model),)
    return Recipe("train", "ea_dgl.stages.train.stage:train", {**arguments, **own, **more}, code)


@dataclass(frozen=True)
class Chain:
    job: Job
    plan: Plan
    sources: Sources
    artifacts: Mapping[str, Artifact]
    """Those made so far."""

    def recipes(self, stage: StageName) -> Recipes:
        describe: Callable[[], Recipes] = getattr(self, stage)
        return describe()

    def ingest(self) -> Recipes:
        settings = pick(IngestSettings, self.plan.stage_settings)
        return {
            side: Recipe(
                "ingest",
                "ea_dgl.stages.ingest.stage:ingest",
                {"side": side, "files": files, "settings": settings},
            )
            for side, files in self.sources.graphs.items()
        }

    def split(self) -> Recipes:
        links = self.sources.links
        parts = dict.fromkeys(["training", "validation"], links.without_gold())
        if links.has_test_links:
            parts["test"] = links
        shared = self._inputs("left", "right") | {
            "settings": pick(SplitSettings, self.plan.stage_settings)
        }
        return {
            part: Recipe(
                "split", f"ea_dgl.stages.split.stage:{part}_links", shared | {"files": files}
            )
            for part, files in parts.items()
        }

    def graph(self) -> Recipes:
        return {"graph": graph_recipe(self.artifacts["left"], self.artifacts["right"])}

    def features(self) -> Recipes:
        settings = pick(FeatureSettings, self.plan.stage_settings)
        left, right = self.artifacts["left"], self.artifacts["right"]
        return {
            kind: feature_recipe(kind, left, right, settings, self.job.device)
            for kind in self.plan.features
        }

    def train(self) -> Recipes:
        previous = previous_result(self.job, self.plan)
        more = {"previous": previous} if previous else {}
        return {"model": train_recipe(self.plan, self.artifacts, self.job.device, **more)}

    def align(self) -> Recipes:
        inputs = self._inputs("left", "right") | {
            "threshold": self.job.threshold,
            "probabilities": self.plan.gives_probabilities,
            "log_odds": self.plan.log_odds,
            "names": None if self.plan.log_odds else self.artifacts.get("name_vectors"),
        }
        return {"alignment": self._decoding("align", "ea_dgl.stages.align.stage:align", inputs)}

    def evaluate(self) -> Recipes:
        if "test" not in self.artifacts:
            return {}
        inputs = self._inputs("left", "right", "alignment", "test")
        inputs["judging"] = pick(EvaluateSettings, self.plan.stage_settings)
        return {"metrics": self._decoding("evaluate", "ea_dgl.stages.evaluate:evaluate", inputs)}

    def report(self) -> Recipes:
        readings = reading_lines(self.job, (own.summary for own in self.artifacts.values()))
        arguments = {**self.artifacts, "input_names": input_names(self.job), "readings": readings}
        return {"report": Recipe("report", "ea_dgl.stages.report.stage:report", arguments)}

    def _inputs(self, *names: str) -> dict[str, object]:
        return {name: self.artifacts[name] for name in names}

    def _decoding(self, stage: StageName, function: str, inputs: dict[str, object]) -> Recipe:
        arguments = self._inputs("model", "training", "validation") | {
            "scorer_type": self.plan.scorer_type,
            "decoder": self.plan.decoder,
            "settings": pick(DecodeSettings, self.plan.stage_settings),
        }
        code = (self.plan.scorer_type.partition(":")[0], decoder_module(self.plan.decoder))
        return Recipe(stage, function, arguments | inputs, code)
