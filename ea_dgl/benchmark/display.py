"""The leaderboard as text, for the terminal, Markdown and Prefect's UI alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ea_dgl.benchmark.results import METRICS, Results
from ea_dgl.benchmark.sweep import Metric
from ea_dgl.cache.prune import format_size

_MAIN: list[Metric] = ["all_hits_1", "all_hits_10", "all_mrr", "test_hits_1", "f1"]
LEGEND = (
    "Mean ± sample deviation over folds and random seeds. Ranks are among all candidates, or with "
    "'test', among the test entities only. Time and peak memory cover features, training and "
    "decoding."
)


@dataclass(frozen=True)
class Board:
    dataset: str
    header: list[str]
    rows: list[list[str]]


def boards(results: Results, narrow: bool = False) -> Iterator[Board]:
    """One per data set. A `narrow` one gives the deviation of its first metric only."""
    first = results.sweep.metric
    metrics = list(dict.fromkeys([first, *_MAIN]))
    header = ["model", "runs", *map(_title, metrics), "seconds", "memory"]
    for (dataset,), table in results.leaderboard.group_by("dataset", maintain_order=True):
        rows = [
            [
                f"{row['model']} {row['settings']}".strip(),
                f"{row['runs']}" + (f" of {row['runs'] + row['failed']}" if row["failed"] else ""),
                *(_figure(row, metric, 3, metric == first or not narrow) for metric in metrics),
                _figure(row, "seconds", 1, not narrow),
                format_size(row["peak_memory"]) if row["peak_memory"] else "",
            ]
            for row in table.iter_rows(named=True)
        ]
        yield Board(str(dataset), header, rows)


def _title(metric: Metric) -> str:
    part, key = METRICS[metric]
    title = key.upper() if key in ("mrr", "f1") else key.capitalize()
    return f"test {title}" if part == "test_candidates" else title


def _figure(row: dict[str, Any], column: str, digits: int, with_deviation: bool) -> str:
    values = [row[column], row[f"{column}_std"] if with_deviation else None]
    return " ± ".join(f"{value:.{digits}f}" for value in values if value is not None)
