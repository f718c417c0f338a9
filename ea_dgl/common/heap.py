"""Gives freed memory back to the system."""

import ctypes

_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)


def trim_heap() -> None:
    """glibc keeps what each thread has freed, so that a run's memory would only ever grow."""
    if _trim:
        _trim(0)
