"""A file's bytes or text: unpacked, and within the limits."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl
import pyarrow as pa
import webencodings

from ea_dgl.common.errors import InputError

MIB = 2**20
MAX_BYTES = 2048 * MIB
MAX_LINE = 4 * MIB
MAX_EXPANSION = 200
"""Real graphs pack 5 to 50 times. This applies beyond `SMALL` only."""
SMALL = 32 * MIB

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
    return (path.with_suffix("") if path.suffix.lower() in _UNPACKERS else path).suffix.lower()


def check_size(size: int, packed: int, path: Path) -> None:
    if size > MAX_BYTES:
        raise InputError(f"larger than the limit of {MAX_BYTES // MIB:,} MiB.", path)
    if size > max(SMALL, MAX_EXPANSION * packed):
        raise InputError(
            f"unpacks to over {MAX_EXPANSION} times its size, the limit that keeps out "
            "compression bombs. If you trust it, unpack it first.",
            path,
        )


def read_bytes(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        check_size(size, size, path)
        with path.open("rb") as file:
            if path.suffix.lower() not in _UNPACKERS:
                return file.read()
            return _unpack(file, path)
    except OSError as error:
        raise InputError(f"{error.strerror}.", path) from None


def _unpack(file: BinaryIO, path: Path) -> bytes:
    chunks, size = [], 0
    try:
        with _UNPACKERS[path.suffix.lower()](file) as stream:
            while chunk := stream.read(MIB):
                chunks.append(chunk)
                size += len(chunk)
                # Against the bytes read so far, so that a large bomb is refused as soon.
                check_size(size, file.tell(), path)
    except UNPACKING_FAULTS as error:
        raise InputError(f"cannot be unpacked as {path.suffix} ({error}).", path) from None
    return b"".join(chunks)


def decode(content: bytes, path: Path) -> str:
    """UTF-8, or what a byte-order mark says. Every line of the result ends in a line feed."""
    try:
        text: str = webencodings.decode(content, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("not UTF-8 text. Save the file as UTF-8.", path, line) from None
    if (at := text.find("\0")) >= 0:
        raise InputError("not UTF-8 text: it holds a null byte.", path, line_at(text, at))
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text if text.endswith("\n") else text + "\n"


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def check_line_lengths(text: str, path: Path) -> None:
    start = 0
    while start < len(text):
        end = text.rfind("\n", start, start + MAX_LINE + 1)
        if end < 0:
            problem = f"the line is longer than the limit of {MAX_LINE:,} characters."
            raise InputError(problem, path, line_at(text, start))
        start = end + 1


def numbered_lines(text: str) -> pl.DataFrame:
    """`line` and `text`."""
    return pl.Series("text", [text]).str.split("\n").explode().to_frame().with_row_index("line", 1)
