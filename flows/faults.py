"""Which faults are worth another try, and how the others end a run."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from logging import LogRecord
from traceback import clear_frames
from typing import Any, cast

from httpx import HTTPError
from prefect import State, get_client
from prefect.context import TaskRunContext
from prefect.exceptions import ParameterTypeError, TerminationSignal
from prefect.runtime import flow_run
from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, temporary_settings
from prefect.states import Cancelled, Failed, get_state_exception

from ea_dgl.cache.store import InputChangedError
from ea_dgl.common.errors import InputError
from ea_dgl.pipeline.disk import LASTING

RETRY_DELAYS = [2.0, 20.0, 120.0]
# torch, CUDA's libraries and DGL raise no MemoryError, and most have no class for this fault.
_NO_MEMORY = re.compile(r"out of memory|can't allocate memory|_ALLOC_FAILED|bad_alloc")


def needs_the_user(error: BaseException | None) -> bool:
    """Bad input, a full disk or a missing permission: its message says all there is to say."""
    if isinstance(error, OSError):
        return error.errno in LASTING
    return isinstance(error, InputError | ParameterTypeError)


def may_pass(_task: object, _task_run: object, state: State[Any]) -> bool:
    """A task's `retry_condition_fn`. A bug in the code would only fail again."""
    error = state.data
    if not isinstance(error, Exception) or needs_the_user(error):
        return False
    if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)):
        # Or the next try would find the memory taken by this one's tensors.
        clear_frames(error.__traceback__)
        return True
    return isinstance(error, OSError | InputChangedError)


def ending_plainly[**Arguments, Value](
    function: Callable[Arguments, Value],
) -> Callable[Arguments, Value]:
    """Ends a flow or task with the fault's own message, and as Cancelled if the user stopped it.

    `result_of` raises the fault or the interruption again.
    """

    @wraps(function)
    def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Any:
        try:
            return function(*args, **kwargs)
        except KeyboardInterrupt as interruption:
            return Cancelled(message="Stopped with Ctrl-C.", data=interruption)
        except TerminationSignal as interruption:
            # Prefect tells a cancel from a crash for flows, but not for tasks.
            if not (TaskRunContext.get() and _is_being_cancelled()):
                raise
            return Cancelled(message="The run was cancelled.", data=interruption)
        except Exception as error:
            if not needs_the_user(error):
                raise
            return Failed(message=str(error), data=error)

    return guarded


def result_of[Value](state: State[Value]) -> Value:
    # `result()` would raise an interruption within Prefect's event loop, and so end that loop.
    if state.is_cancelled():
        raise cast(BaseException, get_state_exception(state))
    return state.result()


def is_worth_logging(record: LogRecord) -> bool:
    """A log filter. A worker's process raises the run's fault once more, and logs its traceback."""
    return not (record.exc_info and needs_the_user(record.exc_info[1]))


def _is_being_cancelled() -> bool:
    with (
        suppress(HTTPError),
        temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 0}),
        get_client(sync_client=True) as client,
    ):
        state = client.read_flow_run(flow_run.id).state
        return bool(state and (state.is_cancelling() or state.is_cancelled()))
    return False
