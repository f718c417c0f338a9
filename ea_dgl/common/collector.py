"""Python's garbage collector, in the processes that are ours alone."""

import atexit
import gc
import sys


def spare_the_collector() -> None:
    """Importing torch makes a million objects that never die. Searching them all for cycles, time
    after time and again at exit, would take over a second. Young cycles are still collected."""
    gc.set_threshold(*gc.get_threshold()[:2], 1000)
    atexit.register(_skip_last_collection)


def _skip_last_collection() -> None:
    # Torch's optimisers load Triton, which prints all that is left uncollected as leaks.
    if "triton" not in sys.modules:
        gc.freeze()
