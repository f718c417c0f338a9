"""`ea-dgl match`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from ea_dgl.cli.options import parse_reading
from ea_dgl.cli.printing import printable

app = Typer()


@app.command()
def match(
    run: Annotated[Path, Argument(metavar="OUT", help="The output folder of a run.")],
    new: Annotated[
        list[str], Argument(metavar="NEW...", help="The new entities, as a table or a graph.")
    ],
    attributes: Annotated[
        list[str] | None, Option(metavar="FILE", help="Their names and values, if those are apart.")
    ] = None,
    read: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="Say how to read NEW, as in id=rec_id.")
    ] = None,
    threshold: Annotated[
        float | None, Option(metavar="P", help="The least score of a match.  [default: the run's]")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to write.  [default: OUT/matched]")
    ] = None,
) -> None:
    """Find new entities' partners or clusters, with what a run has learned."""
    from ea_dgl.pipeline.matching.clusters import ClusterMatcher
    from ea_dgl.pipeline.matching.files import check_match_folder, write_matches
    from ea_dgl.pipeline.matching.links import LinkMatcher
    from ea_dgl.pipeline.matching.rows import ROLE
    from ea_dgl.pipeline.record import RunRecord, read_record

    record, out = read_record(run), out or run / "matched"
    check_match_folder(out)
    # Messages name the input, as in `--read new.id=COLUMN`.
    said = parse_reading([own.removeprefix(f"{ROLE}.") for own in read or []], [ROLE]).values()
    options = {key: value for own in said for key, value in own.items()}
    tell = partial(print, "Indexing this result, once.", file=sys.stderr)
    matcher = (
        LinkMatcher(record, tell) if isinstance(record, RunRecord) else ClusterMatcher(record, tell)
    )
    matched = matcher.match([*new], [*attributes] if attributes else None, options, threshold)
    inputs = list(map(Path, [*new, *(attributes or [])]))
    write_matches(matched.table, matcher.contract, out, inputs)
    for notice in matched.notices:
        print("Note:", printable(notice))
    print(matched.outcome)
    print(f"In {out}: matches.csv, matches.parquet")
