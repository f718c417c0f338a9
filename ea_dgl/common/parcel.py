"""Pickles whose large arrays lie in files, which the receiver maps into its memory.

An array is written once, however often it is sent. The files hold nothing but numbers: the pickle
itself never passes through the cache, which other users may be able to write to.
"""

import io
import mmap
import os
import pickle
import weakref
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from threading import RLock
from typing import Any
from uuid import uuid4

import numpy as np
from cloudpickle import Pickler
from numpy.typing import NDArray

_LEAST_BYTES = 2**15
_ALIGNMENT = 64


class _File:
    """One in each process for each path, for as long as an array or a parcel needs it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._mapped: Any = lambda: None
        self.removal = weakref.finalize(self, _remove, path)
        self.removal.atexit = False

    def mapped(self) -> NDArray[np.uint8]:
        whole: NDArray[np.uint8] | None = self._mapped()
        if whole is None:
            with self.path.open("rb") as file:
                # As a private copy, since Numba would compile every loop anew for read-only arrays.
                pages = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
            whole = np.frombuffer(pages, np.uint8)
            self._mapped = weakref.ref(whole)
            _note(whole, self, 0)
        return whole


_files: weakref.WeakValueDictionary[Path, _File] = weakref.WeakValueDictionary()
_places: dict[int, tuple[_File, int]] = {}
"""By the id of an array that owns its memory: the file that has it, and where."""
_changing = RLock()
_driven: set[Path] = set()


def drive(folder: Path) -> None:
    """This process alone removes that folder's files, each as soon as it needs it no more."""
    _driven.add(folder)


def _remove(path: Path) -> None:
    if path.parent in _driven:
        with suppress(OSError):
            path.unlink()


def _file(path: Path) -> _File:
    return _files.get(path) or _files.setdefault(path, _File(path))


def _note(owner: NDArray[Any], file: _File, offset: int) -> None:
    _places[id(owner)] = file, offset
    weakref.finalize(owner, _places.pop, id(owner), None)


@dataclass(frozen=True)
class Parcel:
    pickled: bytes
    _needs: list[_File] = field(default_factory=list)

    @classmethod
    def of(cls, value: object, folder: Path | None) -> "Parcel":
        """Without a `folder`, the arrays go into the pickle."""
        pickled = io.BytesIO()
        packer = _Packer(pickled, folder)
        packer.dump(value)
        return cls(pickled.getvalue(), packer.needs)

    @cached_property
    def value(self) -> Any:
        return pickle.loads(self.pickled)

    def __reduce__(self) -> tuple[object, ...]:
        return Parcel, (self.pickled,)


class _Packer(Pickler):  # type: ignore[misc]
    def __init__(self, pickled: io.BytesIO, folder: Path | None) -> None:
        super().__init__(pickled)
        self._own = _file(folder / uuid4().hex) if folder else None
        self.needs: list[_File] = []

    def reducer_override(self, value: object) -> object:
        if not (self._own and type(value) is np.ndarray and value.nbytes >= _LEAST_BYTES):
            return super().reducer_override(value)
        if value.dtype.hasobject:
            return NotImplemented
        array = owner = value
        while type(owner.base) is np.ndarray:
            owner = owner.base
        with _changing:
            place = _places.get(id(owner))
            # Another build's folder may be gone before this is read.
            if not place or place[0].path.parent != self._own.path.parent:
                if not owner.flags.forc or owner.nbytes > 8 * array.nbytes:
                    array = owner = array.copy("K")
                place = self._own, _append(owner, self._own.path)
                _note(owner, *place)
        self.needs.append(place[0])
        offset = place[1] + array.ctypes.data - owner.ctypes.data
        return _mapped, (place[0].path, offset, array.shape, array.dtype, array.strides)


def _append(array: NDArray[Any], path: Path) -> int:
    mode = path.parent.stat().st_mode & 0o644
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(bytes(-file.tell() % _ALIGNMENT))
        offset = file.tell()
        file.write(array.ravel("K").view(np.uint8).data)
    return offset


def _mapped(
    path: Path, offset: int, shape: tuple[int, ...], dtype: np.dtype[Any], strides: tuple[int, ...]
) -> NDArray[Any]:
    with _changing:
        return np.ndarray(shape, dtype, _file(path).mapped(), offset, strides)
