"""Serves the review page on the loopback address."""

import socket
from pathlib import Path

import uvicorn

from ea_dgl.common.errors import InputError
from ea_dgl.review.app import Tokens, make_app
from ea_dgl.review.session import Session

_HOST = "127.0.0.1"


class ReviewServer:
    """It listens from the start, so a browser may be sent to it before `run`."""

    def __init__(self, out: Path, port: int = 0) -> None:
        tokens = Tokens()
        app = make_app(Session(out), tokens)
        try:
            self._socket = socket.create_server((_HOST, port))
        except OSError as error:
            raise InputError(f"Cannot listen on port {port}: {error.strerror}.") from None
        origin = f"http://{_HOST}:{self._socket.getsockname()[1]}"
        self.url, self.url_for_one_visit = f"{origin}/{tokens.lasting}/", f"{origin}/{tokens.once}/"
        config = uvicorn.Config(
            app, log_level="warning", ws="none", lifespan="off", timeout_graceful_shutdown=5
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Until Ctrl-C or `stop`."""
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True
