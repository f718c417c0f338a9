"""The page and the requests behind it. Every address starts with the secret token."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from secrets import compare_digest, token_urlsafe

from pydantic import BaseModel, StrictBool
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import OTHER, SIDES, Side, validated
from ea_dgl.review.session import Session

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class _Asked(BaseModel):
    """What a request may name."""

    left: str | None = None
    right: str | None = None
    text: str = ""

    @property
    def ids(self) -> dict[Side, str]:
        if ids := {side: id_ for side in SIDES if (id_ := getattr(self, side))}:
            return ids
        raise InputError("Name a left or a right entity.")


class _Answer(BaseModel):
    left: str
    right: str
    answer: StrictBool | None


class Tokens:
    def __init__(self) -> None:
        self.lasting = token_urlsafe(24)
        self.once: str | None = token_urlsafe(24)
        """For starting a browser, whose command line other users of the machine can read."""

    async def guard(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        given = request.url.path[1:].partition("/")[0].encode()
        if compare_digest(given, self.lasting.encode()):
            response = await call_next(request)
        elif self.once and compare_digest(given, self.once.encode()):
            self.once, response = None, RedirectResponse(f"/{self.lasting}/")
        else:
            response = PlainTextResponse("Open the address that `ea-dgl review` printed.", 403)
        response.headers.update(_HEADERS)
        return response


type _Endpoint = Callable[[Request], Awaitable[Response]]


def make_app(session: Session, tokens: Tokens) -> Starlette:
    def with_partner(asked: _Asked) -> object:
        side, id_ = next(iter(asked.ids.items()))
        return {side: id_, OTHER[side]: session.result.partner(side, id_)}

    def answer(body: bytes) -> object:
        session.answer(**dict(_Answer.model_validate_json(body)))
        return session.answers()

    def apply(_: bytes) -> object:
        session.apply()
        return session.progress

    reads: dict[str, Callable[[_Asked], object]] = {
        "state": lambda _: session.result.overview() | session.answers(),
        "records": lambda asked: session.result.records(asked.ids),
        "evidence": lambda asked: session.result.evidence(asked.ids),
        "search": lambda asked: session.result.find(asked.text),
        "partner": with_partner,
        "progress": lambda _: session.progress,
    }
    writes: dict[str, Callable[[bytes], object]] = {
        "answer": answer,
        "undo": lambda _: {"pair": session.undo()} | session.answers(),
        "apply": apply,
    }
    routes = [
        *(Route(f"/api/{name}", _reading(read)) for name, read in reads.items()),
        *(Route(f"/api/{name}", _writing(it), methods=["POST"]) for name, it in writes.items()),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True)),
    ]
    return Starlette(
        routes=[Mount(f"/{tokens.lasting}", routes=routes)],
        middleware=[
            Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"]),
            Middleware(BaseHTTPMiddleware, dispatch=tokens.guard),
        ],
        exception_handlers=dict.fromkeys((ValueError, OSError), _fault),
    )


def _reading(read: Callable[[_Asked], object]) -> _Endpoint:
    async def endpoint(request: Request) -> Response:
        return JSONResponse(await run_in_threadpool(read, validated(_Asked, request.query_params)))

    return endpoint


def _writing(write: Callable[[bytes], object]) -> _Endpoint:
    async def endpoint(request: Request) -> Response:
        return JSONResponse(await run_in_threadpool(write, await request.body()))

    return endpoint


def _fault(_: Request, error: Exception) -> Response:
    return JSONResponse({"error": str(error)}, 400 if isinstance(error, ValueError) else 500)
