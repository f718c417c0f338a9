"""`ea-dgl restore`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from ea_dgl.cli.options import MaxLoss

app = Typer()


@app.command()
def restore(
    result: Annotated[
        Path,
        Argument(metavar="OUT", help="An output folder, or one of the folders in its history."),
    ] = Path("out"),
    max_loss: MaxLoss = None,
) -> None:
    """Go back to the result before, or to any other in the history."""
    from ea_dgl.cli.summary import output_lines
    from ea_dgl.pipeline import restore as restoring

    record = restoring.restore(result, max_loss)
    print(f"Restored the result of {record.started:%Y-%m-%d %H:%M:%S} UTC.")
    for name, copy in record.kept.items():
        print(f"Your {name} is kept as {copy}.")
    print(*output_lines(record), sep="\n")
