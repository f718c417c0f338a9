"""A file's bytes or text: unpacked, and within the limits."""

import bz2
import codecs
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl
import pyarrow as pa

from ea_dgl.common.errors import InputError
from ea_dgl.formats.input_files import InputFile, unpacked_name

MIB = 2**20
MAX_BYTES = 2048 * MIB
MAX_LINE = 4 * MIB
MAX_EXPANSION = 200
"""Real graphs pack 5 to 50 times. This applies beyond `SMALL` only."""
SMALL = 32 * MIB
PREVIEW = MIB // 4
MAX_VALUES = MAX_BYTES // 8
"""In a Parquet file or a database, where repeated values take no room."""

PARQUET = b"PAR1"
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_WIDE: tuple[str, ...] = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_LEGACY = (
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1257))),
    *("gb18030", "big5", "euc_jp", "koi8-r", "mac_roman"),
)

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
        raise InputError(f"larger than the limit of {MAX_BYTES // MIB:,} MiB.", path)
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


def read_bytes(path: Path, preview: bool = False) -> bytes:
    """A preview of text stops once it has more than `PREVIEW` bytes."""
    try:
        size = path.stat().st_size
        check_size(size, size, path)
        with path.open("rb") as file:
            if path.suffix.lower() in _UNPACKERS:
                return _unpack(file, path, preview)
            is_cut = preview and not needs_all_bytes(first_bytes(path))
            return file.read(PREVIEW + 4 if is_cut else -1)
    except OSError as error:
        raise InputError(f"{error.strerror}.", path) from None


def _unpack(file: BinaryIO, path: Path, preview: bool) -> bytes:
    chunks, size = [], 0
    try:
        with _UNPACKERS[path.suffix.lower()](file) as stream:
            while chunk := stream.read(PREVIEW + 4 if preview else MIB):
                chunks.append(chunk)
                size += len(chunk)
                # Against the bytes read so far, so that a large bomb is refused as soon.
                check_size(size, file.tell(), path)
                if preview and size > PREVIEW and not needs_all_bytes(chunks[0]):
                    break
    except UNPACKING_FAULTS as error:
        raise InputError(f"cannot be unpacked as {path.suffix} ({error}).", path) from None
    return b"".join(chunks)


def is_cut(content: bytes, file: InputFile) -> bool:
    return file.preview and len(content) > PREVIEW


def decode(content: bytes, file: InputFile) -> tuple[str, str]:
    """The text, of which every line ends in a line feed, and its encoding."""
    encoding = file.options.encoding or _encoding(content, is_cut(content, file))
    advice = f"Save it as UTF-8, or give {file.option('encoding=NAME')}."
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(content, not is_cut(content, file))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise file.fault(f"not {encoding} text. {advice}", line) from None
    except UnicodeError as error:
        raise file.fault(f"not {encoding} text ({error}). {advice}") from None
    if (at := text.find("\0")) >= 0:
        raise file.fault(f"not {encoding} text: it holds a null byte. {advice}", line_at(text, at))
    text = text.removeprefix("\ufeff")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if is_cut(content, file) and 2 * (end := text.rfind("\n")) > len(text):
        text = text[: end + 1]
    return text if text.endswith("\n") else text + "\n", encoding


def _encoding(content: bytes, is_cut: bool) -> str:
    """Text with any UTF-8 in it is UTF-8, so that one broken byte does not garble all the rest."""
    if b"\0" in content[:4096] or content.startswith((b"\xff\xfe", b"\xfe\xff")):
        sample, choices = content[:4096], _WIDE
    else:
        text = "" if content.isascii() else content.decode("utf-8", "replace")
        broken = text.count("\ufffd", 0, len(text) - is_cut)
        if not broken or len(text) - len(text.encode("ascii", "ignore")) >= 2 * broken:
            return "UTF-8"
        lines = (line for line in io.BytesIO(content) if not line.isascii())
        sample, choices = b"".join(islice(lines, 2000)), _LEGACY
    import chardet

    # A few accents fit several code pages, and the Western one is by far the commonest.
    best = max(
        chardet.detect_all(sample, ignore_threshold=True, include_encodings=choices),
        key=lambda guess: guess["confidence"] * (1.5 if "1252" in str(guess["encoding"]) else 1),
    )
    return best["encoding"] or "UTF-8"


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
