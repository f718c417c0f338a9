"""`ea-dgl inspect`."""

from typing import Annotated

from typer import Argument, Option, Typer

from ea_dgl.cli.options import Read, parse_reading
from ea_dgl.cli.printing import printable

app = Typer()


@app.command()
def inspect(
    sources: Annotated[
        list[str], Argument(metavar="FILE...", help="Files, folders, patterns, databases or URLs.")
    ],
    read: Read = None,
    links: Annotated[bool, Option("--links", help="They hold links, as seeds or gold do.")] = False,
    together: Annotated[
        bool, Option("--together", help="They are the tables or parts of one source.")
    ] = False,
) -> None:
    """Show how each source is read, from its first rows, without aligning it."""
    from ea_dgl.formats.locations import location
    from ea_dgl.pipeline.places import checked_options
    from ea_dgl.pipeline.preview import preview

    # Options copied from a run's message name an input, which means nothing here.
    given = parse_reading(read, ["left"]).values()
    options = checked_options({key: value for own in given for key, value in own.items()})
    places = list(map(location, sources))
    for number, source in enumerate([places] if together else [[place] for place in places]):
        lines = preview(source, options, of_links=links)
        print("\n" * bool(number) + "\n".join(map(printable, lines)))
