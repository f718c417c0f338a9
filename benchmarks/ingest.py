"""How fast `ingest` is, and how its time grows with the input.

    python benchmarks/ingest.py [--triples 2000000] [--rows 500000] [--database URL]
    python benchmarks/ingest.py --gigabytes 6 [--only dump.nt.zst] [--folder DIR]

Each time covers the whole stage: reading, naming, numbering, the contracts and the Parquet files.
The baseline is the library's own parse of the same file into Python, with nothing else done.
A record has an id and four values, of which a database's last is a foreign key. `--database` is a
PostgreSQL database in which two tables may be made and dropped; its times include the copy.

With `--gigabytes`, it reads a large dump, plain and packed, and a large table, each once and in a
process of its own, and gives that process's peak memory. It needs three times that size on disk.
"""

import argparse
import resource
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import numpy as np
import polars as pl
import psycopg
import pyarrow as pa
import pyoxigraph

from ea_dgl.cache.artifact import Workspace
from ea_dgl.formats.graph_files import GraphFiles
from ea_dgl.formats.graphs import read_graph
from ea_dgl.formats.input_files import ReadOptions
from ea_dgl.formats.locations import Location, location
from ea_dgl.formats.settings import IngestSettings
from ea_dgl.formats.terms import RDF, RDFS, XSD
from ea_dgl.pipeline.fetch import input_files
from ea_dgl.stages.ingest.stage import ingest

TOWNS = 1000
STEP = 200_000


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


def records(count: int) -> pl.DataFrame:
    numbers = pl.DataFrame({"n": np.random.default_rng(0).permutation(count)})
    n = pl.col("n")
    return numbers.select(
        id=n,
        name=pl.format("Person {} of {}", n % 9973, n // 9973),
        born=(n % 20_000).cast(pl.Date).cast(pl.String),
        phone=pl.format("555-{}", n * 7919 % 10**7),
        town=n % TOWNS,
    )


def fill(connection: Any, table: pl.DataFrame) -> None:
    connection.execute("CREATE TABLE bench_towns (id INTEGER PRIMARY KEY, name TEXT)")
    connection.execute(
        "CREATE TABLE bench_people (id INTEGER PRIMARY KEY, name TEXT, born DATE, phone TEXT, "
        "town INTEGER REFERENCES bench_towns (id))"
    )
    towns = ", ".join(f"({number}, 'Town {number}')" for number in range(TOWNS))
    connection.execute(f"INSERT INTO bench_towns VALUES {towns}")
    for part in table.iter_slices(5000):
        connection.execute(f"INSERT INTO bench_people VALUES {str(part.rows())[1:-1]}")
    connection.commit()


def record_sources(
    folder: Path, count: int, url: str | None
) -> Iterator[tuple[str, int, Location]]:
    table = records(count)
    for label, name, write in [
        ("CSV", "r.csv", table.write_csv),
        ("Parquet", "r.parquet", table.write_parquet),
        ("JSON Lines", "r.jsonl", table.write_ndjson),
    ]:
        write(folder / name)
        yield label, count, folder / name
    table.head(count // 10).write_excel(folder / "r.xlsx")
    yield "Workbook", count // 10, folder / "r.xlsx"
    for label, connect in [("SQLite", sqlite3.connect), ("DuckDB", duckdb.connect)]:
        with closing(connect(folder / f"{label}.db")) as connection:
            fill(connection, table)
        yield label, count, folder / f"{label}.db"
    if url:
        with psycopg.connect(url) as connection:
            fill(connection, table)
            try:
                yield "PostgreSQL", count, location(url)
            finally:
                connection.execute("DROP TABLE bench_people, bench_towns")


def time_records(folder: Path, count: int, url: str | None) -> None:
    print(
        "\n| Format | Records | Read, rows a second | Whole stage, rows a second | `inspect`, s |"
    )
    print("|---|--:|--:|--:|--:|")
    for label, rows, place in record_sources(folder, count, url):

        def files(place: Location = place) -> GraphFiles:
            return GraphFiles(triples=input_files("left", [place], ReadOptions(), folder))

        work = Workspace(folder, folder)
        reading, _ = best_of_three(lambda: read_graph(files(), IngestSettings()))
        whole, _ = best_of_three(lambda: ingest(work, "left", files(), IngestSettings()))  # noqa: B023
        command = [
            sys.executable,
            "-m",
            "ea_dgl",
            "inspect",
            url if label == "PostgreSQL" else place,
        ]
        shown, _ = best_of_three(partial(subprocess.run, command, check=True, capture_output=True))
        print(
            f"| {label} | {rows:,} | {rows / reading:,.0f} | {rows / whole:,.0f} | {shown:.2f} |",
            flush=True,
        )


def dump_lines(start: int, count: int) -> pl.DataFrame:
    """As in DBpedia: seven statements an entity, of which one is a type and three are values."""
    n, entity, kind = pl.col("n"), pl.col("n") // 7, pl.col("n") % 7
    other = (n.hash() % (count // 7 + 1)) * (n.hash(1) % 1000) // 1000
    iri = "<http://example.org/resource/Settlement_{}_of_Region_{}>"
    head, tail = (pl.format(iri, own % 9973, own // 9973) for own in (entity, other))
    label = pl.format('<{}label> "Settlement {} (Région {})"@en', pl.lit(RDFS), entity, n % 97)
    typed = pl.format("<{}type> <http://example.org/ontology/Class{}>", pl.lit(RDF), entity % 300)
    term = pl.format("<http://example.org/ontology/property{}>", n % 997)
    value = pl.format('{} "{}"^^<{}integer>', term, n.hash() % 10**7, pl.lit(XSD))
    rest = pl.when(kind == 0).then(label).when(kind == 1).then(typed).when(kind < 4).then(value)
    line = pl.format("{} {} .", head, rest.otherwise(pl.format("{} {}", term, tail)))
    return pl.select(n=pl.int_range(start, start + STEP, dtype=pl.UInt64)).select(line)


def table_rows(start: int, _count: int) -> pl.DataFrame:
    """Customers with six values, of which the address is in quotes."""
    n, mixed = pl.col("n"), pl.col("n").hash()
    note = "Ordered {} times since {}; prefers delivery to depot {} and is billed under contract {}"
    return pl.select(n=pl.int_range(start, start + STEP, dtype=pl.UInt64)).select(
        customer_id=pl.format("C{}", n),
        name=pl.format("Person {} of Family {}", n % 9973, n // 9973),
        born=(mixed % 20_000).cast(pl.Int32).cast(pl.Date),
        email=pl.format("person.{}@mail{}.example.org", mixed % 10**9, n % 50),
        address=pl.format("{} Long Meadow Street, Flat {}, Town {}", n % 977, n % 31, n % TOWNS),
        phone=pl.format("+44 555 {}", n * 7919 % 10**7),
        note=pl.format(note, n % 89, 1990 + n % 35, mixed % 500, mixed % 10**12),
    )


def write_large(path: Path, size: float) -> None:
    is_table = ".csv" in path.suffixes
    rows = table_rows if is_table else dump_lines
    style = "necessary" if is_table else "never"
    start = written = 0
    with pa.output_stream(path) as file:
        while written < size:
            frame = rows(start, int(size) // 145)
            text = frame.write_csv(include_header=is_table and not start, quote_style=style)
            written += file.write(text.encode())
            start += STEP


def measured(path: Path) -> str:
    work, wall = Workspace(path.parent, path.parent), time.perf_counter()
    summary = ingest(work, "left", GraphFiles(triples=path), IngestSettings())
    statements = summary["triples"] + summary["attribute_values"]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return (
        f"| {path.name} | {path.stat().st_size / 1e9:.2f} | {summary['entities']:,} "
        f"| {statements:,} | {time.perf_counter() - wall:.0f} | {time.process_time():.0f} "
        f"| {peak * (1 if sys.platform == 'darwin' else 1024) / 1e9:.2f} |"
    )


def time_large(names: list[str], size: float, folder: Path | None) -> None:
    print("| File | GB | Entities | Statements | Seconds | CPU seconds | Peak memory, GB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name in names:
        with (
            TemporaryDirectory(dir=folder) as place,
            ProcessPoolExecutor(1, get_context("spawn")) as process,
        ):
            write_large(Path(place, name), size)
            print(process.submit(measured, Path(place, name)).result(), flush=True)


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
    parser.add_argument("--rows", type=int, default=500_000, help="records in each table")
    parser.add_argument("--database", metavar="URL", help="a PostgreSQL database to write to")
    parser.add_argument("--gigabytes", type=float, help="read large files of this size instead")
    parser.add_argument("--only", nargs="+", default=["dump.nt", "dump.nt.zst", "table.csv"])
    parser.add_argument("--folder", type=Path, help="where the large files are written")
    arguments = parser.parse_args()
    if arguments.gigabytes:
        time_large(arguments.only, arguments.gigabytes * 1e9, arguments.folder)
        return
    largest = arguments.triples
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
        time_records(folder, arguments.rows, arguments.database)


if __name__ == "__main__":
    main()
