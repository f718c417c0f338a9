"""How well each published model's probabilities hold, on a task of tasks.py.

python benchmarks/calibration.py DATA [TASK] [--unmatched SHARE] [--model NAME]...
"""

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

import polars as pl
from pairgraph import calibration_error
from tasks import TASKS, make_task

import ea_dgl
from ea_dgl.evaluation.metrics import matching_metrics
from ea_dgl.models.registry import model_names


def row(model: str, choices: pl.DataFrame, gold: pl.DataFrame) -> str:
    choices = choices.with_columns(score="probability")
    matches = choices.filter(pl.col("probability") >= 0.5)
    every, kept = (matching_metrics(links, gold) for links in (choices, matches))
    errors = (calibration_error(links, gold) for links in (matches, choices))
    figures = [every["precision"], every["f1"], kept["precision"], kept["f1"], *errors]
    return f"| {model} | {' | '.join(f'{figure:.3f}' for figure in figures)} |"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("task", nargs="?", default="unmatched", choices=TASKS)
    parser.add_argument("--model", action="append", choices=model_names())
    parser.add_argument("--unmatched", type=float, help="in place of a graph task's own share")
    given = parser.parse_args()
    task = TASKS[given.task]
    pair = make_task(
        given.data, replace(task, unmatched=given.unmatched) if given.unmatched else task
    )
    tables = {name: table for name, table in pair.tables().items() if len(table) and name != "gold"}
    print("| Model | Precision, uncut | F1, uncut | Precision | F1 | Calibration error | Of all |")
    print("|---|" + "--:|" * 6)
    for model in given.model or [name for name in model_names() if name != "pairgraph"]:
        choices = ea_dgl.align(**tables, model=model, settings={"min_probability": 0}).matches
        print(row(model, choices, pair.gold), flush=True)


if __name__ == "__main__":
    main()
