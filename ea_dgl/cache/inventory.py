"""What the cache holds. Only folders that bear our marker are listed, and so ever pruned."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ea_dgl.cache.artifact import MANIFEST
from ea_dgl.cache.layout import ARTIFACTS, CHECKPOINTS, MARKER, FolderName
from ea_dgl.cache.ledger import Ledger

Status = Literal["running", "published", "resumable", "reusable", "leftover"]


@dataclass(frozen=True)
class Entry:
    folder: Path
    stage: str
    status: Status
    size: int
    last_used: float
    """Seconds since the epoch."""


@dataclass(frozen=True)
class Inventory:
    entries: list[Entry]
    outputs: list[Path]
    """The output folders whose artifacts are spared."""


def take_inventory(root: Path) -> Inventory:
    ledger = Ledger(root)
    if not ledger.folder.is_dir():
        return Inventory([], [])
    with ledger.gate():
        return inventory_inside_gate(root)


def inventory_inside_gate(root: Path) -> Inventory:
    ledger = Ledger(root)
    # In this order: a job that ends in between has published by then.
    leased = ledger.leased()
    outputs = ledger.published()
    published = {artifact for artifacts in outputs.values() for artifact in artifacts}
    entries = [
        entry
        for stage_folder in sorted({marker.parent for marker in markers(root)})
        for entry in _entries(stage_folder, leased, published)
    ]
    return Inventory(entries, sorted(outputs))


def markers(root: Path) -> list[Path]:
    found = (root / ARTIFACTS).glob(f"*/*{MARKER}")
    return [marker for marker in found if FolderName.parse(marker.stem)]


def _entries(stage_folder: Path, leased: set[str], published: set[str]) -> Iterator[Entry]:
    stage = stage_folder.name
    present = {path.name for path in stage_folder.iterdir()}
    parsed = filter(None, map(FolderName.parse, sorted(present)))
    names = [name for name in parsed if name.key + MARKER in present]
    last: dict[str, int] = {}
    for name in names:
        if not name.ending and (stage_folder / str(name) / MANIFEST).exists():
            last[name.key] = max(name.number, last.get(name.key, 0))

    def status(name: FolderName) -> Status:
        if f"{stage}/{name.key}" in leased:
            return "running"
        if f"{stage}/{name}" in published:
            return "published"
        if name.ending == CHECKPOINTS and name.number > last.get(name.key, 0):
            return "resumable"
        return "reusable" if not name.ending and name.number == last.get(name.key) else "leftover"

    for name in names:
        folder = stage_folder / str(name)
        last_used = (stage_folder / (name.key + MARKER)).stat().st_mtime
        yield Entry(folder, stage, status(name), _size(folder), last_used)


def _size(folder: Path) -> int:
    size = 0
    for parent, _, files in [] if folder.is_symlink() else os.walk(folder):
        for file in files:
            # A running job's files come and go.
            with suppress(FileNotFoundError):
                size += Path(parent, file).lstat().st_size
    return size
