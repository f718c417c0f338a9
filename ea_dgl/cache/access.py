"""Who may read and write what the cache stores, which includes copies of the user's files."""

import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock

_WRITABLE = {stat.S_IWGRP: stat.S_IRWXG, stat.S_IWOTH: stat.S_IRWXO}


@dataclass(frozen=True)
class Access:
    """A cache is shared with those who may write to its folder, and private otherwise.

    The umask plays no part: it would open a private cache, and lock others out of a shared one.
    """

    folder_mode: int

    @classmethod
    def of(cls, root: Path) -> Self:
        """Makes `root`, as a private folder, if it is missing."""
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        mode = root.stat().st_mode
        others = sum(mode & rights for write, rights in _WRITABLE.items() if mode & write)
        return cls(stat.S_IRWXU | others | mode & (stat.S_ISGID | stat.S_ISVTX))

    def make_folder(self, folder: Path) -> None:
        """Also mends one that was made under other permissions."""
        folder.mkdir(mode=0o700, exist_ok=True)
        _change_mode(folder, self.folder_mode)

    def touch(self, path: Path) -> Path:
        """A file that all who share the cache write to."""
        path.touch(mode=0o600)
        _change_mode(path, self.folder_mode & 0o666)
        return path

    def lock(self, path: Path, *, thread_local: bool = True) -> FileLock:
        return FileLock(path, mode=self.folder_mode & 0o666, thread_local=thread_local)

    def seal(self, artifact: Path) -> None:
        """Only their maker may write to an artifact's files."""
        for path in (artifact, *artifact.rglob("*")):
            _change_mode(path, self.folder_mode if path.is_dir() else self.folder_mode & 0o644)


def _change_mode(path: Path, mode: int) -> None:
    # Another user's file stays as it is, and some file systems have no permissions.
    with suppress(PermissionError):
        if stat.S_IMODE(path.lstat().st_mode) != mode and not path.is_symlink():
            path.chmod(mode)
