"""The analyses of a benchmark's cells, as tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from ea_dgl.benchmark.cell import Outcome
from ea_dgl.benchmark.grid import Cell
from ea_dgl.common.arrays import Bools
from ea_dgl.data_contracts.benchmarks import Analyses, Overlap
from ea_dgl.evaluation.links import found_flags

MOST_COMPARED = 8
_HUBNESS = ("best_of_none", "best_of_one", "best_of_few", "best_of_many")


def analyses_table(outcomes: Sequence[tuple[Cell, Outcome]]) -> pl.DataFrame:
    rows = [
        cell.columns
        | {"mean_degree": tested.mean_degree}
        | {f"top_{n}": place.mean for n, place in enumerate(analysis.top_five, start=1)}
        | dict(zip(_HUBNESS, analysis.hubness.values(), strict=True))
        | {way.replace(" ", "_"): hits["hits@1"] for way, hits in analysis.directions.items()}
        | analysis.decoders
        for cell, outcome in outcomes
        if (analysis := outcome.analysis) and (tested := outcome.tested)
    ]
    return pl.DataFrame(rows, schema=Analyses.create_empty().schema)


def overlap_table(outcomes: Sequence[tuple[Cell, Outcome]]) -> pl.DataFrame:
    """Two methods are compared only on equal test links, each by its first run on them."""
    splits: dict[tuple[str, str], list[tuple[Cell, Outcome]]] = defaultdict(list)
    for cell, outcome in outcomes:
        if outcome.tested:
            splits[cell.dataset, outcome.tested.digest].append((cell, outcome))
    rows = [
        row | {"dataset": name} for (name, _), runs in splits.items() for row in _overlaps(runs)
    ]
    table = pl.DataFrame(rows, schema=Overlap.create_empty().schema)
    return table.group_by("dataset", "first", "second", maintain_order=True).agg(
        pl.col("splits").sum(), pl.exclude("splits").mean()
    )


def _overlaps(runs: list[tuple[Cell, Outcome]]) -> Iterator[dict[str, Any]]:
    found: dict[str, Bools] = {}
    outside = set()
    for cell, outcome in runs:
        assert outcome.tested
        found.setdefault(cell.method, found_flags(outcome.tested.found, outcome.tested.links))
        if not outcome.cost:
            outside.add(cell.method)
    # Pairs grow with the square of a grid, so only its best points are compared.
    best = sorted(found.keys() - outside, key=lambda name: (-found[name].sum(), name))
    for first, second in combinations(sorted({*best[:MOST_COMPARED], *outside}), 2):
        shares = np.bincount(2 * found[first] + found[second], minlength=4) / len(found[first])
        parts = dict(zip(("neither", "only_second", "only_first", "both"), shares, strict=True))
        yield {"first": first, "second": second, "splits": 1, **parts}
