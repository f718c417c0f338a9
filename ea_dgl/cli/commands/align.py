"""`ea-dgl align`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from ea_dgl.cli.options import (
    Assignments,
    Cache,
    Device,
    KeepResults,
    MaxLoss,
    Previous,
    Read,
    Scheduler,
    parse_assignments,
    parse_reading,
)
from ea_dgl.common.settings import SIDES

app = Typer()


def _file(help_text: str) -> object:
    return Option(metavar="FILE", help=help_text)


@app.command()
def align(
    left: Annotated[
        str | None,
        Argument(help="A file, folder, pattern, database or URL; or a benchmark folder, alone."),
    ] = None,
    right: Annotated[str | None, Argument(help="The same for the right side.")] = None,
    left_attributes: Annotated[
        list[str] | None, _file("The left entities' names and values.")
    ] = None,
    right_attributes: Annotated[list[str] | None, _file("The same for the right graph.")] = None,
    seeds: Annotated[list[str] | None, _file("Known links to learn from.")] = None,
    gold: Annotated[list[str] | None, _file("Known links to score the result against.")] = None,
    answers: Annotated[list[str] | None, _file("A review file, marked yes or no.")] = None,
    read: Read = None,
    types: Annotated[
        list[str] | None,
        Option("--type", metavar="CLASS", help="Match only entities of this class or table."),
    ] = None,
    fold: Annotated[
        int | None, Option(metavar="K", help="Which split of a benchmark.  [default: 1]")
    ] = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="The aligner.  [default: pairgraph]")
    ] = None,
    decoder: Annotated[
        str | None,
        Option(metavar="NAME", help="Turns scores into links.  [default: the model's]"),
    ] = None,
    assignments: Assignments = None,
    config: Annotated[Path | None, _file("A YAML run file; options override it.")] = None,
    threshold: Annotated[
        float | None,
        Option(metavar="P", help="The least score of a match.  [default: the decoder's]"),
    ] = None,
    device: Device = None,
    rerun: Annotated[
        str | None, Option(metavar="STAGE", help="Redo this stage and those after it.")
    ] = None,
    previous: Previous = None,
    scheduler: Scheduler = None,
    max_loss: MaxLoss = None,
    keep_results: KeepResults = None,
    cache: Cache = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The output folder.  [default: out]")
    ] = None,
) -> None:
    """Align two graphs and write scored links.

    An option that names a file may be given several times.
    `ea-dgl inspect` shows how a file is read.
    """
    options = dict(locals())
    from ea_dgl.cli.execute import execute
    from ea_dgl.pipeline.job import make_job

    del options["config"]
    options["settings"] = parse_assignments(options.pop("assignments"))
    options["read"] = parse_reading(read, SIDES)
    job = make_job(options, config)
    execute(job.model_copy(update={"out": job.out or Path("out").absolute()}))
