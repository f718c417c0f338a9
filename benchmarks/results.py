"""Runs the published models on the public benchmarks, and rewrites their tables and plots in docs/.

    python benchmarks/results.py [DATA] [--model NAME]... [--dataset FOLDER]... [--variant TEXT]...
                                 [--part PART]... [--redo stale|all] [--device cuda]

DATA holds the benchmark folders, such as dbp15k/zh_en. The runs that have no record are made, and
each is recorded as it ends, so a stopped command goes on where it was. Without DATA nothing runs.

It then lists the chosen runs that are missing or stale. A record is stale once the code of its
model, features, decoder or evaluation has changed, whether or not the figure would.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path
from typing import get_args

from result_runs import FailedRunError, ModelRun, Part, Row, read_rows
from result_tables import rewrite_docs

from ea_dgl.common.errors import InputError

FILTERS = ("model", "dataset", "variant")
TIMED = ("results", "presets")
STATES_TO_RUN = {None: {"missing"}, "stale": {"missing", "stale"}}


def chosen_runs(rows: list[Row], given: argparse.Namespace) -> list[tuple[Part, ModelRun]]:
    """A run that several rows or parts need stands once, under the first of them."""
    runs: dict[tuple[str, str], tuple[Part, ModelRun]] = {}
    for row in rows:
        wanted = vars(given)
        if all(not wanted[name] or getattr(row, name) in wanted[name] for name in FILTERS):
            for part, run in row.runs():
                if not given.part or part in given.part:
                    first = row.table if run.key == row.key else part
                    runs.setdefault((run.model, run.key), (first, run))
    return list(runs.values())


def measure(run: ModelRun, data: Path, device: str, *, timed: bool) -> bool:
    print(run.model, run.key, flush=True)
    try:
        run.measure(data, device, timed=timed)
    except (FailedRunError, InputError) as error:
        print(f"  failed: {error}", flush=True)
        return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, nargs="?")
    rows = read_rows()
    for name in FILTERS:
        choices = sorted({getattr(row, name) for row in rows})
        parser.add_argument(f"--{name}", action="append", choices=choices, metavar=name.upper())
    parser.add_argument("--part", action="append", choices=get_args(Part))
    parser.add_argument("--redo", choices=["stale", "all"], help="also run these, though on record")
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    given = parser.parse_args()
    runs = chosen_runs(rows, given)
    succeeded = [
        measure(run, given.data, given.device, timed=part in TIMED and given.device == "cpu")
        for part, run in runs
        if given.data and (given.redo == "all" or run.state() in STATES_TO_RUN[given.redo])
    ]
    rewrite_docs(rows)
    states = [run.state() for _, run in runs]
    for state, (part, run) in zip(states, runs, strict=True):
        if state != "current":
            print(f"{state:8}{part:11}{run.model} {run.key}")
    print(", ".join(f"{count} {state}" for state, count in sorted(Counter(states).items())))
    sys.exit(not all(succeeded))


if __name__ == "__main__":
    main()
