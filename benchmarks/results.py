"""Runs the published models on the public benchmarks, and rewrites the tables in docs/results.md.

    python benchmarks/results.py DATA [--model NAME]... [--dataset FOLDER]... [--variant TEXT]...
                                      [--table results|ablations] [--redo]

DATA holds the benchmark folders, such as dbp15k/zh_en. Without it, nothing runs and the tables are
rewritten from what is on record. cells/MODEL.yaml lists a model's rows, and cells/MODEL.json
records each as it finishes, so a stopped run goes on where it was. Each runs in its own process.
"""

import argparse
import json
import re
import sys
from pathlib import Path
from typing import Any, Literal

import yaml
from filelock import FileLock
from pydantic import BaseModel, ConfigDict

from ea_dgl.benchmark.cell import run_cell
from ea_dgl.pipeline.base_job import default_cache
from ea_dgl.pipeline.job import make_job

CELLS = Path(__file__).parent / "cells"
PAGE = Path(__file__).parents[1] / "docs" / "results.md"
DEFAULT = "default"


class Cell(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: str
    dataset: str
    variant: str = DEFAULT
    table: Literal["results", "ablations"] = "results"
    decoder: str | None = None
    settings: dict[str, Any] = {}
    published: str = ""

    @property
    def key(self) -> str:
        return f"{self.dataset}, {self.variant}"

    @property
    def asked(self) -> dict[str, Any]:
        return {"decoder": self.decoder, "settings": self.settings}

    def recorded(self) -> dict[str, Any] | None:
        record = self._records().get(self.key)
        return record if record and record["asked"] == self.asked else None

    def measure(self, data: Path) -> bool:
        options = {"left": data / self.dataset, "model": self.model, "device": "cpu", **self.asked}
        outcome = run_cell(make_job(options))
        print(f"{self.model}, {self.key}: {outcome}", flush=True)
        if not (outcome.metrics and outcome.cost):
            return False
        ranks = {name: outcome.metrics[name] for name in ("test_candidates", "all_candidates")}
        record = {"asked": self.asked, **ranks, **outcome.cost.model_dump()}
        with FileLock(default_cache() / "results.lock"):
            text = json.dumps(self._records() | {self.key: record}, indent=1, sort_keys=True)
            (CELLS / f"{self.model}.json").write_text(text + "\n", "utf-8")
        return True

    def _records(self) -> dict[str, dict[str, Any]]:
        path = CELLS / f"{self.model}.json"
        return json.loads(path.read_bytes()) if path.exists() else {}


def read_cells() -> list[Cell]:
    paths = sorted(CELLS.glob("*.yaml"))
    return [Cell(model=p.stem, **row) for p in paths for row in yaml.safe_load(p.read_bytes())]


def results_table(cells: list[Cell]) -> list[list[str]]:
    titles = "Hits@1|Published|Hits@10|MRR|Hits@1 among all|CPU s|Wall s (threads)|Memory GB"
    rows = [["Model", "Data", "Run", *titles.split("|")]]
    for cell in cells:
        if cell.table == "results" and (record := cell.recorded()):
            ranks = record["test_candidates"]
            # A run that had to wait for its cores says nothing of the wall time.
            quiet = record["cpu_seconds"] >= 0.6 * record["threads"] * record["seconds"]
            figures = [
                f"{ranks['hits@1']:.3f}",
                cell.published,
                f"{ranks['hits@10']:.3f}",
                f"{ranks['mrr']:.3f}",
                f"{record['all_candidates']['hits@1']:.3f}",
                f"{record['cpu_seconds']:.0f}",
                f"{record['seconds']:.0f} ({record['threads']})" if quiet else "",
                f"{record['peak_memory'] / 1e9:.1f}",
            ]
            rows.append([cell.model, cell.dataset, cell.variant, *figures])
    return rows


def ablations_table(cells: list[Cell]) -> list[list[str]]:
    rows = [["Model", "Data", "Variant", "Switch", "Hits@1", "Change", "Published"]]
    for cell in cells:
        if cell.table == "ablations" and (record := cell.recorded()):
            hits = record["test_candidates"]["hits@1"]
            whole = Cell(model=cell.model, dataset=cell.dataset).recorded()
            change = f"{hits - whole['test_candidates']['hits@1']:+.3f}" if whole else ""
            switches = [f"`{key}={str(value).lower()}`" for key, value in cell.settings.items()]
            switches += [f"`--decoder {cell.decoder}`"] if cell.decoder else []
            figures = [" ".join(switches), f"{hits:.3f}", change, cell.published]
            rows.append([cell.model, cell.dataset, cell.variant, *figures])
    return rows


TABLES = {"results": results_table, "ablations": ablations_table}


def rewrite_page(cells: list[Cell]) -> None:
    page = PAGE.read_text("utf-8")
    for name, tabulate in TABLES.items():
        rows = tabulate(cells)
        rows.insert(1, ["---"] * len(rows[0]))
        table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
        before, _, after = re.split(f"(?s)(?<=<!-- {name} -->\n)(.*)(?=<!-- /{name} -->)", page)
        page = before + table + after
        print(table)
    PAGE.write_text(page, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, nargs="?")
    cells, filters = read_cells(), ("model", "dataset", "variant", "table")
    for name in filters:
        choices = sorted({getattr(cell, name) for cell in cells})
        parser.add_argument(f"--{name}", action="append", choices=choices, metavar=name.upper())
    parser.add_argument("--redo", action="store_true", help="also run the rows that are on record")
    given = vars(parser.parse_args())
    wanted = [
        cell
        for cell in cells
        if all(not given[name] or getattr(cell, name) in given[name] for name in filters)
    ]
    succeeded = [
        cell.measure(given["data"])
        for cell in wanted
        if given["data"] and (given["redo"] or not cell.recorded())
    ]
    rewrite_page(cells)
    sys.exit(not all(succeeded))


if __name__ == "__main__":
    main()
