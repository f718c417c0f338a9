"""A job's model, decoder and settings, checked and with every default filled in."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from ea_dgl.cache.artifact import Summary, Workspace
from ea_dgl.cache.recipe import Recipe
from ea_dgl.cache.store import Store
from ea_dgl.common.errors import unknown_name
from ea_dgl.common.settings import Settings, pick
from ea_dgl.decode.registry import decoder_module, reads_log_odds
from ea_dgl.decode.settings import DecodeSettings
from ea_dgl.evaluation.settings import EvaluateSettings
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.formats.settings import IngestSettings
from ea_dgl.models.registry import load_model, model_module
from ea_dgl.pipeline.job import Job
from ea_dgl.stages.split.settings import SplitSettings

STAGE_SETTINGS: tuple[type[Settings], ...] = (
    IngestSettings,
    SplitSettings,
    FeatureSettings,
    DecodeSettings,
    EvaluateSettings,
)


class Plan(BaseModel):
    model: str
    model_settings: dict[str, Any]
    stage_settings: dict[str, Any]
    features: list[str]
    scorer_type: str
    decoder: str
    log_odds: bool = False
    """A model declares that its scores are true log-odds by naming `belief` as its decoder."""

    @property
    def gives_probabilities(self) -> bool:
        """The one place that decides this. `align` records the answer for all who read a run."""
        return self.log_odds and reads_log_odds(self.decoder)


def make_plan(job: Job, store: Store) -> Plan:
    """Only the model's file knows its settings, and that loads torch. So the answer is cached."""
    model = job.model.lower()
    arguments = {"model": model, "given": job.settings}
    recipe = Recipe("plan", f"{__name__}:resolve", arguments, (model_module(model),))
    plan = Plan.model_validate(store.obtain(recipe)[0].summary)
    plan.decoder = (job.decoder or plan.decoder).lower()
    decoder_module(plan.decoder)
    return plan


def resolve(work: Workspace, model: str, given: Mapping[str, Any]) -> Summary:
    model_type = load_model(model)
    groups: list[type[Settings]] = [model_type.settings_type, *STAGE_SETTINGS]
    known = {key for group in groups for key in group.model_fields}
    for key in sorted(given.keys() - known):
        raise unknown_name("setting", key, known)
    values = {**model_type.stage_defaults, **model_type.settings_type.implied_by(given), **given}
    own, *others = (pick(group, values).model_dump(mode="json") for group in groups)
    stage_settings = {key: value for group in others for key, value in group.items()}
    scorer = model_type.scorer_type
    return Plan(
        model=model,
        model_settings=own,
        stage_settings=stage_settings,
        features=list(model_type.features_for(stage_settings | own)),
        scorer_type=f"{scorer.__module__}:{scorer.__name__}",
        decoder=model_type.decoder,
        log_odds=reads_log_odds(model_type.decoder),
    ).model_dump()
