"""`ea-dgl align`."""

from typing import Annotated

from typer import Argument, Option, Typer

from ea_dgl.cli.options import (
    Answers,
    Assignments,
    Cache,
    Config,
    Device,
    KeepResults,
    MaxLoss,
    Out,
    Previous,
    Read,
    Rerun,
    Scheduler,
    Types,
    file_option,
    parse_assignments,
    parse_reading,
)
from ea_dgl.common.settings import SIDES

app = Typer()


@app.command()
def align(
    left: Annotated[
        str | None,
        Argument(help="A file, folder, pattern, database or URL; or a benchmark folder, alone."),
    ] = None,
    right: Annotated[str | None, Argument(help="The same for the right side.")] = None,
    left_attributes: Annotated[
        list[str] | None, file_option("The left entities' names and values.")
    ] = None,
    right_attributes: Annotated[
        list[str] | None, file_option("The same for the right graph.")
    ] = None,
    seeds: Annotated[list[str] | None, file_option("Known links to learn from.")] = None,
    gold: Annotated[
        list[str] | None, file_option("Known links to score the result against.")
    ] = None,
    answers: Answers = None,
    read: Read = None,
    types: Types = None,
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
    config: Config = None,
    threshold: Annotated[
        float | None,
        Option(metavar="P", help="The least score of a match.  [default: the decoder's]"),
    ] = None,
    device: Device = None,
    rerun: Rerun = None,
    previous: Previous = None,
    scheduler: Scheduler = None,
    max_loss: MaxLoss = None,
    keep_results: KeepResults = None,
    cache: Cache = None,
    out: Out = None,
) -> None:
    """Align two graphs and write scored links.

    An option that names a file may be given several times.
    `ea-dgl inspect` shows how a file is read.
    """
    options = dict(locals())
    from ea_dgl.cli.execute import execute, with_default_out
    from ea_dgl.pipeline.job import make_job

    del options["config"]
    options["settings"] = parse_assignments(options.pop("assignments"))
    options["read"] = parse_reading(read, SIDES)
    execute(with_default_out(make_job(options, config)))
