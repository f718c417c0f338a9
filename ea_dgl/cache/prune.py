"""Frees space, sparing what running jobs use and what output folders show."""

import re
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from pydantic import ByteSize, TypeAdapter, ValidationError

from ea_dgl.cache.artifact import MANIFEST, Manifest
from ea_dgl.cache.inventory import Entry, inventory_inside_gate, markers
from ea_dgl.cache.layout import LOCK, FolderName, remove
from ea_dgl.cache.ledger import Ledger
from ea_dgl.common.errors import InputError


@dataclass(frozen=True)
class Pruned:
    removed: list[Entry]
    kept: list[Entry]
    max_size: int | None = None

    @property
    def freed(self) -> int:
        return sum(entry.size for entry in self.removed)

    @property
    def remaining(self) -> int:
        return sum(entry.size for entry in self.kept)

    def describe(self, verb: str = "Freed") -> str:
        text = f"{verb} {format_size(self.freed)}, leaving {format_size(self.remaining)}."
        if self.max_size is not None and self.remaining > self.max_size:
            statuses = " or ".join(sorted({entry.status for entry in self.kept}))
            text += f" What is left is {statuses}."
        return text


def parse_size(text: str) -> int:
    """Bytes, from text such as "20 GB"."""
    # Pydantic alone would read "1,5 GB" as one byte, and "20" as twenty.
    if re.fullmatch(r"0|\d*\.?\d+\s*[KMGT]i?B?", text.strip(), re.IGNORECASE):
        with suppress(ValidationError):
            return int(TypeAdapter(ByteSize).validate_python(text))
    raise InputError(f"'{text}' is not a size. Write a number and a unit, such as 500MB or 1.5GB.")


def format_size(size: int) -> str:
    return ByteSize(size).human_readable(decimal=True, separator=" ")


def prune(
    root: Path,
    max_size: int | None = None,
    *,
    unused_for: timedelta | None = None,
    stages: Collection[str] = (),
    dry_run: bool = False,
) -> Pruned:
    """Remove leftovers, what has lain `unused_for` so long, and then enough to fit `max_size`.

    The least recently used goes first, and checkpoints go last. With `stages`, nothing of any
    other stage is removed.
    """
    ledger = Ledger(root)
    if not ledger.folder.is_dir():
        return Pruned([], [], max_size)
    with ledger.gate():
        entries = inventory_inside_gate(root).entries
        pruned = _choose(entries, max_size, unused_for, stages)
        if not dry_run:
            for entry in pruned.removed:
                _remove_our_files(entry.folder)
            _remove_idle_markers(root, pruned, ledger)
    return pruned


def _choose(
    entries: list[Entry],
    max_size: int | None,
    unused_for: timedelta | None,
    stages: Collection[str],
) -> Pruned:
    order = ["leftover", "reusable", "resumable"]
    free = [e for e in entries if e.status in order and (not stages or e.stage in stages)]
    now = time.time()

    def expired(entry: Entry) -> bool:
        old = unused_for is not None and now - entry.last_used >= unused_for.total_seconds()
        return old or entry.status == "leftover"

    size = sum(entry.size for entry in entries)
    removed = []
    for entry in sorted(free, key=lambda e: (not expired(e), order.index(e.status), e.last_used)):
        if expired(entry) or (max_size is not None and size > max_size):
            removed.append(entry)
            size -= entry.size
    gone = set(removed)
    return Pruned(removed, [entry for entry in entries if entry not in gone], max_size)


def _remove_our_files(folder: Path) -> None:
    """A file that someone saved inside an artifact is in no manifest, and stays."""
    listed = None
    if not folder.suffix and not folder.is_symlink():
        with suppress(OSError, ValidationError):
            listed = Manifest.model_validate_json((folder / MANIFEST).read_bytes()).files
    if listed is None:
        remove(folder)
        return
    # Deepest first, and the manifest last, so that a killed pruning can be taken up again.
    for path in sorted(folder.rglob("*"), reverse=True):
        if path.relative_to(folder).as_posix() in listed:
            remove(path)
        elif path.is_dir():
            with suppress(OSError):
                path.rmdir()
    if [path.name for path in folder.iterdir()] == [MANIFEST]:
        remove(folder)


def _remove_idle_markers(root: Path, pruned: Pruned, ledger: Ledger) -> None:
    names = ((entry.stage, FolderName.parse(entry.folder.name)) for entry in pruned.kept)
    needed = ledger.leased() | {f"{stage}/{name.key}" for stage, name in names if name}
    for marker in markers(root):
        if f"{marker.parent.name}/{marker.stem}" not in needed:
            marker.with_suffix(LOCK).unlink(missing_ok=True)
            marker.unlink()
