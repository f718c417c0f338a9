"""The one way in which a result reaches an output folder: compared with the last result, withheld
if it fails the gate, and never without keeping the one that it replaces."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ea_dgl.common.digests import digest_folder
from ea_dgl.common.errors import InputError
from ea_dgl.pipeline import history
from ea_dgl.pipeline.comparison import CHANGES, compare
from ea_dgl.pipeline.disk import writing_to
from ea_dgl.pipeline.gate import objections
from ea_dgl.pipeline.output import Output
from ea_dgl.pipeline.record import RECORD_FILE, BaseRecord, Comparison, read_record
from ea_dgl.pipeline.rules import DEFAULT_MAX_LOSS, Rules
from ea_dgl.results.publish.folder import OutputFolder


@dataclass(frozen=True)
class Release[OwnRecord: BaseRecord]:
    record: OwnRecord
    kept_in: Path
    """Its folder in the history, if it has one, or else the output folder."""
    unchanged: bool = False
    refusal: str | None = None
    """Why it was not published."""


def release[OwnRecord: BaseRecord](
    output: Output[OwnRecord], out: Path, scheduled_loss: float | None = None
) -> Release[OwnRecord]:
    """A scheduled run gives its limit, which then binds every run in this folder.

    It also puts each result in the history at once, and leaves an unchanged one untouched.
    """
    job, is_scheduled = output.record.job, scheduled_loss is not None
    given_loss = job.max_loss if scheduled_loss in (None, DEFAULT_MAX_LOSS) else None
    max_loss = scheduled_loss if given_loss is None else given_loss
    with writing_to(out), OutputFolder(out) as folder, TemporaryDirectory(prefix="ea-dgl-") as name:
        rules = _updated_rules(folder, max_loss if is_scheduled else None, job.keep_results)
        max_loss = rules.max_loss if max_loss is None else max_loss
        last = _last_published(out, is_guarded=max_loss is not None and max_loss < 1)
        refusal = None
        if last and _same_result(last, output.record):
            # A file that the user has edited, as the review file is meant to be, stays.
            if is_scheduled and all((out / file).exists() for file in last.files):
                entry = history.add_entry(folder, Output.stored(last))
                _trim(out, rules, entry, last)
                return Release(output.record, entry, unchanged=True)
            output = _with_the_changes_of(last, output)
        elif last:
            earlier = Output.stored(last)
            output = _compared(output, earlier, history.add_entry(folder, earlier), Path(name))
            refusal = _refusal(last, output.record, max_loss)
        # The history comes first, so that a full disk leaves the last result published.
        is_entered = is_scheduled or refusal
        entry = history.add_entry(folder, output, withheld=bool(refusal)) if is_entered else out
        if refusal:
            refusal += (
                f" The last result stands, and this one is kept in {entry}. If the inputs are "
                "complete, run once with max_loss=1 (--max-loss 1)."
            )
        else:
            output.publish(folder)
        _trim(out, rules, entry, output.record)
        return Release(output.record, entry, refusal=refusal)


def published[OwnRecord: BaseRecord](outcome: Release[OwnRecord]) -> OwnRecord:
    if outcome.refusal:
        raise InputError(outcome.refusal)
    return outcome.record


def _updated_rules(folder: OutputFolder, max_loss: float | None, keep_results: int | None) -> Rules:
    rules = Rules.read(folder.path)
    if max_loss == 1:
        # That accepts one result, and must not leave the folder unguarded.
        max_loss = DEFAULT_MAX_LOSS if rules.max_loss is None else None
    given = {"max_loss": max_loss, "keep_results": keep_results}
    rules = rules.model_copy(update={key: to for key, to in given.items() if to is not None})
    rules.write(folder)
    return rules


def _last_published(out: Path, *, is_guarded: bool) -> BaseRecord | None:
    try:
        return read_record(out)
    except InputError:
        # Taking a damaged record for none would switch the gate off.
        if is_guarded and (out / RECORD_FILE).exists():
            raise
        return None


def _same_result(one: BaseRecord, other: BaseRecord) -> bool:
    def comparable(record: BaseRecord) -> object:
        files = {name: sha for name, sha in record.files.items() if name not in CHANGES}
        return files, record.plan, getattr(record.job, "threshold", None)

    return comparable(one) == comparable(other)


def _with_the_changes_of[OwnRecord: BaseRecord](
    last: BaseRecord, output: Output[OwnRecord]
) -> Output[OwnRecord]:
    paths = last.intact_files(CHANGES)
    return _with_changes(output, last.changes, paths, {name: last.files[name] for name in paths})


def _compared[OwnRecord: BaseRecord](
    output: Output[OwnRecord], earlier: Output[Any], entry: Path, scratch: Path
) -> Output[OwnRecord]:
    changes = compare(earlier, entry.name, output, scratch)
    digests = digest_folder(scratch)
    return _with_changes(output, changes, {name: scratch / name for name in digests}, digests)


def _with_changes[OwnRecord: BaseRecord](
    output: Output[OwnRecord],
    changes: Comparison | None,
    paths: dict[str, Path],
    digests: dict[str, str],
) -> Output[OwnRecord]:
    files = output.record.files | digests
    record = output.record.model_copy(update={"files": files, "changes": changes})
    return replace(output, record=record, paths={**output.paths, **paths})


def _refusal(last: BaseRecord, new: BaseRecord, max_loss: float | None) -> str | None:
    limit = DEFAULT_MAX_LOSS if max_loss is None else max_loss
    found = objections(last, new, limit, strict=max_loss is not None)
    return f"Not published: {'; '.join(found)}. max_loss allows {limit:.1%}." if found else None


def _trim(out: Path, rules: Rules, entry: Path, record: BaseRecord) -> None:
    spared = {entry.name, record.changes.earlier if record.changes else ""}
    history.trim(out, rules.keep_results, spared)
