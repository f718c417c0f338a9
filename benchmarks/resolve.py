"""The accuracy, time and memory of `ea-dgl resolve`: the whole command, from a cold cache.

    python benchmarks/resolve.py sources DATA [NAME ...]
    python benchmarks/resolve.py rare DATA
    python benchmarks/resolve.py scale
    python benchmarks/resolve.py people [--rows N] [--against COMMAND]

DATA has sources/NAME, with a file per source, clusters.tsv and perhaps seeds.tsv, and the tables/
that tasks.py names. `rare` copies 2% of the rows of real tables, with slips. COMMAND is another
tool to time in the same run. It reads `{table}`, and writes `id` and `cluster` to `{out}`,
as Parquet.
"""

import shlex
import sys
from argparse import ArgumentParser
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import polars as pl
from pairgraph import cost
from people import generate_people, with_slips

from ea_dgl.datasets.synthetic.sources import Sources, generate_sources

RARE = {
    "products": "tables/abt-buy/left.csv",
    "papers": "tables/dblp-acm/left.csv",
    "people": "tables/febrl/left.csv",
    "restaurants": "tables/fodors-zagats/left.csv",
    "places": "sources/geo/a.csv",
    "songs": "sources/music/b.csv",
}
KEY = ["source", "id"]


def pair_figures(found: pl.DataFrame, gold: pl.DataFrame) -> list[float]:
    """The pairs made, their precision, recall and F1, and the F1 of whole clusters."""
    both = gold.rename({"cluster": "truth"}).join(found.select(*KEY, "cluster"), on=KEY)
    sizes = [both.group_by(by).len()["len"].cast(int) for by in ("cluster", "truth")]
    shared = both.group_by("cluster", "truth").len()["len"].cast(int)
    made, true, right = ((size * (size - 1) // 2).sum() for size in (*sizes, shared))
    size = pl.len().over("cluster", "truth")
    is_exact = (size > 1) & (size == pl.len().over("cluster")) & (size == pl.len().over("truth"))
    exact = both.filter(is_exact)["cluster"].n_unique()
    clusters = sum((size > 1).sum() for size in sizes)
    shares = right / max(made, 1), right / max(true, 1), 2 * right / max(made + true, 1)
    return [made, *shares, 2 * exact / max(clusters, 1)]


def resolve(files: list[Path], *options: object) -> tuple[pl.DataFrame, float, float]:
    """The clusters, seconds and gigabytes."""
    with TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "ea_dgl", "resolve", *files, *options]
        used = cost([*command, "--cache", f"{scratch}/cache", "--out", f"{scratch}/out"])
        return pl.read_parquet(f"{scratch}/out/clusters.parquet"), *used


def show(name: str, found: pl.DataFrame, seconds: float, memory: float, gold: pl.DataFrame) -> None:
    made, *shares = pair_figures(found, gold)
    cells = [name, f"{made:,}", *(f"{share:.4f}" for share in shares)]
    print("|", " | ".join(cells), f"| {seconds:.1f} s | {memory:.1f} GB |", flush=True)


def measure(name: str, sources: Sources) -> float:
    with TemporaryDirectory() as scratch:
        found, seconds, memory = resolve(sources.write(Path(scratch)))
    show(name, found, seconds, memory, sources.gold)
    return seconds


def one_source(table: pl.DataFrame, things: list) -> Sources:
    table = table.with_columns(id=pl.format("r{}", pl.int_range(pl.len())))
    gold = table.select("id", source=pl.lit("rows"), cluster=pl.Series(things))
    return Sources({"rows": table}, gold)


def public_sources(data: Path, names: list[str]) -> None:
    for folder in [data / "sources" / name for name in names] or sorted(data.glob("sources/*")):
        files = [file for file in folder.iterdir() if file.stem not in ("clusters", "seeds")]
        seeds = [f"--seeds={file}" for file in folder.glob("seeds.tsv")]
        schema = dict.fromkeys([*KEY, "cluster"], pl.String)
        gold = pl.read_csv(folder / "clusters.tsv", separator="\t", has_header=False, schema=schema)
        show(folder.name, *resolve(files, *seeds), gold)


def rare_duplicates(data: Path) -> None:
    for name, file in RARE.items():
        table, rng = pl.read_csv(data / file, infer_schema=False).drop("id"), Random(0)
        # Equal rows that the gold calls different things can be told apart by no one.
        table = table.unique(maintain_order=True)
        rows = list(range(len(table)))
        measure(f"{name}, as they are", one_source(table, rows))
        copied = rng.sample(rows, len(rows) // 50)
        copies = [with_slips(table.row(row, named=True), rng) for row in copied]
        both = pl.concat([table, pl.DataFrame(copies, table.schema)])
        measure(f"{name}, 2% copied", one_source(both, rows + copied))


def scale() -> None:
    two = measure("2 of 50,000", generate_sources(2, 50_000, random_seed=2))
    for coverage in (0.7, 0.1):
        sources = generate_sources(20, 5000, coverage=coverage, random_seed=2)
        ratio = measure(f"20 of 5,000, each {coverage:.0%} of all things", sources) / two
        print(f"| | {ratio:.2f} of the time for two |")
    people, things = generate_people(20_000)
    others = measure("20,000 people", one_source(people, things))
    equal = pl.concat([people.head(10_000), people[[0] * 10_000]])
    ratio = (
        measure("10,000 equal", one_source(equal, things[:10_000] + things[:1] * 10_000)) / others
    )
    print(f"| | {ratio:.2f} of the time for 20,000 people |")


def people(rows: int, against: str | None) -> None:
    sources = one_source(*generate_people(rows))
    seconds = measure(f"{rows:,} people", sources)
    if against:
        with TemporaryDirectory() as scratch:
            [table], out = sources.write(Path(scratch)), Path(scratch, "out.parquet")
            used = cost(shlex.split(against.format(table=table, out=out)))
            found = pl.read_parquet(out).with_columns(source=pl.lit("rows"))
        show("The other tool", found, *used, sources.gold)
        print(f"| | {seconds / used[0]:.2f} of its time |")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["sources", "rare", "scale", "people"])
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--against")
    options = parser.parse_args()
    # Compiling happens once per install, and is no part of any row.
    with TemporaryDirectory() as scratch:
        resolve(generate_sources(2, 200, duplicates=0.2, copies=5).write(Path(scratch)))
    print("| Sources | Pairs | Precision | Recall | Pair F1 | Cluster F1 | Time | Memory |")
    print("|---|" + "--:|" * 7)
    {
        "sources": lambda: public_sources(options.data, options.names),
        "rare": lambda: rare_duplicates(options.data),
        "scale": scale,
        "people": lambda: people(options.rows, options.against),
    }[options.what]()


if __name__ == "__main__":
    main()
