"""Progress bars for a run in this process."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from ea_dgl.pipeline.base_run import Watcher


@contextmanager
def progress_bars(wanted: bool = True) -> Iterator[Watcher]:
    """One bar per stage, on standard error, where that is a terminal or a notebook."""
    console = Console(stderr=True)
    bars = Progress(
        TextColumn("{task.description:<10}"),
        BarColumn(),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not (wanted and (console.is_terminal or console.is_jupyter)),
    )
    started: dict[str, TaskID] = {}

    def watch(stage: str, done: int, total: int) -> None:
        if stage not in started:
            for earlier in started.values():
                bars.update(earlier, completed=1, total=1)
            started[stage] = bars.add_task(stage, total=None)
        if done:
            bars.update(started[stage], completed=done, total=total)

    with bars:
        yield watch
