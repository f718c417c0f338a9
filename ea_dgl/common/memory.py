"""Stops work that would not fit in memory, while it can still say so.

When Polars cannot get memory it aborts the process, and Linux kills one that takes too much.
"""

import resource
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_TRIFLE = 2**24
_PROCESS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
_GROUP_FILES = {
    "": ("memory.max", "memory.current", "file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_cache"),
}
"""The limit, the use, and the part of it that only caches files, in cgroups 2 and 1."""


class LackOfMemoryError(MemoryError):
    """The next step would need more memory than is free."""


def require_memory(size: int) -> None:
    if size > _TRIFLE and size > (free := free_memory()):
        raise LackOfMemoryError(
            f"the next step needs about {size >> 20:,} MiB more, but {max(0, free) >> 20:,} MiB "
            "are free"
        )


def free_memory() -> int:
    """In bytes: the least that the machine, a container and `ulimit` leave."""
    import psutil

    used = psutil.Process().memory_info()
    limits = {resource.RLIMIT_AS: used.vms, resource.RLIMIT_DATA: getattr(used, "data", 0)}
    within_limits = (
        limit - taken
        for kind, taken in limits.items()
        if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY
    )
    on_machine = psutil.virtual_memory().available + psutil.swap_memory().free
    return int(min([on_machine, *within_limits, *_within_groups()]))


def _within_groups() -> Iterator[int]:
    for line in _PROCESS.read_text().splitlines() if _PROCESS.exists() else ():
        _, controller, path = line.split(":", 2)
        if controller not in _GROUP_FILES:
            continue
        limit, use, cached = _GROUP_FILES[controller]
        own = Path(path.lstrip("/"))
        for folder in (_GROUPS / controller / group for group in (own, *own.parents)):
            # A group may be out of sight, or have the limit `max`.
            with suppress(OSError, ValueError, KeyError):
                left = int((folder / limit).read_text()) - int((folder / use).read_text())
                facts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                yield left + int(facts[cached])
