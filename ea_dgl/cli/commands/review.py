"""`ea-dgl review`."""

from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Annotated

from typer import Argument, Option, Typer

app = Typer()


@app.command()
def review(
    out: Annotated[Path, Argument(metavar="OUT", help="The output folder of a run.")] = Path("out"),
    port: Annotated[
        int,
        Option(min=0, max=65535, metavar="N", show_default=False, help="[default: any free port]"),
    ] = 0,
    browser: Annotated[bool, Option(help="Open the page in your browser.")] = True,
) -> None:
    """Answer doubtful pairs, and look up any entity, in a browser."""
    import webbrowser

    from ea_dgl.review.server import ReviewServer

    server = ReviewServer(out, port)
    print(f"Review at {server.url}\nEach answer is saved at once. Ctrl-C stops.", flush=True)
    if browser:
        Thread(target=webbrowser.open, args=[server.url_for_one_visit], daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run()
