"""Starts and stops Prefect's own server and worker."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path

import httpx

from ea_dgl.common.errors import InputError

_SECONDS_TO_START = 600
_SECONDS_TO_STOP = 30


def server_password() -> str | None:
    return os.environ.get("PREFECT_SERVER_API_AUTH_STRING") or None


@dataclass(frozen=True)
class Program:
    process: subprocess.Popen[bytes]
    log: Path

    def check(self) -> None:
        if self.process.poll() is not None:
            raise InputError(f"the {self.log.stem} has stopped. This log says why.", self.log)


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @property
    def origin(self) -> str:
        """As this machine reaches it."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}"

    @property
    def api_url(self) -> str:
        return f"{self.origin}/api"

    def check(self) -> None:
        try:
            family, *_, place = socket.getaddrinfo(self.host, self.port, type=socket.SOCK_STREAM)[0]
            if not (server_password() or ip_address(place[0]).is_loopback):
                raise InputError(
                    f"Whoever reaches a server on {self.host} can run programs as you. "
                    "Set PREFECT_SERVER_API_AUTH_STRING to user:password first."
                )
            # Or we would take whatever answers there for our own server.
            socket.create_server((self.host, self.port), family=family).close()
        except OSError as error:
            cause = str(error.strerror).partition(" (")[0]
            raise InputError(
                f"Cannot listen on {self.host}:{self.port}: {cause}. Change --host or --port."
            ) from None


@contextmanager
def running_server(home: Path, address: Address) -> Iterator[Program]:
    """A server that answers, with its database in `home`."""
    defaults = {
        # Prefect allows every origin, so any web page could start programs through the worker.
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": address.origin,
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
        # In memory, a restart would end each run that holds a place in a concurrency limit.
        "PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE": (
            "prefect.server.concurrency.lease_storage.filesystem"
        ),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    }
    listen = ["--host", address.host, "--port", str(address.port)]
    app = ["--factory", "ea_dgl.flows.server_app:create_app", "--log-level", "warning"]
    with _program("server", ["uvicorn", *app, *listen], home, address, defaults) as server:
        deadline = time.monotonic() + _SECONDS_TO_START
        while not _healthy(address):
            server.check()
            if time.monotonic() > deadline:
                raise InputError("the server does not answer. This is its log.", server.log)
            time.sleep(0.5)
        yield server


@contextmanager
def running_worker(home: Path, address: Address, pool: str) -> Iterator[Program]:
    defaults = {"PREFECT_WORKER_QUERY_SECONDS": "2"}
    command = ["prefect", "--no-prompt", "worker", "start", "--pool", pool]
    with _program("worker", command, home, address, defaults) as worker:
        yield worker


@contextmanager
def _program(
    name: str, command: list[str], home: Path, address: Address, defaults: Mapping[str, str]
) -> Iterator[Program]:
    ours = {
        "PREFECT_HOME": str(home),
        "PREFECT_API_URL": address.api_url,
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "DO_NOT_TRACK": "1",
    }
    if password := server_password():
        ours["PREFECT_API_AUTH_STRING"] = password
    log = home / f"{name}.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            # -P keeps the working folder off the import path.
            [sys.executable, "-P", "-m", *command],
            cwd=home,
            env={**defaults, **os.environ, **ours},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            # Out of Ctrl-C's reach: the server must outlast the worker, to record how runs end.
            start_new_session=True,
        )
    try:
        yield Program(process, log)
    finally:
        try:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_STOP)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _healthy(address: Address) -> bool:
    try:
        return httpx.get(f"{address.api_url}/health", trust_env=False).is_success
    except httpx.HTTPError:
        return False
