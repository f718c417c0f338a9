"""Times every stage, decoder and command: from Python, from the command line, and as a flow.

    python benchmarks/interfaces.py [BENCHMARK_FOLDER] [--small 2000] [--large 30000]

The small pair is the folder, if one is given. The others are generated, in another shape than the
demo's. `resolve`, `match` and `--previous` get generated tables of the same sizes. The Prefect
server and the Dask cluster are this script's own, on loopback. Each figure is one measurement of
wall time, with the caller's CPU time in brackets. A command is a whole process, whereas Python's
calls are made in this one, which has its imports behind it.
"""

import argparse
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import polars as pl
import yaml
from scale import cluster

import ea_dgl
from ea_dgl.data_contracts import Triples
from ea_dgl.datasets.synthetic.pair import generate_pair
from ea_dgl.datasets.synthetic.records import generate_records
from ea_dgl.decode.registry import DECODERS
from ea_dgl.flows.server import Address, running_server
from ea_dgl.pipeline.record import RunRecord

PYTHON, COMMAND, FLOW = INTERFACES = ("Python", "Command line", "Flow")
SHAPE = {"triples_per_entity": 7, "typos": 0.5, "named": 0.6, "unmatched": 0.25, "random_seed": 11}


class Time(NamedTuple):
    wall: float
    cpu: float | None = None

    def __str__(self) -> str:
        return f"{self.wall:.2f} s" + ("" if self.cpu is None else f" ({self.cpu:.1f})")


def timed(action: Callable[[], object]) -> Time:
    start, before = time.perf_counter(), os.times()
    action()
    return Time(time.perf_counter() - start, sum(os.times()[:4]) - sum(before[:4]))


@dataclass
class Trial:
    """One pair through one interface, with a cache of its own."""

    interface: str
    files: dict[str, str]
    folder: Path
    api_url: str
    times: dict[str, Time] = field(default_factory=dict)

    @property
    def out(self) -> Path:
        return self.folder / "out"

    def run(self) -> dict[str, Time]:
        self.folder.mkdir(parents=True)
        (self.folder / "run.yaml").write_text(yaml.safe_dump(self.files), "utf-8")
        self.times["align"] = self.align()
        stages = RunRecord.read(self.out).stages
        self.times |= {f"- stage {name}": Time(stage.seconds) for name, stage in stages.items()}
        self.times["align, cached"] = self.align()
        if self.interface == PYTHON:
            self.times["rerun align"] = self.align(rerun="align")
            hub = self.largest_hub()
            self.times["explain"] = timed(lambda: ea_dgl.load(self.out).explain(hub))
            self.times["merge"] = timed(lambda: ea_dgl.load(self.out).merge())
        else:
            self.times["rerun align"] = self.command("rerun", "align", "out")
        if self.interface == COMMAND:
            self.run_other_commands()
        # Without gold links, which `evaluate` would take most of the time over.
        del self.files["gold"]
        (self.folder / "run.yaml").write_text(yaml.safe_dump(self.files), "utf-8")
        for decoder in DECODERS:
            self.align(decoder=decoder, rerun="align")
            seconds = RunRecord.read(self.out).stages["align"].seconds
            self.times[f"- stage align, {decoder}"] = Time(seconds)
        return self.times

    def run_other_commands(self) -> None:
        pair = [self.files[side] for side in ("left", "right") if self.files.get(side)]
        pair += ["--gold", self.files["gold"]] if self.files["gold"] else []
        commands = {
            "inspect": ["inspect", self.files["left"]],
            "explain": ["explain", "out", self.largest_hub()],
            "merge": ["merge", "out"],
            "merge --format rdf": ["merge", "out", "--format", "rdf"],
            "cache": ["cache"],
            "cache prune": ["cache", "prune"],
            "dataset stats": ["dataset", "stats", *pair],
            "dataset sample": ["dataset", "sample", *pair, "--size", "500", "--out", "sample"],
            "benchmark": ["benchmark", "run.yaml"],
            "benchmark, cached": ["benchmark", "run.yaml"],
        }
        self.times |= {name: self.command(*words) for name, words in commands.items()}

    def align(self, **options: str) -> Time:
        if self.interface == PYTHON:
            places = {"cache": self.folder / "cache", "out": self.out}
            return timed(lambda: ea_dgl.align(**self.files, **places, **options, progress=False))
        flags = (f"--{name}={value}" for name, value in options.items())
        return self.command("align", "--config", "run.yaml", *flags)

    def command(self, *words: str) -> Time:
        settings = {
            "PREFECT_API_URL": self.api_url if self.interface == FLOW else "",
            "EA_DGL_CACHE": str(self.folder / "cache"),
        }
        program = [sys.executable, "-m", "ea_dgl", *words]
        options = {"cwd": self.folder, "env": os.environ | settings, "stdout": subprocess.DEVNULL}
        return timed(lambda: subprocess.run(program, check=True, **options))

    def largest_hub(self) -> str:
        result = ea_dgl.load(self.out)
        tails = Triples.read(result.record.artifact("left").folder)["tail"]
        return result.entities("left")["id"][tails.mode().min()]


@dataclass
class TableTrial(Trial):
    """Two tables: `resolve`, and new, changed and shared work."""

    scheduler: str = ""

    def run(self) -> dict[str, Time]:
        self.folder.mkdir(parents=True)
        rows = pl.read_csv(self.files["left"], infer_schema=False)
        new, left = self.folder / "new.csv", self.folder / "left.csv"
        rows.head(len(rows) // 100).write_csv(new)
        rows.tail(-(len(rows) // 100)).write_csv(left)
        self.files["left"] = str(left)
        (self.folder / "run.yaml").write_text(yaml.safe_dump(self.files), "utf-8")
        self.times["align"] = self.align()
        self.time_match("links", "out", new)
        self.times["resolve"] = self.resolve()
        self.times["resolve, cached"] = self.resolve()
        self.time_match("clusters", "clusters", new)
        if self.interface == COMMAND:
            member = f"left:{rows['id'][-1]}"
            self.times["explain a cluster"] = self.command("explain", "clusters", member)
            self.times["merge clusters"] = self.command("merge", "clusters")
        rows.write_csv(left)
        self.times["align --previous"] = self.align(previous=str(self.out))
        if self.interface == COMMAND:
            self.times["restore"] = self.command("restore", "out")
        shared = {"scheduler": self.scheduler, "rerun": "ingest"}
        self.times["align --scheduler"] = self.align(**shared)
        self.times["resolve --scheduler"] = self.resolve(**shared)
        return self.times

    def resolve(self, **options: str) -> Time:
        if self.interface == PYTHON:
            places = {"cache": self.folder / "cache", "out": self.folder / "clusters"}
            return timed(lambda: ea_dgl.resolve(self.files, **places, **options, progress=False))
        sources = (f"{name}={path}" for name, path in self.files.items())
        flags = (f"--{name}={value}" for name, value in options.items())
        return self.command("resolve", *sources, "--out=clusters", *flags)

    def time_match(self, kind: str, out: str, new: Path) -> None:
        for name in (f"match {kind}, first", f"match {kind}"):
            if self.interface == PYTHON:
                self.times[name] = timed(lambda: ea_dgl.load(self.folder / out).match(new))
            elif self.interface == COMMAND:
                self.times[name] = self.command("match", out, str(new))


def generated_tables(rows: int, folder: Path) -> dict[str, str]:
    pair = generate_records(rows, overlap=0.55, random_seed=SHAPE["random_seed"])
    files = pair.write(folder / f"tables-{rows}")
    return {side: str(files[side]) for side in ("left", "right")}


def generated(entities: int, folder: Path) -> dict[str, str]:
    files = generate_pair(entities, **SHAPE).write(folder / f"input-{entities}")
    return {name: str(path) for name, path in files.items()}


def without_input(interface: str, folder: Path, api_url: str) -> dict[str, Time]:
    trial = Trial(interface, {}, folder, api_url)
    folder.mkdir()
    commands = ["demo"] if interface == FLOW else ["--help", "models", "dataset list", "demo"]
    times = {command: trial.command(*command.split()) for command in commands}
    inputs = {path.stem: str(path) for path in folder.glob("ea-dgl-demo/demo-input/*.tsv")}
    (folder / "run.yaml").write_text(yaml.safe_dump(inputs), "utf-8")
    return times | {"benchmark on the demo's pair": trial.command("benchmark", "run.yaml")}


def print_table(title: str, times: Mapping[str, Mapping[str, Time]]) -> None:
    """`times` by interface, then by operation."""
    ratios = [(COMMAND, PYTHON), (FLOW, COMMAND)]
    ratios = [ratio for ratio in ratios if set(ratio) <= times.keys()]
    print_row([title, *times, *(f"{above} / {below}" for above, below in ratios)])
    print("|---|" + "--:|" * (len(times) + len(ratios)))
    for name in times[COMMAND]:
        row = {interface: some[name] for interface, some in times.items() if name in some}
        shares = (
            f"{row[above].wall / max(row[below].wall, 0.001):.1f}"
            if {above, below} <= row.keys()
            else ""
            for above, below in ratios
        )
        print_row([name, *(row.get(interface, "") for interface in times), *shares])
    print(flush=True)


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="A benchmark, as the small pair.")
    parser.add_argument("--small", type=int, default=2000, help="Entities a side.")
    parser.add_argument("--large", type=int, default=30_000, help="Entities a side.")
    options = parser.parse_args()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = Address(*probe.getsockname())
    with TemporaryDirectory() as name, running_server(Path(name), address):
        scratch = Path(name)
        os.environ["PREFECT_HOME"] = str(scratch / "client")
        # Imports everything here, and compiles the kernels for all.
        ea_dgl.align(**generated(200, scratch), cache=scratch / "warm-up", progress=False)
        pairs = {
            f"Generated, {size:,} a side": generated(size, scratch)
            for size in (options.small, options.large)[bool(options.folder) :]
        }
        if folder := options.folder:
            pairs = {folder.name: {"left": str(folder.absolute()), "gold": None}} | pairs
        for title, files in pairs.items():
            trials = (
                Trial(way, dict(files), scratch / title / way, address.api_url)
                for way in INTERFACES
            )
            print_table(title, {trial.interface: trial.run() for trial in trials})
        with cluster(2) as (scheduler, _):
            for size in (200, options.small, options.large):
                title, files = f"Tables, {size:,} a side", generated_tables(size, scratch)
                times = {
                    way: TableTrial(
                        way, dict(files), scratch / title / way, address.api_url, {}, scheduler
                    ).run()
                    for way in (INTERFACES if size > 200 else [PYTHON])
                }
                # The smallest only warms up.
                if size > 200:
                    print_table(title, times)
        others = {way: without_input(way, scratch / way, address.api_url) for way in INTERFACES[1:]}
        print_table("Without input", others)


if __name__ == "__main__":
    main()
