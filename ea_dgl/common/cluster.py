"""The Dask cluster, if any, that the current run spreads its work over."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from threading import Lock, get_ident
from typing import Annotated, Any

from pydantic import AfterValidator

from ea_dgl.common.errors import InputError

CONNECT_SECONDS = 10


def _checked_address(text: str) -> str:
    # Dask hangs on one that it cannot parse.
    if text and not re.fullmatch(r"((tcp|tls|wss?|ucx)://)?([\w.-]+|\[[\w:]+\]):\d{1,5}", text):
        raise ValueError("expected a host and a port, such as tcp://127.0.0.1:8786")
    return text


Address = Annotated[str, AfterValidator(_checked_address)]


class Cluster:
    """It connects when it is first used, so a cached run needs no Dask."""

    def __init__(self, connect: Callable[[], AbstractContextManager[Any]], cache: Path) -> None:
        self.cache = cache
        """The folder that the driver and all workers share."""
        self._connect, self._client = connect, None
        self._connecting, self._open = Lock(), ExitStack()

    @property
    def client(self) -> Any:
        with self._connecting:
            self._client = self._client or self._open.enter_context(self._connect())
        return self._client

    def close(self) -> None:
        self._open.close()


_current: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


def current_cluster() -> Cluster | None:
    return _current.get()


@contextmanager
def working_on(scheduler: str | None, cache: Path) -> Iterator[None]:
    """Within this block, what the cache lacks is built on that scheduler's workers."""
    cluster = Cluster(partial(_connected, scheduler), cache) if scheduler else None
    token = _current.set(cluster)
    try:
        yield
    finally:
        _current.reset(token)
        if cluster:
            cluster.close()


def _connected(scheduler: str) -> AbstractContextManager[Any]:
    with reaching(scheduler):
        from distributed import Client

        return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]


@contextmanager
def reaching(scheduler: str) -> Iterator[None]:
    """Around the code that connects: it tells the user why that failed."""
    if not find_spec("prefect_dask"):
        raise InputError("A scheduler needs Dask. In the clone: pip install '.[dask]'")
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot use the Dask scheduler at {scheduler}: {error}.") from None


@dataclass(frozen=True)
class Sharing:
    """What one artifact's build has in common with the workers."""

    cluster: Cluster
    folder: Path
    modules: tuple[str, ...]
    """Those whose code must be the same on the workers."""
    thread: int = field(default_factory=get_ident)
    """The one that may send work. On a worker, no other could give up its place while it waits."""


_sharing: ContextVar[Sharing | None] = ContextVar("sharing", default=None)


@contextmanager
def sharing(cluster: Cluster, folder: Path, modules: tuple[str, ...]) -> Iterator[None]:
    token = _sharing.set(Sharing(cluster, folder, modules))
    try:
        yield
    finally:
        _sharing.reset(token)


def current_sharing() -> Sharing | None:
    shared = _sharing.get()
    return shared if shared and shared.thread == get_ident() else None
