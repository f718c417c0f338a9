"""Going back to a result in the history."""

from dataclasses import replace
from pathlib import Path

from ea_dgl.cache.store import Store
from ea_dgl.common.errors import InputError
from ea_dgl.pipeline.history import is_withheld, output_folder_of
from ea_dgl.pipeline.output import Output
from ea_dgl.pipeline.record import RECORD_FILE, ResolveRecord, RunRecord, read_record
from ea_dgl.pipeline.release import published, release


def restore(result: Path, max_loss: float | None = None) -> RunRecord | ResolveRecord:
    """Publish an entry of a history again. For an output folder, that is the result before."""
    entry = result.resolve()
    out = output_folder_of(entry)
    if entry == out:
        before = read_record(out).earlier_result
        if before is None:
            raise InputError("it has no earlier result to go back to.", result)
        entry = before
    output = Output.stored(read_record(entry))
    # A result that was published once has passed the gate.
    limits = {"max_loss": max_loss if is_withheld(entry) else 1, "keep_results": None}
    job = output.record.job.model_copy(update={"out": out} | limits)
    if job.cache_root.is_dir():
        Store(job.cache_root).note_output(out / RECORD_FILE)
    record = output.record.model_copy(update={"job": job, "changes": None})
    return published(release(replace(output, record=record), out))
