"""The job that redoes one stage of an earlier run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ea_dgl.cache.artifact import Summary, Workspace
from ea_dgl.cache.layout import ARTIFACTS
from ea_dgl.cache.recipe import Recipe
from ea_dgl.cache.store import Store
from ea_dgl.common.errors import unknown_name
from ea_dgl.pipeline.answers import SAVED_ANSWERS, has_unsaved_answers
from ea_dgl.pipeline.history import output_folder_of
from ea_dgl.pipeline.job import STAGE_NAMES, Job, make_job
from ea_dgl.pipeline.plan import STAGE_SETTINGS
from ea_dgl.pipeline.record import RECORD_FILE, RunRecord

_STAGE = "runs"
_FOR_ONE_RUN = ("answers", "max_loss", "keep_results", "scheduler")


def rerun_job(folder: Path, stage: str, changes: Mapping[str, Any]) -> Job:
    """The job of the run recorded in `folder`, on the inputs that it had, with `changes`.

    As the inputs are the same, the cache answers for all that the changes do not reach.
    """
    if stage not in STAGE_NAMES:
        raise unknown_name("stage", stage, STAGE_NAMES)
    folder = folder.parent if folder.name == RECORD_FILE else folder
    record = RunRecord.read(folder)
    earlier = record.job
    given = {name: value for name, value in changes.items() if value is not None}
    out = _output_folder(folder, earlier)
    # The answers are those that stand now. The run's own file may hold withdrawn ones.
    wanted = [name for name in record.inputs if name != "answers" or has_unsaved_answers(record)]
    with Store(Path(given.get("cache", earlier.cache_root)).expanduser().absolute()) as store:
        paths = earlier.inputs()
        inputs = {option: record.inputs[option].find(paths[option], store) for option in wanted}
    options = dict(earlier) | dict.fromkeys(_FOR_ONE_RUN) | inputs | {"out": out, "rerun": stage}
    if "out" in given and out and (out / SAVED_ANSWERS).exists():
        options["answers"] = out / SAVED_ANSWERS
    if given.get("model", earlier.model).lower() != record.plan.model:
        # Another model would refuse this one's own settings.
        shared = {"seed"}.union(*(group.model_fields for group in STAGE_SETTINGS))
        options["settings"] = {k: v for k, v in earlier.settings.items() if k in shared}
    return make_job(options | given | {"settings": options["settings"] | given.get("settings", {})})


def _output_folder(folder: Path, earlier: Job) -> Path | None:
    """Where that run's result stands. Its history and the cache are never written over."""
    folder = folder.resolve()
    is_cached = folder.is_relative_to(earlier.cache_root.resolve() / ARTIFACTS)
    return earlier.out if is_cached else output_folder_of(folder)


def remember(record: RunRecord) -> Path:
    """A folder in the cache for `rerun_job`, since later runs replace the output folder."""
    recipe = Recipe(_STAGE, f"{__name__}:write_record", {"text": record.model_dump_json(indent=1)})
    with Store(record.job.cache_root) as store:
        return store.obtain(recipe)[0].folder


def write_record(work: Workspace, text: str) -> Summary:
    (work.folder / RECORD_FILE).write_text(text, "utf-8")
    return {}
