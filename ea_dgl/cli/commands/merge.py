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
) -> None:
    """Write every link, and both graphs fused into one."""
    from ea_dgl.pipeline.output import check_output_folder
    from ea_dgl.pipeline.record import RunRecord
    from ea_dgl.results.merge.fuse import fuse
    from ea_dgl.results.merge.output import write_merged

    record = RunRecord.read(run)
    out = out or run / "merged"
    check_output_folder(out.absolute())
    fused = fuse(record.artifact)
    names = write_merged(fused, out, as_rdf=graph_format is GraphFormat.RDF)
    sources = fused.links["source"]
    counts = (f"{source} {(sources == source).sum():,}" for source in ("seed", "answer", "match"))
    print(f"{len(sources):,} links ({', '.join(counts)}).")
    print(
        f"{len(fused.entities):,} entities became {fused.entities['canonical'].n_unique():,}, "
        f"with {len(fused.triples):,} triples and {len(fused.attributes):,} values."
    )
    print(f"In {out}: {', '.join(names)}")
