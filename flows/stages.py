"""One task per stage, and one per step of it.

The artifact cache decides what is `Cached`, as Prefect checks no files.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

from prefect import State, Task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed

from ea_dgl.flows.faults import RETRY_DELAYS, ending_plainly, may_pass, result_of
from ea_dgl.flows.progress import LiveProgress
from ea_dgl.flows.ui_artifacts import log_stage
from ea_dgl.pipeline.base_run import AnyRun, Watcher

_watcher: ContextVar[Watcher] = ContextVar("watcher", default=lambda *_: None)


@contextmanager
def watched_by(watch: Watcher) -> Iterator[None]:
    """Tells `watch` of the stages' progress. A function cannot be a flow's parameter."""
    token = _watcher.set(watch)
    try:
        yield
    finally:
        _watcher.reset(token)


def run_task[Value](
    name: str, work: Callable[[], tuple[Value, bool]], *, retry: bool = True
) -> Value:
    """Run `work`, which gives its value and whether that was there already, as a task."""

    def body() -> State[Any]:
        value, cached = work()
        return Completed(name="Cached" if cached else "Completed", data=value)

    task: Task[[], Any] = Task(
        ending_plainly(body),
        name=name,
        task_run_name=name,
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=len(RETRY_DELAYS) * retry,
        retry_delay_seconds=RETRY_DELAYS,
        retry_condition_fn=may_pass,
    )
    value: Value = result_of(task(return_state=True))
    return value


def perform_stages(run: AnyRun) -> None:
    for stage in run.job.stage_names:
        run_task(stage, partial(_perform, run, stage))


def _perform(run: AnyRun, stage: str) -> tuple[None, bool]:
    watch, live = _watcher.get(), LiveProgress(stage)

    def progress(done: int, total: int) -> None:
        watch(stage, done, total)
        live(done, total)

    watch(stage, 0, 1)
    with live:
        # The stage is retried as a whole, and then finds its finished steps in the cache.
        cached = run.perform(stage, progress, run_step=partial(_run_step, stage)).cached
    log_stage(run, stage)
    return None, cached


def _run_step[Value](stage: str, name: str, work: Callable[[], tuple[Value, bool]]) -> Value:
    return run_task(f"{stage}: {name}", work, retry=False)
