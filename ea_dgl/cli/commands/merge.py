"""`ea-dgl merge`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

app = Typer()


class GraphFormat(StrEnum):
    PARQUET = "parquet"
    RDF = "rdf"


@app.command()
def merge(
    run: Annotated[Path, Argument(metavar="OUT", help="The output folder of a run.")],
    graph_format: Annotated[
        GraphFormat,
        Option("--format", case_sensitive=False, help="The fused graph as tables or N-Triples."),
    ] = GraphFormat.PARQUET,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to write.  [default: OUT/merged]")
    ] = None,
    prefer: Annotated[
        str | None,
        Option(
            metavar="A,B",
            help="Take each value from the first of these sources that has one, such as "
            "left,right.  [default: as the run did, or else by vote]",
        ),
    ] = None,
) -> None:
    """Write one record for each thing, and all the graphs fused into one."""
    from ea_dgl.pipeline.output import check_output_folder
    from ea_dgl.pipeline.record import ResolveRecord, read_record
    from ea_dgl.results.merge.merged import merge_clusters, merge_pair
    from ea_dgl.results.wording import counted

    record = read_record(run)
    out = out or run / "merged"
    check_output_folder(out.absolute())
    if isinstance(record, ResolveRecord):
        merged = merge_clusters(record.resolved(), record.job.prefer if prefer is None else prefer)
    else:
        merged = merge_pair(record.artifact, prefer or ())
    names = merged.write(out, as_rdf=graph_format is GraphFormat.RDF)
    if merged.links is not None:
        sources = merged.links["source"]
        counts = (f"{kind} {(sources == kind).sum():,}" for kind in ("seed", "answer", "match"))
        print(f"{len(sources):,} links ({', '.join(counts)}).")
    print(
        f"{len(merged.entities):,} entities became {merged.entities['canonical'].n_unique():,}, "
        f"with {len(merged.triples):,} triples and {len(merged.attributes):,} values."
    )
    print(
        f"records.csv has {counted(len(merged.records), 'record')}, and other_values.csv the "
        f"{counted(len(merged.other_values), 'value')} that they leave out."
    )
    for notice in merged.notices:
        print(notice)
    print(f"In {out}: {', '.join(names)}")
