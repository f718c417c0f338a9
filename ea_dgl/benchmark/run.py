"""A benchmark from start to end."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ea_dgl.benchmark.cell import Outcome
from ea_dgl.benchmark.cluster import CellRunner
from ea_dgl.benchmark.grid import Cell, make_cells
from ea_dgl.benchmark.sweep import Sweep
from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import validated
from ea_dgl.pipeline.output import check_output_folder

if TYPE_CHECKING:
    from ea_dgl.benchmark.results import Results

type PathLike = str | os.PathLike[str]
type CellWatcher = Callable[[int, int, Cell, Outcome], None]
"""Told the cells done, the cells in all, and the one that just ended."""


def benchmark(
    datasets: PathLike | Iterable[PathLike],
    *,
    models: str | Iterable[str] = (),
    folds: Iterable[int] = (),
    random_seeds: Iterable[int] = (),
    grid: Mapping[str, Iterable[Any]] | None = None,
    settings: Mapping[str, Any] | None = None,
    alignments: Mapping[str, PathLike] | None = None,
    metric: str = "all_hits_1",
    device: str | None = None,
    rerun: str | None = None,
    timeout: float | None = None,
    scheduler: str | None = None,
    cache: PathLike | None = None,
    out: PathLike | None = None,
) -> "Results":
    """Run every model on every data set, fold, random seed and point of the grid.

    The arguments are the options of `ea-dgl benchmark`. A cell that fails is recorded, and the
    others go on. Raises `InputError` for a fault in the arguments, or if every cell fails.
    """
    options = {name: value for name, value in locals().items() if value is not None}
    for name in ("datasets", "models"):
        if isinstance(options[name], str | os.PathLike):
            options[name] = [options[name]]
    return run_sweep(validated(Sweep, options, "option"))


def run_sweep(
    sweep: Sweep, watch: CellWatcher = lambda *_: None, runner: type[CellRunner] = CellRunner
) -> "Results":
    if sweep.out:
        check_output_folder(_absolute(sweep.out))
    cells = make_cells(sweep)
    return conclude(sweep, cells, runner(sweep.timeout).outcomes(cells, sweep.scheduler), watch)


def conclude(
    sweep: Sweep, cells: Sequence[Cell], outcomes: Iterable[Outcome], watch: CellWatcher
) -> "Results":
    """Gather the outcomes as they come, and write the output folder if there is one."""
    # Here, since each cell's process imports this package, and a cached one needs no Polars.
    from ea_dgl.benchmark.output import write_results
    from ea_dgl.benchmark.outside import score_alignments
    from ea_dgl.benchmark.results import Results

    outside = list(score_alignments(sweep, cells))
    ended = []
    for cell, outcome in zip(cells, outcomes, strict=True):
        ended.append((cell, outcome))
        watch(len(ended), len(cells), cell, outcome)
    if all(outcome.error for _, outcome in ended):
        raise InputError(f"Every cell failed. The first was {cells[0]}: {ended[0][1].error}")
    results = Results(sweep, ended + outside)
    if sweep.out:
        write_results(results, _absolute(sweep.out))
    return results


def _absolute(path: Path) -> Path:
    return path.expanduser().absolute()
