"""`ea-dgl demo`."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from ea_dgl.cli.options import Cache

app = Typer()


@app.command()
def demo(
    entities: Annotated[int, Option(metavar="N", help="Entities in each graph.")] = 2000,
    cache: Cache = None,
    out: Annotated[Path, Option(metavar="DIR", help="The output folder.")] = Path("ea-dgl-demo"),
) -> None:
    """Align a generated pair. It has typos, missing edges and entities with no partner."""
    from ea_dgl.cli.execute import execute
    from ea_dgl.datasets.synthetic.pair import generate_pair
    from ea_dgl.pipeline.job import make_job

    inputs = generate_pair(entities).write(out / "demo-input")
    print(f"Generated two graphs, seeds and gold links in {out / 'demo-input'}.")
    # A smaller demo than the last is no damaged input.
    execute(make_job({**inputs, "cache": cache, "out": out, "max_loss": 1}))
