"""The Dask cluster, if any, that the current run spreads its work over."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeAlias

from pydantic import AfterValidator


def _checked_address(text: str) -> str:
    # Dask hangs on one that it cannot parse.
    if text and not re.fullmatch(r"((tcp|tls|wss?|ucx)://)?([\w.-]+|\[[\w:]+\]):\d{1,5}", text):
        raise ValueError("expected a host and a port, such as tcp://127.0.0.1:8786")
    return text


Address: TypeAlias = Annotated[str, AfterValidator(_checked_address)]


@dataclass(frozen=True)
class Cluster:
    scheduler: str
    cache: Path
    """The folder that the driver and all workers share."""


_current: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


@contextmanager
def working_on(scheduler: str | None, cache: Path) -> Iterator[None]:
    token = _current.set(Cluster(scheduler, cache) if scheduler else None)
    try:
        yield
    finally:
        _current.reset(token)
