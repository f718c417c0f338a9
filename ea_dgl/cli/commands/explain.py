"""`ea-dgl explain`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

app = Typer()


@app.command()
def explain(
    out: Annotated[Path, Argument(metavar="OUT", help="The output folder of a run.")],
    left: Annotated[str, Argument(metavar="LEFT", help="An entity's id, or its name.")],
    right: Annotated[
        str | None,
        Argument(
            metavar="RIGHT",
            help="An entity of the right graph.  [default: LEFT's partner or best candidate]",
        ),
    ] = None,
    limit: Annotated[
        int, Option(min=1, metavar="N", help="Rows of evidence to show, for and against.")
    ] = 10,
) -> None:
    """Show why two entities were or were not linked."""
    from rich.console import Console

    from ea_dgl.pipeline.record import RunRecord
    from ea_dgl.results.explain.explainer import Explainer

    explanation = Explainer(RunRecord.read(out).artifact).explain(left, right)
    Console().print(explanation.render(limit))
