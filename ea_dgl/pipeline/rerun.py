"""The job that redoes one stage of an earlier run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ea_dgl.cache.artifact import Summary, Workspace
from ea_dgl.cache.layout import ARTIFACTS
from ea_dgl.cache.recipe import Recipe
from ea_dgl.cache.store import Store
from ea_dgl.common.errors import InputError, unknown_name
from ea_dgl.pipeline.answers import has_unsaved_answers
from ea_dgl.pipeline.base_job import BaseJob
from ea_dgl.pipeline.history import output_folder_of
from ea_dgl.pipeline.job import Job
from ea_dgl.pipeline.plan import STAGE_SETTINGS
from ea_dgl.pipeline.record import RECORD_FILE, BaseRecord, read_record
from ea_dgl.pipeline.resolve_job import ALL_STAGES, ResolveJob

_STAGE = "runs"
_FOR_ONE_RUN = ("answers", "max_loss", "keep_results", "scheduler")


def rerun_job(folder: Path, stage: str, changes: Mapping[str, Any]) -> Job | ResolveJob:
    """The job of the run recorded in `folder`, on the inputs that it had, with `changes`.

    As the inputs are the same, the cache answers for all that the changes do not reach.
    """
    if stage not in ALL_STAGES:
        raise unknown_name("stage", stage, ALL_STAGES)
    folder = folder.parent if folder.name == RECORD_FILE else folder
    record = read_record(folder)
    earlier = record.job
    if stage not in earlier.stage_names:
        raise unknown_name("stage", stage, earlier.stage_names)
    given = {name: value for name, value in changes.items() if value is not None}
    for name in sorted(given.keys() - type(earlier).model_fields.keys()):
        raise InputError(f"a run of `ea-dgl {earlier.command}`, which has no {name}.", folder)
    out = _output_folder(folder, earlier)
    # The answers are those that stand now. The run's own file may hold withdrawn ones.
    wanted = [name for name in record.inputs if name != "answers" or has_unsaved_answers(record)]
    with Store(Path(given.get("cache", earlier.cache_root)).expanduser().absolute()) as store:
        paths = earlier.inputs()
        inputs = {role: record.inputs[role].find(paths[role], store) for role in wanted}
    again = earlier.model_copy(update=dict.fromkeys(_FOR_ONE_RUN)).with_inputs(inputs)
    options = again.model_dump() | {"out": out, "rerun": stage}
    if "out" in given and out and (out / record.saved_answers).exists():
        options["answers"] = out / record.saved_answers
    if isinstance(earlier, ResolveJob):
        # A new output folder carries on that run's cluster ids. Any other has its own.
        is_new = "out" in given and not Path(given["out"], RECORD_FILE).expanduser().exists()
        options["previous"] = folder if is_new else None
    else:
        # A run that started from another is redone from itself.
        options["previous"] = folder if earlier.previous else None
    if given.get("model", record.plan.model).lower() != record.plan.model:
        # Another model would refuse this one's own settings.
        shared = {"seed"}.union(*(group.model_fields for group in STAGE_SETTINGS))
        options["settings"] = {k: v for k, v in earlier.settings.items() if k in shared}
    merged = {name: options[name] | given.get(name, {}) for name in earlier.merged_options}
    return type(earlier).from_options(options | given | merged)


def _output_folder(folder: Path, earlier: BaseJob) -> Path | None:
    """Where that run's result stands. Its history and the cache are never written over."""
    folder = folder.resolve()
    is_cached = folder.is_relative_to(earlier.cache_root.resolve() / ARTIFACTS)
    return earlier.out if is_cached else output_folder_of(folder)


def remember(record: BaseRecord) -> Path:
    """A folder in the cache for `rerun_job`, since later runs replace the output folder."""
    recipe = Recipe(_STAGE, f"{__name__}:write_record", {"text": record.model_dump_json(indent=1)})
    with Store(record.job.cache_root) as store:
        return store.obtain(recipe)[0].folder


def write_record(work: Workspace, text: str) -> Summary:
    (work.folder / RECORD_FILE).write_text(text, "utf-8")
    return {}
