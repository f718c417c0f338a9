"""The flow behind `ea-dgl benchmark`: one task per cell, here or on a Dask cluster."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

from prefect import Task, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.futures import PrefectFuture
from prefect.states import Completed, Failed

from ea_dgl.benchmark.cell import Outcome, run_cell
from ea_dgl.benchmark.cluster import CellRunner, Submit
from ea_dgl.benchmark.grid import Cell
from ea_dgl.benchmark.pages import Markup, analyses_page, leaderboard_page
from ea_dgl.benchmark.plots import Plot, draw_studies
from ea_dgl.benchmark.results import Results
from ea_dgl.benchmark.run import CellWatcher, run_sweep
from ea_dgl.benchmark.sections import sections
from ea_dgl.benchmark.sweep import Sweep
from ea_dgl.flows import markdown
from ea_dgl.flows.define import define_flow
from ea_dgl.flows.faults import ending_plainly, result_of
from ea_dgl.flows.jobs import absolute, describe_run
from ea_dgl.flows.progress import LiveProgress
from ea_dgl.flows.ui_artifacts import show
from ea_dgl.pipeline.job import Job

watcher: ContextVar[CellWatcher] = ContextVar("cell_watcher", default=lambda *_: None)
"""Told of each cell that ends. A function cannot be a flow's parameter."""


class CellFailedError(Exception):
    """Carries a failed cell's outcome through its task's state."""


@define_flow
def benchmark(sweep: Sweep) -> Results:
    """Compare models and settings over data sets, folds and random seeds."""
    more = f" and {len(sweep.datasets) - 1} more" if len(sweep.datasets) > 1 else ""
    describe_run(f"benchmark {sweep.datasets[0].name}{more}")
    results = run_sweep(sweep.with_paths(absolute), _watch, _TaskRunner)
    show("leaderboard", leaderboard_page(results, draw_studies(results), _UiMarkup()))
    show("analyses", analyses_page(sections(results), _UiMarkup()))
    if results.failures:
        get_run_logger().warning("Cells that failed: %d.", len(results.failures))
    return results


def _watch(done: int, total: int, cell: Cell, outcome: Outcome) -> None:
    # Apart from the flow, which Dask pickles with every global that it names.
    watcher.get()(done, total, cell, outcome)


@task(name="cell", cache_policy=NO_CACHE, persist_result=False)
@ending_plainly
def _cell(job: Job, timeout: float | None) -> State[Any]:
    with LiveProgress("cell"):
        outcome = run_cell(job, timeout)
    if outcome.error:
        get_run_logger().error("%s", outcome.log or outcome.error)
        return Failed(message=outcome.error, data=CellFailedError(outcome))
    get_run_logger().info("%s", outcome)
    return Completed(name="Cached" if outcome.cached else "Completed", data=outcome)


def _task(cell: Cell) -> Task[..., Any]:
    # Prefect formats a name as a template.
    return _cell.with_options(task_run_name=str(cell).replace("{", "{{").replace("}", "}}"))


def _outcome(ended: State[Any] | PrefectFuture[Any]) -> Outcome:
    try:
        outcome: Outcome = result_of(ended) if isinstance(ended, State) else ended.result()
    except CellFailedError as error:
        outcome = error.args[0]
    return outcome


class _TaskRunner(CellRunner):
    def run(self, cell: Cell) -> Outcome:
        return _outcome(_task(cell)(cell.job, self.timeout, return_state=True))

    @contextmanager
    def connect(self, scheduler: str, seconds: float) -> Iterator[Submit]:
        from prefect_dask.task_runners import DaskTaskRunner

        with DaskTaskRunner(address=scheduler, client_kwargs={"timeout": seconds}) as runner:
            get_run_logger().info("The cluster has %d workers.", len(runner.client.nthreads()))
            yield lambda cell: partial(
                _outcome, runner.submit(_task(cell), {"job": cell.job, "timeout": self.timeout})
            )


class _UiMarkup(Markup):
    def heading(self, text: str, *, from_user: bool = False) -> str:
        return markdown.heading(text)

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]], names: int) -> str:
        return markdown.table(header, rows)

    def image(self, plot: Plot) -> str:
        return markdown.image(plot.svg, plot.title)

    def bullets(self, items: Sequence[str]) -> str:
        return markdown.bullets(items)
