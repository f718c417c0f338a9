"""Lets a killed run go on from its last round, to the very result that it would have had.

A checkpoint holds the search's state, and the outcome of each step that the schedule has taken.
The next run goes through the schedule again, and is given those outcomes until they run out.
"""

import os
import pickle
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import numpy as np
from xxhash import xxh3_64

from ea_dgl.models.pairgraph.search import Search

LEAST_SECONDS = 1.0
"""Between checkpoints. Less work than that is quicker to do again than to save."""
_FILE = "rounds.checkpoint"
_REBUILT = ("problem", "pool", "snapshot")
_CONTEXT = ("slot_counts", "cell_context", "record_context")


class Journal:
    def __init__(self, search: Search, folder: Path | None) -> None:
        """The `search` has not begun. It takes on the state of the checkpoint, if there is one."""
        self._search, self._path = search, folder and folder / _FILE
        self._outcomes: list[Any] = []
        self._taken, self._saved_at = 0, time.monotonic()
        # Every run builds these anyway, so a checkpoint only refers to them.
        self._known = _arrays_in(search.learned) if folder else []
        if self._path and (saved := _load(self._path, self._known)):
            state, context, self._outcomes = saved
            vars(search).update(state)
            if search.problem.values:
                vars(search.problem.values).update(context)

    def once[Value](self, step: Callable[[], Value]) -> Value:
        """All that reads or changes the search between rounds must go through here."""
        if self._taken == len(self._outcomes):
            self._outcomes.append(step())
        self._taken += 1
        outcome: Value = self._outcomes[self._taken - 1]
        return outcome

    def save(self) -> None:
        """Call it only where the next step takes a snapshot, since that is not saved."""
        is_replay = self._taken < len(self._outcomes)
        if not self._path or is_replay or time.monotonic() - self._saved_at < LEAST_SECONDS:
            return
        state = {name: own for name, own in vars(self._search).items() if name not in _REBUILT}
        values = self._search.problem.values
        context = {name: getattr(values, name) for name in _CONTEXT if values}
        _dump((state, context, self._outcomes), self._path, self._known)
        self._saved_at = time.monotonic()


def _pickled(value: object, write: Callable[[Any], object], refer: Callable[[Any], Any]) -> None:
    class Referring(pickle.Pickler):
        def persistent_id(self, part: object) -> object:
            return refer(part) if isinstance(part, np.ndarray) else None

    Referring(SimpleNamespace(write=write), pickle.HIGHEST_PROTOCOL).dump(value)


def _arrays_in(value: object) -> list[Any]:
    arrays: list[Any] = []

    def note(array: Any) -> int:
        arrays.append(array)
        return 0

    _pickled(value, lambda _: None, note)
    return arrays


def _dump(value: object, path: Path, known: list[Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    try:
        _write(value, partial, known)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _write(value: object, path: Path, known: list[Any]) -> None:
    places, digest = {id(array): place for place, array in enumerate(known)}, xxh3_64()
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:

        def write(piece: Any) -> None:
            piece = piece.raw() if isinstance(piece, pickle.PickleBuffer) else piece
            digest.update(piece)
            file.write(piece)

        file.seek(digest.digest_size)
        _pickled(value, write, lambda array: places.get(id(array)))
        file.seek(0)
        file.write(digest.digest())


def _load(path: Path, known: list[Any]) -> Any:
    """None if there is no sound checkpoint of this user's own."""

    class Resolving(pickle.Unpickler):
        def persistent_load(self, place: Any) -> Any:
            return known[place]

    with suppress(OSError), path.open("rb") as file:
        # A pickle can run code, and other users may be able to write to the cache.
        status = os.fstat(file.fileno())
        is_private = not status.st_mode & (stat.S_IRWXG | stat.S_IRWXO)
        if status.st_uid == os.geteuid() and is_private and _is_whole(file):
            return Resolving(file).load()
    return None


def _is_whole(file: IO[bytes]) -> bool:
    """Leaves the file at the start of the pickle."""
    digest = xxh3_64()
    expected = file.read(digest.digest_size)
    while piece := file.read(2**22):
        digest.update(piece)
    file.seek(digest.digest_size)
    return digest.digest() == expected
