"""The files of a folder, or of a pattern such as `parts/*.csv`."""

import re
from collections.abc import Iterable
from glob import glob, has_magic
from pathlib import Path, PurePath
from urllib.parse import unquote

from ea_dgl.common.errors import InputError

MAX_PARTS = 10_000
_NOT_DATA = re.compile(
    r"(?i)^(?:readme|licen[cs]e)\b|\.(?:md|crc|ya?ml)$|-(?:wal|shm)$|\.wal$|^~\$"
)


def local_parts(path: Path) -> tuple[Path, list[Path]]:
    """The folder that holds them, and the files in order. A plain file is its only part."""
    if path.is_dir():
        top, files = path, [file for file in path.rglob("*") if file.is_file()]
    elif has_magic(str(path)) and not path.exists():
        # A folder that exists is meant as it is spelled, brackets and all.
        top = next(folder for folder in path.parents if folder.is_dir())
        names = glob(str(path.relative_to(top)), root_dir=top, recursive=True)  # noqa: PTH207
        files = [top / name for name in names if (top / name).is_file()]
    else:
        return path.parent, [path]
    return top, [top / name for name in chosen_parts((f.relative_to(top) for f in files), path)]


def chosen_parts[Name: PurePath](names: Iterable[Name], place: Path | str) -> list[Name]:
    """In order, without what tools leave beside the data, such as `_SUCCESS`."""
    kept = [
        name
        for name in names
        if not any(part.startswith((".", "_")) for part in name.parts)
        and not _NOT_DATA.search(name.name)
    ]
    if not kept:
        raise InputError("it holds or matches no data file.", place)
    if len(kept) > MAX_PARTS:
        raise InputError(f"it has more files than the limit of {MAX_PARTS:,}.", place)
    return sorted(kept, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(12), str(name)))


def partition_of(name: PurePath) -> tuple[tuple[str, str], ...]:
    """Spark and Hive move a column's value out of the files, into a folder `column=value`."""
    pairs = (folder.partition("=") for folder in name.parent.parts)
    return tuple(
        (column, unquote(value))
        for column, equals, value in pairs
        if equals and value != "__HIVE_DEFAULT_PARTITION__"
    )
