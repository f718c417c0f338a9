"""The published models' records as tables and plots in docs/."""

import re
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, stdev

from result_runs import ModelRun, Row

from ea_dgl.results.charts.plots import line_chart

DOCS = Path(__file__).parents[1] / "docs"
SHORT_PAGE, LONG_PAGE, PLOTS = "results.md", "results-tables.md", "images/studies"
NOT_RUN = "not run"
type Table = list[list[str]]
"""The first row holds the titles."""


def hits(run: ModelRun) -> float | None:
    record = run.recorded()
    return record["test_candidates"]["hits@1"] if record else None


def shown(run: ModelRun | None) -> str:
    if run is None:
        return ""
    return NOT_RUN if (value := hits(run)) is None else f"{value:.3f}"


def code_of(*runs: ModelRun | None) -> str:
    """Blank for a row whose own run, which comes first, is missing."""
    records = [record for run in runs if run and (record := run.recorded())]
    records = records if runs[0] and runs[0].recorded() else []
    return ", ".join(dict.fromkeys(record["code"]["commit"] for record in records))


def typed(run: ModelRun, base: ModelRun | None = None) -> str:
    return " ".join(f"`{own}`" for own in run.switches if not base or own not in base.switches)


def summary_table(rows: list[Row]) -> Table:
    """Each model's first row."""
    table = [["Model", "Data", "Untrained", "Trained", "`preset=paper`", "Published"]]
    for row in {row.model: row for row in reversed(rows)}.values():
        figures = shown(row.untrained()), shown(row), shown(row.with_settings(preset="paper"))
        table.insert(1, [row.model, row.dataset, *figures, row.published])
    return table


def runs_table(rows: list[Row]) -> Table:
    titles = "Model|Data|Run|Untrained|Hits@1|Published|Hits@10|MRR|Hits@1 among all|Epochs|CPU s"
    table = [[*titles.split("|"), "Memory GB", "Code"]]
    for row in rows:
        details = [""] * 6
        if record := row.recorded():
            ranks, timed = record["test_candidates"], "cpu_seconds" in record
            details = [
                *(f"{ranks[name]:.3f}" for name in ("hits@10", "mrr")),
                f"{record['all_candidates']['hits@1']:.3f}",
                str(record.get("epochs", "")),
                f"{record['cpu_seconds']:.0f}" if timed else "",
                f"{record['peak_memory'] / 1e9:.1f}" if timed else "",
            ]
        figures = shown(row.untrained()), shown(row), row.published, *details
        table.append([row.model, row.dataset, row.variant, *figures, code_of(row, row.untrained())])
    return table


def folds_table(rows: list[Row]) -> Table:
    table = [["Model", "Folds run", "Hits@1", "Hits@10", "MRR", "Published Hits@1", "Code"]]
    for row in rows:
        if folds := row.folds():
            ranks = [record["test_candidates"] for run in folds if (record := run.recorded())]
            columns = ([fold[name] for fold in ranks] for name in ("hits@1", "hits@10", "mrr"))
            complete = len(ranks) == len(folds)
            figures = [f"{mean(c):.3f} ± {stdev(c):.3f}" if complete else NOT_RUN for c in columns]
            count = f"{len(ranks)} of {len(folds)}"
            table.append([row.model, count, *figures, row.published, code_of(*folds)])
    return table


def ablations_table(rows: list[Row]) -> Table:
    table = [["Model", "Data", "Variant", "Switch", "Hits@1", "Change", "Published", "Code"]]
    by_name = {(row.model, row.dataset, row.variant): row for row in rows}
    for row in rows:
        if row.table == "ablations":
            whole = by_name[row.model, row.dataset, row.of]
            ours, theirs = hits(row), hits(whole)
            change = "" if ours is None or theirs is None else f"{ours - theirs:+.3f}"
            data = row.dataset + (f", {row.of}" if whole.switches else "")
            figures = typed(row, whole), shown(row), change, row.published, code_of(row, whole)
            table.append([row.model, data, row.variant, *figures])
    return table


def movement_table(rows: list[Row]) -> Table:
    table = [["Model", "Data", "Run", "Layer", "Moved", "90% of a gate's values"]]
    for row in rows:
        for layer, own in (row.recorded() or {}).get("movement", {}).items():
            span = f"{own['low']:.2f} to {own['high']:.2f}" if "low" in own else ""
            table.append([row.model, row.dataset, row.variant, layer, f"{own['moved']:.3f}", span])
    return table


def studies(rows: list[Row]) -> Iterator[str]:
    """Writes the plot of each study that is complete, and gives the lines that show them."""
    (DOCS / PLOTS).mkdir(parents=True, exist_ok=True)
    for row in rows:
        for setting in row.studies:
            runs, name = row.study(setting), f"{PLOTS}/{row.model}-{setting}.svg"
            title = f"{row.model} on {row.dataset}"
            figures = "; ".join(f"{value:g}: {shown(run)}" for value, run in runs.items())
            yield f"**`{setting}`** of {title}, {row.variant}. {figures}.\n"
            points = [(value, own) for value, run in runs.items() if (own := hits(run)) is not None]
            if len(points) == len(runs):
                svg = line_chart(
                    {row.model: points}, title=title, x_label=setting, y_label="Hits@1"
                )
                (DOCS / name).write_text(svg, "utf-8")
                yield f"![Hits@1 of {title}, by {setting}]({name})\n"
            else:
                (DOCS / name).unlink(missing_ok=True)


def markdown(table: Table) -> str:
    rows = [table[0], ["---"] * len(table[0]), *table[1:]]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def long_page(rows: list[Row]) -> str:
    def of(*tables: str) -> list[Row]:
        return [row for row in rows if row.table in tables]

    sections = {
        "Defaults": markdown(runs_table(of("results"))),
        "Presets": markdown(runs_table(of("presets"))),
        "Five folds": "The mean and the sample standard deviation on openea/EN_FR_15K_V1.\n\n"
        + markdown(folds_table(rows)),
        "Ablations": "The change is from the whole model on the same split.\n\n"
        + markdown(ablations_table(rows)),
        "Embeddings": "The first nine rows train alike. The published figures come from other "
        "training, and TransE's from training without negatives.\n\n"
        + markdown(runs_table(of("embeddings"))),
        "Movement": markdown(movement_table(of("results", "presets"))),
        "Studies": "Each gives Hits@1 by one setting's value.\n\n" + "\n".join(studies(rows)),
    }
    return (
        "# Tables of the published models\n\n"
        "`benchmarks/results.py` writes this page, so do not edit it. "
        f"[Results]({SHORT_PAGE}#published-models) gives the\nmethod and the findings. "
        '"Code" is the commit that made a row\'s runs. "Among all" ranks against\n'
        "every entity without a seed, as real use must. Time and memory are\n"
        "[a benchmark cell's](benchmarking.md#time-and-memory), on machines of unequal speed.\n"
    ) + "".join(f"\n## {title}\n\n{text}" for title, text in sections.items())


def rewrite_docs(rows: list[Row]) -> None:
    (DOCS / LONG_PAGE).write_text(long_page(rows), "utf-8")
    page = (DOCS / SHORT_PAGE).read_text("utf-8")
    before, _, after = re.split("(?s)(?<=<!-- summary -->\n)(.*)(?=<!-- /summary -->)", page)
    (DOCS / SHORT_PAGE).write_text(before + markdown(summary_table(rows)) + after, "utf-8")
