"""`ea-dgl explain`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

app = Typer()


@app.command()
def explain(
    out: Annotated[Path, Argument(metavar="OUT", help="The output folder of a run.")],
    left: Annotated[
        str,
        Argument(metavar="LEFT", help="An entity's id or name. After `resolve`, also SOURCE:ID."),
    ],
    right: Annotated[
        str | None,
        Argument(
            metavar="RIGHT",
            help="Another entity, which after `align` is of the right graph.  "
            "[default: LEFT's partner or best candidate]",
        ),
    ] = None,
    limit: Annotated[
        int, Option(min=1, metavar="N", help="Rows of evidence to show, for and against.")
    ] = 10,
) -> None:
    """Show why two entities were or were not linked, or why one is in its cluster."""
    from rich.console import Console

    from ea_dgl.pipeline.record import ResolveRecord, read_record
    from ea_dgl.results.explain.clusters import ClusterExplainer
    from ea_dgl.results.explain.explainer import Explainer

    record = read_record(out)
    explainer = (
        ClusterExplainer(record.resolved())
        if isinstance(record, ResolveRecord)
        else Explainer(record.artifact)
    )
    Console().print(explainer.explain(left, right).render(limit))
