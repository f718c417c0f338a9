"""Copies chosen files out of an archive. They are written as plain files under names of our own,
so no path, link or permission in the archive reaches the disk."""

import tarfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from ea_dgl.common.errors import InputError

LARGEST_FILE = 2**30
type Choose = Callable[[Mapping[str, int]], Mapping[str, str]]
"""From the size of each plain file by its path, to our name for each that is wanted."""


def unpack(archive: Path, ending: str, wanted: Mapping[str, str], folder: Path) -> None:
    """`wanted` gives, for each name in `folder`, how the file's path in the archive ends."""

    def choose(sizes: Mapping[str, int]) -> dict[str, str]:
        names = {}
        for name, tail in wanted.items():
            found = [path for path in sizes if f"/{path}".endswith(f"/{tail}")]
            if len(found) != 1:
                raise InputError(
                    f"expected one file {tail} in it, but found {len(found)}.", archive
                )
            if sizes[found[0]] > LARGEST_FILE:
                raise InputError(f"its {tail} is over the limit of 1 GiB.", archive)
            names[found[0]] = name
        return names

    for name, content in _READERS[ending](archive, choose):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _from_zip(path: Path, choose: Choose) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(path) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
        for inner, name in choose(sizes).items():
            yield name, archive.read(inner)


def _from_tar(path: Path, choose: Choose) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(path) as archive:
        # A hard link is how tar stores a repeated file. It can name only another member.
        members = [member for member in archive if member.isfile() or member.islnk()]
        sizes = {member.name: member.size for member in members}
        names = choose({m.name: sizes.get(m.linkname, m.size) for m in members})
        for member in members:
            if member.name in names and (file := archive.extractfile(member)):
                yield names[member.name], file.read()


def _from_7z(path: Path, choose: Choose) -> Iterator[tuple[str, bytes]]:
    from py7zr import SevenZipFile
    from py7zr.io import BytesIOFactory

    in_memory = BytesIOFactory(LARGEST_FILE)
    with SevenZipFile(path) as archive:
        names = choose({m.filename: m.uncompressed for m in archive.list() if not m.is_directory})
        archive.extract(targets=list(names), factory=in_memory)
    for inner, name in names.items():
        content = in_memory.products[inner]
        content.seek(0)
        yield name, content.read()


_READERS = {".zip": _from_zip, ".gz": _from_tar, ".7z": _from_7z}
