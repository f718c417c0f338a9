"""Fetches a published archive, checks it, and unpacks one data set from it."""

import hashlib
import sys
from pathlib import Path

import pooch
from platformdirs import user_cache_path

from ea_dgl.common.errors import InputError
from ea_dgl.datasets.catalogue import DATASETS, Archive
from ea_dgl.datasets.folder import check_unused, new_folder
from ea_dgl.datasets.unpack import unpack

_TIMEOUT_SECONDS = 60


def download(name: str, out: Path, source: str | None = None, archives: Path | None = None) -> Path:
    """`source` is another address, or a file, with the same archive. Returns the archive's path."""
    dataset = DATASETS[name]
    check_unused(out)
    if source and "://" not in source:
        path = Path(source).expanduser()
        if not path.is_file():
            raise InputError("No such file.", path)
        _check(path, dataset.archive, str(path))
    else:
        path = _fetch(dataset.archive, source, archives or user_cache_path("ea-dgl-archives"))
    with new_folder(out) as draft:
        unpack(path, Path(dataset.archive.file_name).suffix, dataset.files, draft)
    return path


def _fetch(archive: Archive, mirror: str | None, folder: Path) -> Path:
    kept = folder.expanduser() / archive.file_name
    if kept.is_file() and _checksum(kept, archive) == archive.checksum:
        return kept
    address = mirror or archive.address
    transfer = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=_TIMEOUT_SECONDS)

    # Pooch knows no Git ids. It drops the file if its downloader raises.
    def checked_transfer(url: str, draft: str, registry: object) -> None:
        transfer(url, draft, registry)
        _check(Path(draft), archive, "the answer")

    registry = pooch.Pooch(kept.parent, "", {kept.name: None}, {kept.name: address})
    if kept.exists():
        raise InputError("its checksum is wrong. Remove it, to download it again.", kept)
    try:
        return Path(registry.fetch(kept.name, downloader=checked_transfer))
    # These cover the errors of requests, a full disk, a malformed address and a wrong checksum.
    # A host that turns scripts away may answer with a page, which only the checksum shows.
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not download {address}: {str(error).rstrip('.')}. If you can get "
            f"{archive.file_name} in another way, give its path or address with --from."
        ) from None


def _check(path: Path, archive: Archive, origin: str) -> None:
    if (found := _checksum(path, archive)) != archive.checksum:
        raise InputError(
            f"{origin} is not the published {archive.file_name}, so nothing was unpacked. "
            f"Its checksum is {found}, and should be {archive.checksum}."
        )


def _checksum(path: Path, archive: Archive) -> str:
    kind = archive.checksum.partition(":")[0]
    digest = (
        hashlib.sha1(b"blob %d\0" % path.stat().st_size) if kind == "git" else hashlib.new(kind)
    )
    with path.open("rb") as file:
        return f"{kind}:{hashlib.file_digest(file, lambda: digest).hexdigest()}"
