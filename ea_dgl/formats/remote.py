"""Copies of objects at s3:// and https:// URLs."""

from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

import fsspec

from ea_dgl.common.errors import InputError
from ea_dgl.formats.content import MIB, PREVIEW, check_size, needs_all_bytes
from ea_dgl.formats.locations import connection_fault, missing_driver, scheme, with_secrets
from ea_dgl.formats.parts import chosen_parts

_PATIENCE = 60
"""Seconds that a server may stay silent."""


def download(url: str, folder: Path, preview: bool = False) -> dict[Path, str]:
    """Each copy in `folder`, with its URL. An s3:// prefix or pattern has several."""
    try:
        if scheme(url) == "s3":
            system, objects = _bucket(url)
        else:
            system, objects = _web(url)
        copies = {}
        for name, (address, shown) in objects.items():
            target = folder.joinpath(*(part for part in name.parts if part not in ("..", "/")))
            _copy(system, address, target, shown, preview)
            copies[target] = shown
        return copies
    except InputError:
        raise
    except FileNotFoundError as error:
        reason = error.__cause__ or FileNotFoundError("no such object")
        raise connection_fault(url, reason) from None
    except Exception as error:
        # Each driver has errors of its own, and a traceback could show a password.
        raise connection_fault(url, error) from None


def _web(url: str) -> tuple[Any, dict[PurePosixPath, tuple[str, str]]]:
    try:
        from aiohttp import ClientTimeout
    except ImportError:
        raise missing_driver(url, "aiohttp", "https") from None
    timeout = ClientTimeout(sock_connect=_PATIENCE, sock_read=_PATIENCE)
    system = fsspec.filesystem("https", client_kwargs={"timeout": timeout, "trust_env": True})
    address = with_secrets(url)
    name = PurePosixPath(unquote(urlsplit(address).path)).name or "download"
    return system, {PurePosixPath(name): (address, url)}


def _bucket(url: str) -> tuple[Any, dict[PurePosixPath, tuple[str, str]]]:
    try:
        kind = fsspec.get_filesystem_class("s3")
    except ImportError:
        raise missing_driver(url, "s3fs", "s3") from None
    address = with_secrets(url)
    parts = urlsplit(address)
    keys = {"key": parts.username, "secret": parts.password}
    given = {name: unquote(value) for name, value in keys.items() if value}
    system = kind(**given, use_listings_cache=False, skip_instance_cache=True)
    path = parts.netloc.rpartition("@")[2] + address.partition(parts.netloc)[2]
    if "*" not in path and not path.endswith("/"):
        with suppress(FileNotFoundError):
            if system.info(path)["type"] == "file":
                return system, {PurePosixPath(PurePosixPath(path).name): (path, url)}
    top = path.partition("*")[0].rpartition("/")[0] if "*" in path else path
    listed = system.glob(path, detail=True) if "*" in path else system.find(path, detail=True)
    names = (name for name, facts in listed.items() if facts["type"] == "file")
    kept = chosen_parts((PurePosixPath(name).relative_to(top) for name in names), url)
    top = top.rstrip("/")
    return system, {name: (f"{top}/{name}", f"s3://{top}/{name}") for name in kept}


def _copy(system: Any, address: str, target: Path, shown: str, preview: bool) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    # Block size 0 streams over HTTP, which works with servers that do not serve ranges.
    streamed = {} if "s3" in system.protocol else {"block_size": 0}
    with system.open(address, "rb", **streamed) as source, target.open("wb") as copy:
        size = source.size or 0
        check_size(size, size, shown)
        while chunk := source.read(MIB):
            if not copy.tell():
                preview = preview and not needs_all_bytes(chunk)
            copy.write(chunk)
            check_size(copy.tell(), copy.tell(), shown)
            if preview and copy.tell() > 4 * PREVIEW:
                break
