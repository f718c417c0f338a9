"""Calls a flow from the command line, on the server that PREFECT_API_URL names."""

import logging
from typing import Any, cast

import httpx
from prefect import Flow, State, get_client
from prefect.logging.handlers import PrefectConsoleHandler
from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, get_current_settings, temporary_settings

from ea_dgl.common.errors import InputError
from ea_dgl.flows.faults import result_of


def check_server() -> None:
    """Raises InputError, with the likely fix, unless the server answers."""
    advice = "Start it with `ea-dgl serve`, or unset PREFECT_API_URL to run without one."
    try:
        with (
            temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 0}),
            get_client(httpx_settings={"timeout": 20}, sync_client=True) as client,
        ):
            client.api_version()
        return
    except httpx.HTTPStatusError as error:
        problem = f"it answered {error.response.status_code} {error.response.reason_phrase}"
        if error.response.status_code in (401, 403):
            advice = "Set PREFECT_API_AUTH_STRING to its user:password."
        elif error.response.status_code == 404:
            advice = "The address should end in /api."
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        problem = str(error).rstrip(".") or "it did not answer"
    except ValueError:
        problem, advice = "that is not its API", "The address should end in /api."
    url = get_current_settings().api.url
    raise InputError(f"Cannot use the Prefect server at {url}: {problem}. {advice}")


def call_flow[Value](flow: Flow[..., Value], **parameters: Any) -> Value:
    """The flow's result, or its own exception. Its logs go to the server, not the terminal."""
    for handler in logging.getLogger().handlers:
        if isinstance(handler, PrefectConsoleHandler):
            # For good: Prefect also speaks as the process exits.
            handler.setLevel(logging.CRITICAL)
    check_server()
    return result_of(cast(State[Value], flow(**parameters, return_state=True)))
