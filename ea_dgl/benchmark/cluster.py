"""Spreads cells over a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec

from ea_dgl.benchmark.cell import Outcome, run_cell
from ea_dgl.benchmark.grid import Cell
from ea_dgl.common.errors import InputError

CONNECT_SECONDS = 10


@contextmanager
def connecting_to(scheduler: str) -> Iterator[None]:
    """Wraps the import of Dask and the connection, and explains the failure of either."""
    if not find_spec("prefect_dask"):
        raise InputError("A scheduler needs Dask. In the clone: pip install '.[dask]'")
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot use the Dask scheduler at {scheduler}: {error}.") from None


def awaited(result: Callable[[], Outcome]) -> Outcome:
    """A cell that its workers did not survive is one more failed cell."""
    try:
        return result()
    except Exception as error:
        return Outcome(error=f"{type(error).__name__}: {error}")


def run_on_cluster(
    cells: Sequence[Cell], scheduler: str, timeout: float | None
) -> Iterator[Outcome]:
    """Without Prefect. The outcomes come in the cells' order."""
    with connecting_to(scheduler):
        from distributed import Client

        client = Client(  # type: ignore[no-untyped-call]
            scheduler, timeout=CONNECT_SECONDS, set_as_default=False
        )
    with client:
        run = partial(run_cell, timeout=timeout)
        for future in [client.submit(run, cell.job, pure=False) for cell in cells]:
            yield awaited(future.result)
