"""Who needs which artifacts: running jobs, and output folders that show a run."""

import os
import weakref
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from ea_dgl.cache.access import Access
from ea_dgl.cache.layout import ARTIFACTS
from ea_dgl.common.digests import digest_json


class _Note(BaseModel):
    format_version: int = 1
    record: Path
    artifacts: set[str]
    """What to spare while the record is there but cannot be read."""


class _StageKeys(BaseModel):
    artifacts: dict[str, str]


class _InputKey(BaseModel):
    key: str


class _RecordKeys(BaseModel):
    """The part of `run.json` that names artifacts."""

    stages: dict[str, _StageKeys]
    inputs: dict[str, _InputKey] = {}

    def artifacts(self) -> set[str]:
        return {f"inputs/{kept.key}" for kept in self.inputs.values()} | {
            f"{stage}/{key}"
            for stage, keys in self.stages.items()
            for key in keys.artifacts.values()
        }


class Ledger:
    """Artifacts are named here as STAGE/KEY."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.folder = root / ARTIFACTS / ".ea-dgl-ledger"

    @cached_property
    def access(self) -> Access:
        return Access.of(self._root)

    def gate(self) -> FileLock:
        """Held to claim an artifact and to prune, so that neither happens amid the other."""
        access = Access.of(self._root)
        for folder in (self.folder.parent, self.folder):
            access.make_folder(folder)
        return access.lock(self.folder / "gate")

    def leased(self) -> set[str]:
        """What running jobs hold. Call it inside the gate: it clears the leases of dead ones."""
        held: set[str] = set()
        for path in self.folder.glob("*.lease"):
            lock = self.access.lock(path)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                held.update(_lines(path.with_suffix(".held")))
            else:
                _end_lease(lock)
        return held

    def note(self, record: Path, artifacts: Iterable[str]) -> None:
        note = _Note(record=record.resolve(), artifacts=set(artifacts))
        path = self.folder / f"{digest_json(str(note.record))[:32]}.output"
        with self.gate():
            self.access.touch(path.with_suffix(".new")).write_text(note.model_dump_json(), "utf-8")
            path.with_suffix(".new").replace(path)

    def published(self) -> dict[Path, set[str]]:
        """The artifacts of the run that each noted output folder shows now."""
        shown = {}
        for path in self.folder.glob("*.output"):
            try:
                note = _Note.model_validate_json(path.read_bytes())
            except ValidationError:
                continue
            try:
                keys = _RecordKeys.model_validate_json(note.record.read_bytes())
            except (FileNotFoundError, NotADirectoryError):
                # The note stays, as the folder may be on a disk that comes back.
                continue
            except (OSError, ValidationError):
                shown[note.record.parent] = note.artifacts
            else:
                shown[note.record.parent] = keys.artifacts()
        return shown


class Lease:
    """A job's claim on the artifacts that it uses. The system frees it however the job dies."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._path = ledger.folder / f"{uuid4().hex}.lease"
        lock = ledger.access.lock(self._path, thread_local=False)
        with ledger.gate():
            lock.acquire()
        self.end = weakref.finalize(self, _end_lease, lock, os.getpid())

    def add(self, artifact: str) -> None:
        held = self._path.with_suffix(".held")
        with self._ledger.gate(), self._ledger.access.touch(held).open("a") as file:
            file.write(f"{artifact}\n")


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text().splitlines()
    except FileNotFoundError:
        return []


def _end_lease(lock: FileLock, owner: int | None = None) -> None:
    # A forked child that exits must not end its parent's lease.
    if owner in (None, os.getpid()):
        path = Path(lock.lock_file)
        path.with_suffix(".held").unlink(missing_ok=True)
        lock.release()
        path.unlink(missing_ok=True)
