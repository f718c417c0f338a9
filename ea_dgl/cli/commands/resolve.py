"""`ea-dgl resolve`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from ea_dgl.cli.options import (
    Answers,
    Assignments,
    Cache,
    Config,
    Duplicates,
    KeepResults,
    MaxLoss,
    Out,
    Prefer,
    Read,
    Rerun,
    Scheduler,
    Types,
    file_option,
    parse_assignments,
    parse_duplicates,
    parse_reading,
)

app = Typer()


@app.command()
def resolve(
    sources: Annotated[
        list[str] | None,
        Argument(
            metavar="[NAME=]SOURCE...",
            help="Files, folders, patterns, databases or URLs. Each is called by its file's name.",
        ),
    ] = None,
    attributes: Annotated[
        list[str] | None,
        Option(metavar="SOURCE=FILE", help="The names and values of a graph's entities."),
    ] = None,
    seeds: Annotated[
        list[str] | None, file_option("Known clusters or pairs to learn from.")
    ] = None,
    gold: Annotated[
        list[str] | None, file_option("Known clusters or pairs to score the result against.")
    ] = None,
    answers: Answers = None,
    duplicates: Duplicates = None,
    prefer: Prefer = None,
    read: Read = None,
    types: Types = None,
    assignments: Assignments = None,
    config: Config = None,
    rerun: Rerun = None,
    previous: Annotated[
        Path | None,
        Option(metavar="OUT", help="Keep the cluster ids of this folder.  [default: --out]"),
    ] = None,
    scheduler: Scheduler = None,
    max_loss: MaxLoss = None,
    keep_results: KeepResults = None,
    cache: Cache = None,
    out: Out = None,
) -> None:
    """Put the entities of one or more sources into clusters.

    It finds duplicates within a source too. Clusters keep their ids from run to run.
    An option that names a file may be given several times.
    """
    options = dict(locals())
    from ea_dgl.cli.execute import execute, with_default_out
    from ea_dgl.pipeline.resolve_job import ResolveJob

    del options["config"], options["read"]
    options["settings"] = parse_assignments(options.pop("assignments"))
    options["duplicates"] = parse_duplicates(duplicates)
    # --read goes by the sources' names, which the run file may give.
    named = ResolveJob.from_options(options, config)
    options["read"] = parse_reading(read, list(named.sources), named.roles())
    execute(with_default_out(ResolveJob.from_options(options, config)))
