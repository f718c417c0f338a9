"""How fast `ingest` is, and how its time grows with the input.

    python benchmarks/ingest.py [--triples 2000000]

Each time covers the whole stage: reading, naming, numbering, the contracts and the Parquet files.
The baseline is the library's own parse of the same file into Python, with nothing else done.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
import pyoxigraph

from ea_dgl.cache.artifact import Workspace
from ea_dgl.formats.graph_files import GraphFiles
from ea_dgl.formats.settings import IngestSettings
from ea_dgl.stages.ingest.stage import ingest


def write_graph(path: Path, count: int) -> None:
    """Five triples an entity, with hubs. In RDF a quarter of them are labels and other literals."""
    rng = np.random.default_rng(0)
    entities = count // 5
    table = pl.DataFrame(
        {
            "head": rng.integers(entities, size=count),
            "relation": rng.integers(200, size=count),
            "tail": (entities * rng.random(count) ** 3).astype(int),
        }
    )
    line = pl.format("E{}\tp{}\tE{}", *table.columns)
    if path.suffix != ".tsv":
        subject = pl.format("<http://example.org/id/E{}>", "head")
        edge = pl.format("<http://example.org/p{}> <http://example.org/id/E{}>", "relation", "tail")
        label = pl.format('<http://example.org/label> "Place {} of {}"@en', "tail", "head")
        value = pl.format('<http://example.org/v{}> "{}"', "relation", "tail")
        relation = pl.col("relation")
        rest = pl.when(relation < 25).then(label).when(relation < 50).then(value).otherwise(edge)
        line = pl.format("{} {} .", subject, rest)
    table.select(line).write_csv(path, include_header=False, quote_style="never")


def parse_only(path: Path) -> object:
    if path.suffix == ".tsv":
        return pl.read_csv(path, separator="\t", has_header=False, infer_schema=False)
    return [
        (t.subject.value, t.predicate.value, t.object.value) for t in pyoxigraph.parse(path=path)
    ]


def best_of_three(work: Callable[[], object]) -> tuple[float, float]:
    """Wall seconds and CPU seconds."""
    times = []
    for _ in range(3):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return min(wall for wall, _ in times), min(cpu for _, cpu in times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--triples", type=int, default=2_000_000, help="the larger size")
    largest = parser.parse_args().triples
    print("| Format | Triples | Seconds | CPU seconds | Triples a second | Growth | To baseline |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with TemporaryDirectory() as name:
        folder = Path(name)
        for label, file in [("TSV", "g.tsv"), ("N-Triples", "g.nt"), ("Turtle", "g.ttl")]:
            before = None
            for count in (largest // 10, largest):
                write_graph(folder / file, count)
                files = GraphFiles(triples=folder / file)
                stage = partial(ingest, Workspace(folder, folder), "left", files, IngestSettings())
                wall, cpu = best_of_three(stage)
                baseline, _ = best_of_three(partial(parse_only, folder / file))
                growth = f"{wall / before:.1f}x" if before else ""
                print(
                    f"| {label} | {count:,} | {wall:.2f} | {cpu:.2f} | {count / wall:,.0f} "
                    f"| {growth} | {wall / baseline:.1f}x |",
                    flush=True,
                )
                before = wall


if __name__ == "__main__":
    main()
