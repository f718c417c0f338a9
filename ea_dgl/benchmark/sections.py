"""The tables and charts of the analyses page."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import polars as pl

from ea_dgl.benchmark.plots import Plot
from ea_dgl.benchmark.results import GROUP, METRICS, Results
from ea_dgl.evaluation.record import AddedLinks
from ea_dgl.results.charts.plots import bar_chart, line_chart

ANALYSES_LEGEND = (
    "Means over folds and random seeds. The first four tables use each test entity's ten best "
    "partners among the test entities."
)
_DATASET = pl.col("dataset").alias("data set")
_METHOD = pl.concat_str("model", "settings", separator=" ").str.strip_chars().alias("method")


@dataclass(frozen=True)
class Section:
    title: str
    note: str
    table: pl.DataFrame
    """Of text, which may be the user's, and floats."""
    plots: list[Plot] = field(default_factory=list)


def sections(results: Results) -> list[Section]:
    if results.analyses.is_empty():
        return []
    figures = pl.exclude(*GROUP, "fold", "seed").mean()
    means = results.analyses.group_by(GROUP, maintain_order=True).agg(figures)

    def columns(titled: Mapping[str, pl.Expr]) -> pl.DataFrame:
        return means.select(_DATASET, _METHOD, **titled)

    def renamed(titles: Mapping[str, str]) -> pl.DataFrame:
        return columns({title: pl.col(name) for name, title in titles.items()})

    gains = {name: pl.col(name) - pl.col("greedy") for name in ("csls", "sinkhorn", "stable")}
    hubs = {"none": "0", "one": "1", "few": "2 to 4", "many": "5 or more"}
    found = [
        Section(
            "The five best partners",
            "The mean score at each place. Scales differ between models; the gaps matter.",
            renamed({f"top_{place}": f"place {place}" for place in range(1, 6)}),
        ),
        Section(
            "Hubness and isolation",
            "Shares of the right entities, by how many left entities have them as best partner.",
            renamed({f"best_of_{name}": title for name, title in hubs.items()}),
        ),
        Section(
            "Decoders",
            "Hits@1 under greedy, and what each other decoder adds on the same scores.",
            columns({"greedy": pl.col("greedy"), **gains}),
        ),
        Section(
            "Both directions",
            "Hits@1 by the model's own scores.",
            renamed({"left_to_right": "left to right", "right_to_left": "right to left"}),
        ),
        Section(
            "Overlap of correct links",
            "Shares of the test links, by which of two methods has them among its matches.",
            results.overlap.drop("splits")
            .rename(lambda name: name.replace("_", " "))
            .rename({"dataset": "data set"}),
        ),
        _density(results, means),
        _self_training(results),
        _run_times(results),
    ]
    return [section for section in found if len(section.table)]


def _density(results: Results, means: pl.DataFrame) -> Section:
    metric = " ".join(METRICS[results.sweep.metric])
    table = (
        means.join(results.leaderboard, on=GROUP, maintain_order="left")
        .filter(pl.col("dataset").n_unique() > 1)
        .sort("mean_degree", maintain_order=True)
        .select(
            _DATASET,
            _METHOD,
            pl.col("mean_degree").alias("mean degree"),
            pl.col(results.sweep.metric).alias(metric),
        )
    )
    lines = _by_method(table, "mean degree", metric)
    title = "Sparse against dense"
    svg = line_chart(lines, title=title, x_label="mean degree", y_label=metric)
    return Section(
        title, "The data sets, sparsest first.", table, [Plot("density.svg", title, svg)]
    )


def _self_training(results: Results) -> Section:
    curves: dict[tuple[str, str], list[AddedLinks]] = {}
    for cell, outcome in results.outcomes:
        if outcome.analysis and outcome.analysis.added_links:
            curves.setdefault((cell.dataset, cell.method), outcome.analysis.added_links)
    rows = [
        (*key, step.step, step.precision, step.recall) for key in curves for step in curves[key]
    ]
    schema = {"data set": str, "method": str, "step": float, "precision": float, "recall": float}
    steps = pl.DataFrame(rows, pl.Schema(schema), orient="row")
    plots = []
    for number, dataset, table in _by_dataset(steps.fill_null(math.nan)):
        for figure in ("precision", "recall"):
            lines = _by_method(table, "step", figure)
            title = f"Self-trained links on {dataset}"
            svg = line_chart(lines, title=title, x_label="step", y_label=figure, y_range=(0, 1))
            plots.append(Plot(f"added-links-{number}-{figure}.svg", title, svg))
    return Section(
        "Self-trained links",
        "The links that a model added itself, in its first run. The table has the last step.",
        steps.group_by("data set", "method", maintain_order=True).last().drop("step"),
        plots,
    )


def _run_times(results: Results) -> Section:
    table = results.leaderboard.drop_nulls("seconds").select(
        _DATASET,
        _METHOD,
        "seconds",
        pl.col("cpu_seconds").alias("CPU seconds"),
    )
    plots = []
    for number, dataset, own in _by_dataset(table.sort("seconds")):
        title, bars = f"Run times on {dataset}", {name: [s] for _, name, s, _ in own.rows()}
        svg = bar_chart([""], bars, title=title, y_label="seconds")
        plots.append(Plot(f"run-times-{number}.svg", title, svg))
    return Section("Run times", "Of features, training and decoding.", table, plots)


def _by_method(table: pl.DataFrame, x: str, y: str) -> dict[str, list[tuple[float, float]]]:
    parts = table.group_by("method", maintain_order=True)
    return {str(name): own.select(x, y).rows() for (name,), own in parts}


def _by_dataset(table: pl.DataFrame) -> Iterator[tuple[int, str, pl.DataFrame]]:
    for number, dataset in enumerate(table["data set"].unique().sort(), start=1):
        yield number, dataset, table.filter(pl.col("data set") == dataset)
