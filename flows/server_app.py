"""Prefect's server, which here repeats a request that found its database locked.

Prefect begins most SQLite transactions by reading. If another one writes meanwhile, SQLite refuses
the first one's write at once, whatever its timeout. Prefect rolls back and answers 503, for the
client to try again. Its UI does not, and nor does a plain HTTP client.
"""

import asyncio
import time
from http import HTTPStatus

from prefect.server.api.server import create_app as create_prefect_app
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_SECONDS_TO_TRY = 20
_PAUSE = 0.05


def create_app() -> ASGIApp:
    prefect, turn = create_prefect_app(final=True), asyncio.Lock()

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await prefect(scope, receive, send)
        try:
            body = await Request(scope, receive).body()
        except ClientDisconnect:
            return None
        if await _answered(prefect, scope, _replaying(body, receive), send):
            return None
        deadline = time.monotonic() + _SECONDS_TO_TRY
        # One at a time, or they would refuse each other again.
        async with turn:
            while time.monotonic() < deadline:
                if await _answered(prefect, scope, _replaying(body, receive), send):
                    return None
                await asyncio.sleep(_PAUSE)
        return await prefect(scope, _replaying(body, receive), send)

    return app


async def _answered(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> bool:
    """Passes on the app's answer, unless that is 503."""
    refused = False

    async def send_unless_refused(message: Message) -> None:
        nonlocal refused
        refused = refused or message.get("status") == HTTPStatus.SERVICE_UNAVAILABLE
        if not refused:
            await send(message)

    try:
        await app(dict(scope), receive, send_unless_refused)
    except Exception:
        # Starlette raises the fault after it has answered.
        if not refused:
            raise
    return not refused


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
