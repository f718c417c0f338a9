"""Replaces one run's files by another's in a single step, among whatever else a folder holds.

No system call swaps several files at once, so for a moment each name is a symbolic link through
one shared link, and flipping that one switches them all:

    out/matches.csv -> .ea-dgl/swap/current/matches.csv,  current -> old, then new

Killed at any point, the folder shows one whole run, and the next run finishes the job.
"""

import os
import shutil
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import Self

from filelock import FileLock

from ea_dgl.common.digests import digest_file
from ea_dgl.common.errors import InputError

OWN_FOLDER = ".ea-dgl"


class OutputFolder:
    """Use it in a `with` block, which keeps other runs out."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.kept: dict[str, str] = {}
        """The names under which files that were in the way are kept, by their own."""
        self._swap = path / OWN_FOLDER / "swap"
        self._lock = FileLock(path / OWN_FOLDER / "lock")

    def __enter__(self) -> Self:
        self._swap.parent.mkdir(parents=True, exist_ok=True)
        self._lock.acquire()
        try:
            self._settle()
        except BaseException:
            self._lock.release()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._settle()
        finally:
            self._lock.release()

    def replace(
        self,
        files: Mapping[str, Path | bytes],
        earlier: Mapping[str, str | None],
        inputs: Iterable[Path] = (),
    ) -> None:
        """Show `files` in place of the `earlier` ones, which are given with their digests.

        A file in the way that is not ours as we left it, or that this run read, is kept under
        another name.
        """
        old, new = self._swap / "old", self._swap / "new"
        present = [name for name in {*files, *earlier} if self._holds_file(name)]
        for name in files.keys() - present:
            if os.path.lexists(self.path / name):
                raise InputError("not a file, and in the way of the output.", self.path / name)
        names = list(dict.fromkeys([*sorted(set(present) - files.keys()), *files]))
        _write_durably(files, new)
        old.mkdir()
        read = {path.resolve() for path in inputs}
        for name in present:
            path = self.path / name
            ours = name in earlier and earlier[name] in (None, digest_file(path))
            if not ours or path.resolve() in read:
                self.kept[name] = self._keep_copy(path).name
        try:
            (self._swap / "current").symlink_to("old")
        except OSError:
            # This file system has no links: each file is still replaced whole.
            self._move_out(new, names)
            return
        for name in present:
            link_or_copy(self.path / name, old / name)
        for name in names:
            self._point(self.path / name, self._through_current(name))
        self._point(self._swap / "current", Path("new"))

    def add_folder(self, name: Path, files: Mapping[str, Path | bytes]) -> Path:
        """A folder that appears whole or not at all. If it is there already, it is left alone."""
        folder = self.path / name
        if not folder.exists():
            folder.parent.mkdir(exist_ok=True)
            _write_durably(files, self._swap / "folder")
            (self._swap / "folder").rename(folder)
        return folder

    def put(self, name: Path, content: bytes) -> None:
        """One file, which is whole and on the disk when this returns."""
        staged = self._swap / "file"
        _write_durably({name.name: content}, staged)
        (staged / name.name).replace(self.path / name)
        staged.rmdir()

    def _holds_file(self, name: str) -> bool:
        return name == Path(name).name and (self.path / name).is_file()

    def _keep_copy(self, path: Path) -> Path:
        for number in count(1):
            copy = path.with_name(f"{path.stem}.kept-{number}{path.suffix}")
            if not os.path.lexists(copy):
                Path(shutil.copy2(path, self._swap / "copy")).rename(copy)
                break
            if copy.is_file() and not copy.is_symlink() and digest_file(copy) == digest_file(path):
                break
        return copy

    def _through_current(self, name: str) -> Path:
        return self._swap.relative_to(self.path) / "current" / name

    def _point(self, link: Path, target: Path) -> None:
        (self._swap / "link").symlink_to(target)
        (self._swap / "link").replace(link)

    def _settle(self) -> None:
        """Turn the links back into plain files."""
        links = (path for path in self.path.iterdir() if path.is_symlink())
        names = [link.name for link in links if link.readlink() == self._through_current(link.name)]
        self._move_out(self._swap / "current", names)
        shutil.rmtree(self._swap, ignore_errors=True)

    def _move_out(self, source: Path, names: Iterable[str]) -> None:
        for name in names:
            if (source / name).exists():
                (source / name).replace(self.path / name)
            else:
                (self.path / name).unlink(missing_ok=True)


def _write_durably(files: Mapping[str, Path | bytes], folder: Path) -> None:
    folder.mkdir(parents=True)
    for name, content in files.items():
        if isinstance(content, Path):
            shutil.copyfile(content, folder / name)
        else:
            (folder / name).write_bytes(content)
        with (folder / name).open("rb") as file:
            os.fsync(file.fileno())


def link_or_copy(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source.resolve())
    except OSError:
        shutil.copy(source, target)
