"""Independent pieces of work on several cores. Polars, NumPy and Numba release Python's lock."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context


def side_by_side[Value](*calls: Callable[[], Value]) -> list[Value]:
    """The results in order, or the fault of the first that has one. None is left running.

    The first runs in this thread, where Ctrl-C reaches it.
    """
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        others = [pool.submit(copy_context().run, call) for call in calls[1:]]
        return [call() for call in calls[:1]] + [other.result() for other in others]
