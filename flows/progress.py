"""A task's progress, live in the UI."""

import time
from contextlib import suppress
from contextvars import copy_context
from threading import Event, Thread
from typing import Self, cast
from uuid import UUID

from httpx import HTTPError
from prefect import get_run_logger
from prefect.artifacts import create_progress_artifact, update_progress_artifact
from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, temporary_settings

_SECONDS_BETWEEN_UPDATES = 2.0
SECONDS_BETWEEN_LINES = 10.0


class LiveProgress:
    """Logs every tenth of the work, and keeps a progress artifact up to date.

    Within a `with` block a thread also logs by the clock, since one step can take minutes.
    """

    def __init__(self, stage: str) -> None:
        self._stage = stage
        self._artifact: UUID | None = None
        self._tenths = -1
        self._next_update = 0.0
        self._step = "Working"
        self._started = time.monotonic()
        self._ended = Event()
        self._clock = Thread(target=copy_context().run, args=[self._log_by_the_clock], daemon=True)

    def __enter__(self) -> Self:
        self._clock.start()
        return self

    def __exit__(self, fault: type[BaseException] | None, *_: object) -> None:
        self._ended.set()
        self._clock.join()
        if self._artifact and not fault:
            # Early stopping ends short of the total.
            self._show(1, f"{self._stage}: done")

    def __call__(self, done: int, total: int) -> None:
        share = done / max(total, 1)
        self._step = f"Step {done} of {total} ({share:.0%})"
        if int(10 * share) != self._tenths:
            self._tenths = int(10 * share)
            self._log()
        if time.monotonic() >= self._next_update:
            self._show(share, f"{self._stage}: step {done} of {total}")
            self._next_update = time.monotonic() + _SECONDS_BETWEEN_UPDATES

    def _log_by_the_clock(self) -> None:
        while not self._ended.wait(SECONDS_BETWEEN_LINES):
            self._log()

    def _log(self) -> None:
        get_run_logger().info("%s, after %.0f s.", self._step, time.monotonic() - self._started)

    def _show(self, share: float, description: str) -> None:
        percent = round(100.0 * share, 1)
        # A server that is away for a while must not stop or slow the training.
        with suppress(HTTPError), temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 0}):
            if self._artifact:
                update_progress_artifact(self._artifact, percent, description)
            else:
                key = f"ea-dgl-{self._stage}-progress"
                self._artifact = cast(UUID, create_progress_artifact(percent, key, description))
