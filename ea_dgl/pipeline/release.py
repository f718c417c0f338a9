"""Publishes a scheduled run: compared with the last result, kept in the history, and withheld if
it loses too many links."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.digests import digest_file, digest_folder
from ea_dgl.common.errors import InputError
from ea_dgl.common.ids import with_ids
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts import Entities, Links, Matches
from ea_dgl.pipeline.output import HISTORY, Output
from ea_dgl.pipeline.record import RECORD_FILE, Comparison, RunRecord
from ea_dgl.pipeline.run import Run
from ea_dgl.results.publish.changes import write_changes
from ea_dgl.results.publish.folder import OutputFolder

_WITHHELD = "-withheld"
_CHANGES = ("changes.csv", "changes.parquet")


@dataclass(frozen=True)
class Release:
    record: RunRecord
    kept_in: Path
    unchanged: bool = False
    refusal: str | None = None
    """Why it was not published."""


def release(run: Run, out: Path, max_loss: float) -> Release:
    output = run.output(out)
    with OutputFolder(out) as folder, TemporaryDirectory(prefix="ea-dgl-") as scratch:
        if last := _last_published(out):
            last_entry = _archive_published(folder, last)
            # A file that the user has edited, as the review file is meant to be, stays.
            complete = all((out / name).exists() for name in last.files)
            if complete and _same_result(last, output.record):
                return Release(output.record, last_entry, unchanged=True)
            output = _compared(output, run.artifacts, last, last_entry, Path(scratch))
        changes = output.record.changes
        if changes and changes.vanished > max_loss * changes.earlier_links:
            return _withhold(folder, output, changes, max_loss)
        # The history comes first, so that a full disk leaves the last result published.
        entry = folder.add_folder(_entry_name(output.record), output.contents())
        output.publish(folder)
        return Release(output.record, entry)


def _last_published(out: Path) -> RunRecord | None:
    # A record that cannot be read is an error: taking it for none would switch the guard off.
    return RunRecord.read(out) if (out / RECORD_FILE).exists() else None


def _entry_name(record: RunRecord, ending: str = "") -> Path:
    return Path(HISTORY, f"{record.started:%Y-%m-%dT%H%M%S.%f}Z{ending}")


def _intact(folder: Path, record: RunRecord) -> dict[str, Path]:
    paths = {name: folder / name for name in record.files if (folder / name).is_file()}
    return {name: path for name, path in paths.items() if digest_file(path) == record.files[name]}


def _archive_published(folder: OutputFolder, last: RunRecord) -> Path:
    """`ea-dgl align` and `rerun` publish here too, and keep no history of their own."""
    files = _intact(folder.path, last) | {RECORD_FILE: folder.path / RECORD_FILE}
    return folder.add_folder(_entry_name(last), files)


def _same_result(one: RunRecord, other: RunRecord) -> bool:
    def comparable(record: RunRecord) -> object:
        files = {name: sha for name, sha in record.files.items() if name not in _CHANGES}
        return files, record.plan, record.job.threshold

    return comparable(one) == comparable(other)


def _compared(
    output: Output,
    artifacts: Mapping[str, Artifact],
    last: RunRecord,
    last_entry: Path,
    scratch: Path,
) -> Output:
    before = last_entry if Matches.path(last_entry).exists() else last.artifact("alignment").folder
    after = artifacts["alignment"].folder
    appeared, vanished = write_changes(before, after, _seeds(artifacts), scratch)
    changes = Comparison(
        earlier=last_entry.name,
        earlier_links=last.summaries["alignment"]["matches"],
        appeared=appeared,
        vanished=vanished,
    )
    files = output.record.files | digest_folder(scratch)
    record = output.record.model_copy(update={"files": files, "changes": changes})
    return Output(record, {**output.paths, **{name: scratch / name for name in _CHANGES}})


def _seeds(artifacts: Mapping[str, Artifact]) -> pl.DataFrame:
    links = pl.concat(Links.read(artifacts[part].folder) for part in ("training", "validation"))
    ids = {side: Entities.read(artifacts[side].folder)["id"] for side in SIDES}
    return with_ids(links.select(SIDES), **ids)


def _withhold(
    folder: OutputFolder, output: Output, changes: Comparison, max_loss: float
) -> Release:
    entry = _withheld_before(folder.path, output.record) or folder.add_folder(
        _entry_name(output.record, _WITHHELD), output.contents()
    )
    refusal = (
        f"Not published: this result loses {changes.vanished:,} of the last one's "
        f"{changes.earlier_links:,} links ({changes.vanished / changes.earlier_links:.1%}), "
        f"and max_loss allows {max_loss:.1%}. It is kept in {entry}. "
        "If the inputs are complete, run once with max_loss=1."
    )
    return Release(output.record, entry, refusal=refusal)


def _withheld_before(out: Path, record: RunRecord) -> Path | None:
    """An input that stays broken for a month is kept once."""
    for entry in (out / HISTORY).glob(f"*{_WITHHELD}"):
        with suppress(InputError):
            if RunRecord.read(entry).files == record.files:
                return entry
    return None
