"""`ea-dgl benchmark`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from ea_dgl.cli.options import Assignments, Cache, Device, parse_assignments

app = Typer()


@app.command()
def benchmark(
    datasets: Annotated[
        list[Path], Argument(help="Benchmark folders, or run files that name gold links.")
    ],
    models: Annotated[
        list[str] | None,
        Option("--model", "--models", metavar="A,B", help="Names, or all.  [default: pairgraph]"),
    ] = None,
    folds: Annotated[
        list[str] | None,
        Option("--folds", "--fold", metavar="1-5", help="Splits to run.  [default: 1]"),
    ] = None,
    random_seeds: Annotated[
        list[str] | None, Option(metavar="0-2", help="Run each split with each.  [default: 0]")
    ] = None,
    grid: Annotated[
        list[str] | None,
        Option(metavar="KEY=A,B", help="Values to try for a setting, decoder or threshold."),
    ] = None,
    assignments: Assignments = None,
    alignments: Annotated[
        list[str] | None,
        Option(
            "--alignment", metavar="NAME=FILE", help="Another tool's links, to score alongside."
        ),
    ] = None,
    metric: Annotated[
        str, Option(metavar="COLUMN", help="Orders the leaderboard, and is plotted.")
    ] = "all_hits_1",
    device: Device = None,
    rerun: Annotated[
        str | None, Option(metavar="STAGE", help="Redo, and measure again, from this stage on.")
    ] = None,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="Fail a cell that takes longer.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the cells on this Dask cluster.")
    ] = None,
    cache: Cache = None,
    out: Annotated[Path, Option(metavar="DIR", help="The output folder.")] = Path("benchmark-out"),
) -> None:
    """Compare models and settings over data sets, folds and seeds."""
    options = dict(locals())
    from ea_dgl.benchmark.sweep import Sweep
    from ea_dgl.cli.sweep_options import parse_alignments, parse_grid, parse_list, parse_numbers
    from ea_dgl.cli.sweeping import execute_sweep
    from ea_dgl.common.settings import validated

    options["settings"] = parse_assignments(options.pop("assignments"))
    options |= {
        "models": parse_list(models),
        "folds": parse_numbers(folds, "--folds"),
        "random_seeds": parse_numbers(random_seeds, "--random-seeds"),
        "grid": parse_grid(grid),
        "alignments": parse_alignments(alignments),
        "metric": metric.lower(),
    }
    if execute_sweep(validated(Sweep, options, "option")).failures:
        raise Exit(1)
