"""`ea-dgl rerun`."""

from pathlib import Path
from typing import Annotated
from uuid import UUID

from typer import Argument, Option, Typer

from ea_dgl.cli.options import (
    Assignments,
    Duplicates,
    KeepResults,
    MaxLoss,
    Prefer,
    parse_assignments,
    parse_duplicates,
)
from ea_dgl.common.errors import InputError

app = Typer()


def _as_before(metavar: str, help_text: str) -> object:
    return Option(metavar=metavar, help=f"{help_text}  [default: as before]")


@app.command()
def rerun(
    stage: Annotated[
        str,
        Argument(
            help="ingest, split, graph, features, train, align, evaluate or report. A run of "
            "`resolve` has duplicates, pairs and cluster between split and evaluate."
        ),
    ],
    run: Annotated[
        Path, Argument(help="The earlier run: its output folder, or its id in Prefect.")
    ] = Path("out"),
    assignments: Assignments = None,
    model: Annotated[str | None, _as_before("NAME", "The aligner.")] = None,
    decoder: Annotated[str | None, _as_before("NAME", "Turns scores into links.")] = None,
    threshold: Annotated[float | None, _as_before("P", "The least score of a match.")] = None,
    device: Annotated[str | None, _as_before("auto|cpu|cuda", "Where to train.")] = None,
    duplicates: Duplicates = None,
    prefer: Prefer = None,
    max_loss: MaxLoss = None,
    keep_results: KeepResults = None,
    cache: Annotated[Path | None, _as_before("DIR", "The cache folder.")] = None,
    out: Annotated[Path | None, _as_before("DIR", "The output folder.")] = None,
) -> None:
    """Redo an earlier run from one stage on. It reads the inputs as they were then."""
    from ea_dgl.cli.execute import execute
    from ea_dgl.pipeline.rerun import rerun_job

    changes = {
        "settings": parse_assignments(assignments),
        "model": model,
        "decoder": decoder,
        "threshold": threshold,
        "device": device,
        "duplicates": parse_duplicates(duplicates),
        "prefer": prefer,
        "max_loss": max_loss,
        "keep_results": keep_results,
        "cache": cache,
        "out": out,
    }
    execute(rerun_job(_folder_of(run), stage.lower(), changes))


def _folder_of(run: Path) -> Path:
    from ea_dgl.cli.execute import server_is_set

    try:
        flow_run_id = UUID(str(run))
    except ValueError:
        return run
    if run.exists():
        return run
    if not server_is_set():
        raise InputError("To find a run by its id, set PREFECT_API_URL to its server.")
    from ea_dgl.flows.client import check_server
    from ea_dgl.flows.records import recorded_folder

    check_server()
    return recorded_folder(flow_run_id)
