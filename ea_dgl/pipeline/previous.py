"""The earlier result that a job's `previous` names, as far as it fits the job."""

from ea_dgl import __version__
from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.errors import InputError
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.pipeline.job import STAGE_NAMES, Job
from ea_dgl.pipeline.plan import Plan
from ea_dgl.pipeline.record import RECORD_FILE, RunRecord

type Previous = dict[str, Artifact] | str
"""Its artifacts by name, or why training must start from nothing."""

CARRIED = ("left", "right", "training", "validation", "model")


def previous_result(job: Job, plan: Plan) -> Previous | None:
    if not job.previous:
        return None
    if job.rerun and STAGE_NAMES.index(job.rerun) <= STAGE_NAMES.index("train"):
        return None
    if plan.model != "pairgraph":
        return "only pairgraph can start from an earlier result"
    # A schedule names its own output folder, which the first run has yet to fill.
    is_own = job.out and job.out.resolve() == job.previous.resolve()
    if is_own and not (job.previous / RECORD_FILE).exists():
        return "there is no earlier result yet"
    record = RunRecord.read(job.previous)
    if (release := record.versions["ea-dgl"]) != __version__:
        return f"the earlier result is from release {release}"
    before, now = _learned_under(record.plan), _learned_under(plan)
    if changed := [name for name in now if before.get(name) != now[name]]:
        return f"the {'model' if 'model' in changed else f'setting {changed[0]}'} has changed"
    try:
        return {name: record.artifact(name) for name in CARRIED}
    except InputError:
        return "parts of the earlier result are missing or damaged"


def _learned_under(plan: Plan) -> dict[str, object]:
    features = {name: plan.stage_settings.get(name) for name in FeatureSettings.model_fields}
    return {"model": plan.model, **plan.model_settings, **features}
