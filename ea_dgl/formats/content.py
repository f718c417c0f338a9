"""A file's bytes: unpacked, and within the limits."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa

from ea_dgl.common.errors import InputError
from ea_dgl.common.memory import require_memory
from ea_dgl.formats.input_files import InputFile, unpacked_name
from ea_dgl.formats.streams import scratch

MIB = 2**20
GIB = 2**30
MAX_BYTES = 256 * GIB
MAX_WHOLE = 8 * GIB
"""For the formats that cannot be read in blocks."""
MAX_EXPANSION = 200
"""Real graphs pack 5 to 50 times. This applies beyond `SMALL` only."""
SMALL = 32 * MIB
PREVIEW = MIB // 4
MAX_VALUES = MAX_WHOLE // 8
"""In a database or in JSON, where repeated or missing values take no room."""

PARQUET = b"PAR1"
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

UNPACKING_FAULTS = (OSError, EOFError, RuntimeError, lzma.LZMAError, zlib.error, zipfile.BadZipFile)


def _only_member(file: BinaryIO) -> Any:
    archive = zipfile.ZipFile(file)
    names = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
    if len(names) != 1:
        raise zipfile.BadZipFile(f"it holds {len(names)} files, not one")
    return archive.open(names[0])


_UNPACKERS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda file: pa.CompressedInputStream(file, "zstd"),
    ".zip": _only_member,
}


def file_ending(path: Path) -> str:
    """`.nt` for `graph.NT.gz`."""
    return unpacked_name(path).suffix.lower()


def check_size(size: int, packed: int, path: Path | str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"larger than the limit of {MAX_BYTES // GIB:,} GiB.", path)
    if size > max(SMALL, MAX_EXPANSION * packed):
        raise InputError(
            f"unpacks to over {MAX_EXPANSION} times its size, the limit that keeps out "
            "compression bombs. If you trust it, unpack it first.",
            path,
        )


def needs_all_bytes(start: bytes) -> bool:
    """Whether this begins a format that cannot be read from its start alone."""
    return start.startswith((PARQUET, *WORKBOOKS)) or database_kind(start) is not None


def database_kind(start: bytes) -> str | None:
    if start.startswith(b"SQLite format 3\0"):
        return "SQLite"
    return "DuckDB" if start[8:12] == b"DUCK" and b"\0" in start[:32] else None


def first_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(32)
    except OSError as error:
        raise InputError(f"{error.strerror}.", path) from None


def read_start(path: Path) -> bytes:
    """All of a file that `needs_all_bytes`. Of others, it stops past `PREVIEW` bytes."""
    start = b""
    for chunk in _unpacked(path, PREVIEW + 4):
        start += chunk
        if len(start) > PREVIEW:
            return read_bytes(path) if needs_all_bytes(start) else start
    return start


def read_bytes(path: Path, growth: int = 2) -> bytes:
    """`growth` is how many times its size the caller will need in memory."""
    chunks, size = [], 0
    for chunk in _unpacked(path, scratch.BLOCK):
        chunks.append(chunk)
        size += len(chunk)
        # A plain file's size is known at once.
        if (least := max(size, path.stat().st_size)) > MAX_WHOLE:
            raise InputError(
                f"larger than the limit of {MAX_WHOLE // GIB} GiB for a format that is read whole. "
                "Split it, or save it as N-Triples, CSV, JSON Lines or Parquet.",
                path,
            )
        require_memory(growth * least - size)
    return b"".join(chunks)


def all_bytes(start: bytes, file: InputFile, growth: int) -> bytes:
    return start if _is_enough(start, file) else read_bytes(file.path, growth)


def blocks_of(start: bytes, file: InputFile) -> Iterator[bytes]:
    return iter([start]) if _is_enough(start, file) else _unpacked(file.path, scratch.BLOCK)


def _is_enough(start: bytes, file: InputFile) -> bool:
    # `read_start` gives less than two chunks, unless it gives all.
    return file.preview or not PREVIEW < len(start) < 2 * PREVIEW + 8


def _unpacked(path: Path, block: int) -> Iterator[bytes]:
    unpacker = _UNPACKERS.get(path.suffix.lower())
    try:
        size = path.stat().st_size
        check_size(size, size, path)
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{error.strerror}.", path) from None
    try:
        with file, unpacker(file) if unpacker else file as stream:
            size = 0
            while chunk := stream.read(block):
                size += len(chunk)
                # Against the bytes read so far, so that a large bomb is refused as soon.
                check_size(size, file.tell() if unpacker else size, path)
                yield chunk
    except UNPACKING_FAULTS as error:
        how = f"unpacked as {path.suffix}" if unpacker else "read"
        raise InputError(f"cannot be {how} ({error}).", path) from None


def is_cut(start: bytes, file: InputFile) -> bool:
    return file.preview and len(start) > PREVIEW
