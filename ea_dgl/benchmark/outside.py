"""Scores the alignment files of other tools on the very test links that the models get."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ea_dgl.benchmark.cell import Outcome, Tested
from ea_dgl.benchmark.grid import Cell
from ea_dgl.benchmark.sweep import Sweep
from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts import TestLinks
from ea_dgl.evaluation.links import found_links
from ea_dgl.evaluation.metrics import matching_metrics
from ea_dgl.formats.links import read_links
from ea_dgl.pipeline.job import Job
from ea_dgl.pipeline.run import Run
from ea_dgl.stages.split.resolve import Resolver
from ea_dgl.stages.split.settings import SplitSettings


def score_alignments(sweep: Sweep, cells: Sequence[Cell]) -> Iterator[tuple[Cell, Outcome]]:
    """Once per tool and split. A bad file raises, so call this before anything is trained."""
    for name, pattern in sweep.alignments.items():
        if name.lower() in {cell.job.model for cell in cells}:
            raise InputError(f"'{name}' names both a model and an alignment. Rename the alignment.")
        if len({cell.dataset for cell in cells}) > 1 and "{dataset}" not in str(pattern):
            raise InputError("with several data sets, the path needs {dataset} in it.", pattern)
        splits: dict[str, tuple[Cell, Job]] = {}
        for cell in cells:
            varied = {k: v for k, v in cell.varied.items() if k in SplitSettings.model_fields}
            row = Cell(cell.dataset, varied, 0, cell.job.model_copy(update={"model": name}))
            splits.setdefault(str(row), (row, cell.job))
        for row, job in splits.values():
            path = (
                str(pattern).replace("{dataset}", row.dataset).replace("{fold}", f"{job.fold or 1}")
            )
            yield row, _score(name, Path(path).expanduser(), job)


def _score(name: str, path: Path, job: Job) -> Outcome:
    given = read_links(path)
    with Run(job.model_copy(update={"rerun": None})) as run:
        run.perform("ingest")
        run.perform("split")
        made = run.artifacts
        resolver = Resolver.of(made["left"], made["right"])
        gold = TestLinks.read(made["test"].folder)
    links = resolver.existing(given, f"links of {name}").select(SIDES).drop_nulls().unique()
    matches = resolver.indexes(links)
    return Outcome(
        metrics={"matches": matching_metrics(matches, gold)},
        tested=Tested.of(made, found_links(matches, gold)),
        notices=resolver.notices,
    )
