"""A folder in the job's cache that only this user can write to, for Numba's machine code.

Numba runs what it loads, and several users may share a cache.
"""

import os
import stat
from functools import cache
from pathlib import Path

_job_cache: Path | None = None


def keep_private_folder_in(job_cache: Path) -> None:
    """Nothing is made there until `private_folder` is called."""
    global _job_cache
    _job_cache = job_cache


def private_folder() -> Path:
    """Raises `OSError` if there is none that can be trusted."""
    if _job_cache is None:
        raise FileNotFoundError("No job has named its cache yet.")
    return _held_open(_job_cache / f"machine-code-{os.geteuid()}")


@cache
def _held_open(folder: Path) -> Path:
    folder.mkdir(mode=0o700, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    status = os.fstat(descriptor)
    if status.st_uid != os.geteuid() or status.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        os.close(descriptor)
        raise PermissionError(f"Other users can reach {folder}.")
    # Whoever can write to the cache could swap the folder after this check, so it is reached
    # through the descriptor. Only Linux has this path; elsewhere, using it raises `OSError`.
    return Path(f"/proc/self/fd/{descriptor}")
