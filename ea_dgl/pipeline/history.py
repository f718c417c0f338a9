"""The earlier results of an output folder. Each is a complete output folder in `history/`."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from ea_dgl.cache.layout import remove
from ea_dgl.common.errors import InputError
from ea_dgl.pipeline.kept import KEPT, keep_artifacts
from ea_dgl.pipeline.output import ALL_LINKS, CLUSTERS, Output
from ea_dgl.pipeline.record import HISTORY, RECORD_FILE, BaseRecord, read_record
from ea_dgl.results.publish.folder import OutputFolder

DEFAULT_KEEP_RESULTS = 10
_WITHHELD = "-withheld"


def entries(out: Path) -> list[Path]:
    """The oldest first."""
    return sorted(path.parent for path in (out / HISTORY).glob(f"????-??-??T*Z*/{RECORD_FILE}"))


def is_withheld(entry: Path) -> bool:
    return entry.name.endswith(_WITHHELD)


def output_folder_of(result: Path) -> Path:
    """The folder whose history holds `result`, or else `result` itself."""
    is_entry = result.parent.name == HISTORY and (result.parents[1] / RECORD_FILE).exists()
    return result.parents[1] if is_entry else result


def add_entry[OwnRecord: BaseRecord](
    folder: OutputFolder, output: Output[OwnRecord], *, withheld: bool = False
) -> Path:
    name = f"{output.record.started:%Y-%m-%dT%H%M%S.%f}Z{_WITHHELD * withheld}"
    entry = _withheld_before(folder.path, output.record) if withheld else None
    entry = entry or folder.add_folder(Path(HISTORY, name), output.contents())
    keep_artifacts(entry, output.artifacts)
    return entry


def trim(out: Path, limit: int | None, spared: Collection[str]) -> None:
    """Keep the newest entries, and those named in `spared`.

    Withheld results count apart, so that a broken input never pushes out a good result.
    """
    # Releases without the complete link table promised to delete nothing. Only the user can.
    counted = [
        entry
        for entry in entries(out)
        if limit or any((entry / name).exists() for name in (ALL_LINKS, CLUSTERS))
    ]
    for withheld in (False, True):
        alike = [entry for entry in counted if is_withheld(entry) == withheld]
        alike.sort(key=lambda entry: entry.name in spared)
        for entry in alike[: -(limit or DEFAULT_KEEP_RESULTS)]:
            if entry.name not in spared:
                _remove_our_files(entry)


def _withheld_before(out: Path, record: BaseRecord) -> Path | None:
    """An input that stays broken for a month is kept once."""
    for entry in filter(is_withheld, entries(out)):
        with suppress(InputError):
            if read_record(entry).files == record.files:
                return entry
    return None


def _remove_our_files(entry: Path) -> None:
    """What the user has saved or edited there stays."""
    with suppress(InputError, OSError):
        ours = read_record(entry).intact_files().values()
        for path in (*ours, entry / KEPT.parent, entry / RECORD_FILE):
            remove(path)
        entry.rmdir()
