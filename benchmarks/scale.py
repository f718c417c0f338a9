"""Time, memory and accuracy on large generated pairs: here, and on a Dask cluster. Linux only.

    python benchmarks/scale.py TASK ... [--against COMMAND] [--workers N ...] [--kill]

A TASK is `tables:ROWS`, `graphs:ENTITIES` or `hard:ENTITIES`, with that many a side. COMMAND stands
for `ea-dgl` of another release. Each N is a cluster on this machine, whose workers have one thread
and one core each. With --kill, the last cluster runs again and loses a worker half-way.
Every run is the whole command from a cold cache.
"""

import os
import shlex
import shutil
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Timer
from typing import NamedTuple

import polars as pl
import psutil
from pairgraph import calibration_error

from ea_dgl.datasets.synthetic.pair import generate_hard_pair, generate_pair
from ea_dgl.datasets.synthetic.records import generate_records
from ea_dgl.evaluation.metrics import judge

GENERATORS = {
    "tables": generate_records,
    "graphs": lambda size: generate_pair(size, triples_per_entity=5),
    "hard": generate_hard_pair,
}
EA_DGL = [sys.executable, "-P", "-m", "ea_dgl"]
TITLES = (
    "Task | Run | Time | Of the local run's | CPU | Memory | Without mapped files | Workers' CPU "
    "| F1 | Calibration error | Same links"
)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    memory: float
    own_memory: float
    """Without mapped files, which the system can drop at any time. It is sampled."""


def write_task(task: str, folder: Path) -> list[str]:
    """Gives the arguments of `align`."""
    kind, size = task.split(":")
    pair = GENERATORS[kind](int(size))
    files = pair.write(folder)
    files.pop("gold")
    pair.gold.write_parquet(folder / "gold.parquet")
    sides = [str(files.pop(side)) for side in ("left", "right")]
    return sides + [f"--{name.replace('_', '-')}={path}" for name, path in files.items()]


def run(command: list[str], arguments: list[str], folder: Path) -> Cost:
    places = ["--cache", str(folder / "cache"), "--out", str(folder / "out")]
    start, own = time.perf_counter(), 0
    child = psutil.Popen([*command, "align", *arguments, *places], stdout=subprocess.DEVNULL)
    while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
        with suppress(psutil.Error):
            held = child.memory_info()
            own = max(own, held.rss - held.shared)
        time.sleep(0.02)
    seconds, (_, status, usage) = time.perf_counter() - start, ended
    shutil.rmtree(folder / "cache")
    if status:
        raise SystemExit(f"{command} failed")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9, own / 1e9)


@contextmanager
def cluster(count: int) -> Iterator[tuple[str, list[psutil.Popen]]]:
    from distributed import LocalCluster

    cores = sorted(os.sched_getaffinity(0))
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as local:
        command = [sys.executable, "-m", "dask", "worker", local.scheduler_address, "--no-nanny"]
        command += ["--nthreads=1", "--memory-limit=0", "--host=127.0.0.1", "--no-dashboard"]
        pinned = (["taskset", "-c", str(cores[at % len(cores)]), *command] for at in range(count))
        workers = [psutil.Popen(own, stderr=subprocess.DEVNULL) for own in pinned]
        try:
            local.wait_for_workers(count)
            yield local.scheduler_address, workers
        finally:
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    worker.kill()


def cpu_seconds(processes: list[psutil.Popen]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def accuracy(out: Path, gold: pl.DataFrame) -> str:
    matches = pl.read_parquet(out / "matches.parquet")
    correct = judge(matches, gold)["correct"]
    f1 = 2 * correct.sum() / (len(correct) + len(gold.drop_nulls()))
    return f"{f1:.3f} | {calibration_error(matches, gold):.3f}"


def measure(task: str, scratch: Path, against: str | None, counts: list[int], kill: bool) -> None:
    # In a process of its own, or its memory would count as that of each command.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        arguments = pool.submit(write_task, task, scratch / "task").result()
        small = pool.submit(write_task, "hard:1000", scratch / "small").result()
    runs: dict[str, tuple[Cost, float]] = {}
    # Compiling happens once per install, and a cluster's workers have their libraries loaded.
    run(EA_DGL, small, scratch / "warm-up")
    runs["local"] = run(EA_DGL, arguments, scratch / "local"), 0
    if against:
        run(shlex.split(against), small, scratch / "other warm-up")
        runs["other"] = run(shlex.split(against), arguments, scratch / "other"), 0
    for count in counts:
        with cluster(count) as (address, workers):
            option, name = f"--scheduler={address}", f"{count} workers"
            run(EA_DGL, [*small, option], scratch / "warm-up")
            before = cpu_seconds(workers)
            cost = run(EA_DGL, [*arguments, option], scratch / name)
            runs[name] = cost, cpu_seconds(workers) - before
            if kill and count == counts[-1] > 1:
                Timer(cost.seconds / 2, workers[0].kill).start()
                runs["one killed"] = run(EA_DGL, [*arguments, option], scratch / "one killed"), 0

    gold = pl.read_parquet(scratch / "task" / "gold.parquet")
    links = {name: (scratch / name / "out" / "matches.csv").read_bytes() for name in runs}
    for name, (cost, on_workers) in runs.items():
        ratio = cost.seconds / runs["local"][0].seconds
        print(
            f"| {task} | {name} | {cost.seconds:.1f} s | {ratio:.2f}×"
            f" | {cost.cpu_seconds:.0f} s | {cost.memory:.2f} GB | {cost.own_memory:.2f} GB"
            f" | {on_workers:.0f} s | {accuracy(scratch / name / 'out', gold)}"
            f" | {'yes' if links[name] == links['local'] else 'no'} |",
            flush=True,
        )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="+")
    parser.add_argument("--against")
    parser.add_argument("--workers", type=int, nargs="+", default=[])
    parser.add_argument("--kill", action="store_true")
    options = parser.parse_args()
    print(f"| {TITLES} |\n|---|---|" + "--:|" * (TITLES.count("|") - 1))
    for task in options.tasks:
        with TemporaryDirectory() as scratch:
            measure(task, Path(scratch), options.against, options.workers, options.kill)


if __name__ == "__main__":
    main()
