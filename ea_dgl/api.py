"""The Python interface."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import polars as pl

from ea_dgl.common.settings import Side
from ea_dgl.data_contracts import Candidates, Entities, Matches, Relations
from ea_dgl.pipeline.frames import Input, PathLike, as_input
from ea_dgl.pipeline.job import make_job
from ea_dgl.pipeline.progress import progress_bars
from ea_dgl.pipeline.record import ResolveRecord, RunRecord, read_record
from ea_dgl.pipeline.run import run_in_process
from ea_dgl.resolution import Resolution
from ea_dgl.results.all_links import read_all_links
from ea_dgl.results.explain.explainer import Explainer
from ea_dgl.results.explain.explanation import Explanation

if TYPE_CHECKING:
    import dgl

    from ea_dgl.pipeline.matching.links import LinkMatcher
    from ea_dgl.results.merge.merged import Merged


@dataclass(frozen=True)
class Result:
    """A finished run. `links`, `graph`, `entities` and `relations` are read on demand."""

    record: RunRecord
    matches: pl.DataFrame
    """The new links, best first: `left`, `right`, `score`, `left_name`, `right_name`."""
    candidates: pl.DataFrame
    """The best ten for each left entity without a seed: `left`, `right`, `score`, `rank`."""

    @property
    def metrics(self) -> dict[str, Any] | None:
        """What `metrics.json` holds, if the run had gold links."""
        return self.record.summaries.get("metrics")

    @property
    def notices(self) -> list[str]:
        """What was skipped or looked wrong in the input."""
        return self.record.notices

    @cached_property
    def links(self) -> pl.DataFrame:
        """Every link: the columns of `matches`, and a `source` of seed, answer or match."""
        return read_all_links(self.record.artifact)

    @property
    def readings(self) -> list[str]:
        """A line for each input, saying how it was read."""
        return self.record.readings

    @cached_property
    def graph(self) -> "dgl.DGLGraph":
        """The heterograph. Node and relation numbers are rows of `entities` and `relations`."""
        from ea_dgl.train.graphs import load_heterograph

        return load_heterograph(self.record.artifact("graph").folder)

    def explain(self, left: str, right: str | None = None) -> Explanation:
        """Why two entities, given by id or name, were or were not linked."""
        return self._explainer.explain(left, right)

    def merge(self, prefer: str | Sequence[str] = ()) -> "Merged":
        """One record for each linked pair or lone entity, and both graphs as one."""
        from ea_dgl.results.merge.merged import merge_pair

        return merge_pair(self.record.artifact, prefer)

    def match(
        self,
        new: Input,
        *,
        attributes: Input | None = None,
        read: Mapping[str, Any] | None = None,
        threshold: float | None = None,
    ) -> pl.DataFrame:
        """Link new left entities with what this run learned. The result itself stays as it is.

        The arguments and the columns are those of `ea-dgl match`.
        """
        return self._matcher.match(new, attributes, read, threshold).with_warnings()

    @cached_property
    def _matcher(self) -> "LinkMatcher":
        from ea_dgl.pipeline.matching.links import LinkMatcher

        return LinkMatcher(self.record)

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.record.artifact)

    def entities(self, side: Side) -> pl.DataFrame:
        return Entities.read(self.record.artifact(side).folder)

    def relations(self, side: Side) -> pl.DataFrame:
        return Relations.read(self.record.artifact(side).folder)


def align(
    left: Input | None = None,
    right: Input | None = None,
    *,
    left_attributes: Input | None = None,
    right_attributes: Input | None = None,
    seeds: Input | None = None,
    gold: Input | None = None,
    answers: Input | None = None,
    read: Mapping[str, Mapping[str, Any]] | None = None,
    types: Sequence[str] | None = None,
    fold: int | None = None,
    model: str | None = None,
    decoder: str | None = None,
    settings: Mapping[str, Any] | None = None,
    config: PathLike | None = None,
    threshold: float | None = None,
    device: str | None = None,
    rerun: str | None = None,
    previous: PathLike | None = None,
    scheduler: str | None = None,
    max_loss: float | None = None,
    keep_results: int | None = None,
    cache: PathLike | None = None,
    out: PathLike | None = None,
    progress: bool = True,
) -> Result:
    """Find which entities of `left` and `right` are the same thing.

    The arguments are the options of `ea-dgl align`. Each input is a path, a URL or a data frame,
    or a list of them, or frames by the names of their tables.
    `left` alone may be a benchmark folder. Nothing is written outside the cache unless `out` is
    given. Raises `InputError` for a fault in the files or settings.
    """
    tables = {
        "left": left,
        "right": right,
        "left_attributes": left_attributes,
        "right_attributes": right_attributes,
        "seeds": seeds,
        "gold": gold,
        "answers": answers,
    }
    options = {
        "types": [types] if isinstance(types, str) else types,
        "read": read,
        "fold": fold,
        "model": model,
        "decoder": decoder,
        "settings": dict(settings or {}),
        "threshold": threshold,
        "device": device,
        "rerun": rerun,
        "previous": previous,
        "scheduler": scheduler,
        "max_loss": max_loss,
        "keep_results": keep_results,
        "cache": cache,
        "out": out,
    }
    with TemporaryDirectory(prefix="ea-dgl-") as scratch, progress_bars(progress) as watch:
        paths = {name: as_input(table, Path(scratch, name)) for name, table in tables.items()}
        job = make_job(paths | options, Path(config) if config else None)
        record = run_in_process(job, watch)
    return _result(record, record.artifact("alignment").folder)


def load(out: PathLike) -> Result | Resolution:
    """Open the output folder of an earlier run."""
    record = read_record(Path(out))
    if isinstance(record, ResolveRecord):
        return Resolution.of(record, Path(out))
    return _result(record, Path(out))


def _result(record: RunRecord, folder: Path) -> Result:
    return Result(record, Matches.read(folder), Candidates.read(folder))
