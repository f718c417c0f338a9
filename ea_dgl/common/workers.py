"""Where pure functions run: on this machine's threads, or on the workers of the run's cluster.

The callers are the same either way. But for a cluster a function is pickled, with its large arrays
as memory maps. So it must change nothing that it is given, and no array may be changed in place
once it has been given or returned.
"""

import os
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor

from ea_dgl.common.cluster import current_sharing
from ea_dgl.common.threads import side_by_side


def executor(threads: int | None = None, prepare: Callable[[], object] | None = None) -> Executor:
    """`prepare` is called in each thread before it works. A cluster has its own number of them."""
    if shared := current_sharing():
        from ea_dgl.common.dask_executor import DaskExecutor

        return DaskExecutor(shared, prepare)
    return ThreadPoolExecutor(threads or os.cpu_count(), initializer=prepare)


def spread[Value](*calls: Callable[[], Value]) -> list[Value]:
    """`side_by_side` for pure functions. From a cluster, their arrays come back as memory maps."""
    if not current_sharing():
        return side_by_side(*calls)
    with executor() as pool:
        return [future.result() for future in [pool.submit(call) for call in calls]]


def on_worker[Value](call: Callable[[], Value]) -> Value:
    """Keeps the memory that it needs off a cluster's driver."""
    return spread(call)[0]
