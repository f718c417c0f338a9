"""Which faults are worth another try, and how the others end a run."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from prefect import State, get_run_logger
from prefect.states import Failed

from ea_dgl.cache.store import InputChangedError
from ea_dgl.common.errors import InputError
from ea_dgl.pipeline.disk import LASTING

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

RETRY_DELAYS = [2.0, 20.0, 120.0]


def needs_the_user(error: BaseException) -> bool:
    """Bad input, a full disk or a missing permission: its message says all there is to say."""
    return isinstance(error, InputError) or (isinstance(error, OSError) and error.errno in LASTING)


def may_pass(_task: object, _task_run: object, state: State[Any]) -> bool:
    """A task's `retry_condition_fn`. A bug in the code would only fail again."""
    error = state.data
    passing = (OSError, MemoryError, InputChangedError)
    return isinstance(error, passing) and not needs_the_user(error)


def failing_plainly(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Ends a flow or task with the fault's own message, in place of a traceback."""

    @wraps(function)
    def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Any:
        try:
            return function(*args, **kwargs)
        except Exception as error:
            if not needs_the_user(error):
                raise
            get_run_logger().error("%s", error)
            return Failed(message=str(error), data=error)

    return guarded
