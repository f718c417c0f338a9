"""The default aligner's accuracy, time and memory: the whole command, from a cold cache.

    python benchmarks/pairgraph.py DATA [TASK ...] [--splits N] [--set K=V] [--against COMMAND]
    python benchmarks/pairgraph.py DATA [TASK ...] --ablate

DATA holds the folders that tasks.py names. A number in place of a task is a generated pair with
that many entities a side. COMMAND is another tool to time in the same run; `{task}` in it stands
for the folder of TSV files and `{out}` for an output folder. Figures are means over the splits.
With --ablate, it gives F1 without each kind of evidence in turn, on one split.
"""

import os
import shlex
import subprocess
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import numpy as np
import polars as pl
from tasks import TASKS, make_task

import ea_dgl
from ea_dgl.datasets.synthetic.pair import GeneratedPair, generate_pair
from ea_dgl.datasets.synthetic.records import TablePair
from ea_dgl.evaluation.metrics import judge
from ea_dgl.models.pairgraph.tuning import Evidence

SHARES = ["Hits@1", "Among test entities", "Precision", "Recall", "F1"]
COLUMNS = dict.fromkeys([*SHARES, "Calibration error", "Of all best pairs"], "{:.3f}") | {
    "Sure and wrong": "{:.0f}",
    "Links judged": "{:.0%}",
    "Time": "{:.1f} s",
    "Memory": "{:.1f} GB",
    "Cached rerun": "{:.2f}×",
    "Of the other's time": "{:.3f}×",
    "Of the other's memory": "{:.2f}×",
}


def cost(command: list[object]) -> tuple[float, float]:
    """Seconds and gigabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - start, usage.ru_maxrss * unit / 1e9


def calibration_error(matches: pl.DataFrame, gold: pl.DataFrame) -> float:
    """The mean gap between score and share correct, over tenths of the score."""
    judged = judge(matches, gold)
    tenths = judged.group_by((pl.col("score") * 10).floor().clip(0, 9).alias("tenth"))
    gaps = tenths.agg(gap=(pl.col("correct") - pl.col("score")).sum().abs())
    return gaps["gap"].sum() / max(len(judged), 1)


def measure(
    pair: GeneratedPair | TablePair, scratch: Path, settings: list[str], against: str | None
) -> list:
    files = pair.write(scratch / "task")
    gold = files.pop("gold")
    command = [sys.executable, "-m", "ea_dgl", "align", files.pop("left"), files.pop("right")]
    command += [f"--{name.replace('_', '-')}={path}" for name, path in files.items()]
    command += [f"--set={setting}" for setting in settings]
    command += ["--cache", scratch / "cache", "--out", scratch / "out"]
    seconds, memory = cost(command)
    cached, _ = cost(command)
    cost([*command, "--gold", gold])
    result = ea_dgl.load(scratch / "out")
    ranks, matches = result.metrics["all_candidates"], result.metrics["matches"]
    figures = [ranks["hits@1"], result.metrics["test_candidates"]["hits@1"]]
    figures += [matches[name] for name in ("precision", "recall", "f1")]
    best = result.candidates.unique("left", keep="first", maintain_order=True)
    figures += [calibration_error(pairs, pair.gold) for pairs in (result.matches, best)]
    wrong = judge(result.matches, pair.gold).filter(~pl.col("correct"), pl.col("score") >= 0.9)
    figures += [len(wrong), matches["judged"] / max(matches["links"], 1)]
    figures += [seconds, memory, cached / seconds]
    if against:
        other = cost(shlex.split(against.format(task=scratch / "task", out=scratch / "other")))
        figures += [seconds / other[0], memory / other[1]]
    return figures


def ablate(data: Path, names: list[str]) -> None:
    kinds = get_args(Evidence)
    print("| Task | All |", " | ".join(kinds), "|\n|---|" + "--:|" * (len(kinds) + 1))
    for name in names:
        with TemporaryDirectory() as scratch:
            files = make_task(data, TASKS[name]).write(Path(scratch, "task"))
            runs = (
                ea_dgl.align(**files, settings={"without": left_out}, cache=scratch, progress=False)
                for left_out in [(), *zip(kinds)]
            )
            cells = [f"{run.metrics['matches']['f1']:.3f}" for run in runs]
        print("|", " | ".join([name, *cells]), "|", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tasks", nargs="*", default=list(TASKS))
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--splits", type=int, default=1)
    parser.add_argument("--against")
    parser.add_argument("--ablate", action="store_true")
    options = parser.parse_args()
    if options.ablate:
        ablate(options.data, options.tasks)
        return
    # Compiling happens once per install, and is no part of any row.
    with TemporaryDirectory() as scratch:
        ea_dgl.align(**generate_pair(100).tables(), cache=scratch, progress=False)

    titles = list(COLUMNS)[: None if options.against else -2]
    print("| Task |", " | ".join(titles), "|\n|---|" + "--:|" * len(titles))
    for name in options.tasks:
        runs = []
        for split in range(options.splits):
            if name.isdigit():
                pair = generate_pair(int(name), triples_per_entity=5, random_seed=split)
            else:
                pair = make_task(options.data, TASKS[name], split)
            with TemporaryDirectory() as scratch:
                runs.append(measure(pair, Path(scratch), options.set, options.against))
        cells = map(str.format, COLUMNS.values(), np.mean(runs, axis=0))
        print("|", " | ".join([name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
