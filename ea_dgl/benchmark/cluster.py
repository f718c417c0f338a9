"""Runs cells on this machine, or spreads them over a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from ea_dgl.benchmark.cell import Outcome, run_cell
from ea_dgl.benchmark.grid import Cell
from ea_dgl.common.cluster import CONNECT_SECONDS, reaching

type Submit = Callable[[Cell], Callable[[], Outcome]]
"""Sends a cell to the cluster, and gives the function that waits for its outcome."""


class CellRunner:
    """A flow overrides `run` and `connect`, so that each cell is a Prefect task."""

    def __init__(self, timeout: float | None) -> None:
        self.timeout = timeout

    def outcomes(self, cells: Sequence[Cell], scheduler: str | None) -> Iterator[Outcome]:
        """In the cells' order."""
        return self._on_cluster(cells, scheduler) if scheduler else map(self.run, cells)

    def run(self, cell: Cell) -> Outcome:
        return run_cell(cell.job, self.timeout)

    @contextmanager
    def connect(self, scheduler: str, seconds: float) -> Iterator[Submit]:
        from distributed import Client

        with Client(  # type: ignore[no-untyped-call]
            scheduler, timeout=seconds, set_as_default=False
        ) as client:
            yield lambda cell: client.submit(run_cell, cell.job, self.timeout, pure=False).result

    def _on_cluster(self, cells: Sequence[Cell], scheduler: str) -> Iterator[Outcome]:
        with ExitStack() as stack:
            with reaching(scheduler):
                submit = stack.enter_context(self.connect(scheduler, CONNECT_SECONDS))
            for wait in [submit(cell) for cell in cells]:
                yield _awaited(wait)


def _awaited(wait: Callable[[], Outcome]) -> Outcome:
    """A cell that its workers did not survive is one more failed cell."""
    try:
        return wait()
    except Exception as error:
        return Outcome(error=f"{type(error).__name__}: {error}")
