"""The threads, or the workers of a cluster, that score chunks of pairs."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

import torch
from threadpoolctl import threadpool_limits

from ea_dgl.common.workers import executor


@contextmanager
def workers() -> Iterator[Executor]:
    """Torch's threads, each given whole chunks: its own operations here are too small to share."""
    threads = torch.get_num_threads()
    _one_thread()
    try:
        # NumPy's products round differently for each number of threads.
        with threadpool_limits(1, "blas"), executor(threads, _one_thread) as pool:
            yield pool
    finally:
        torch.set_num_threads(threads)


def _one_thread() -> None:
    torch.set_num_threads(1)
