"""The Python interface of `resolve`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import quote

import polars as pl

from ea_dgl.common.errors import InputError, unknown_name
from ea_dgl.data_contracts import Entities
from ea_dgl.data_contracts.clusters import ClusterChanges, Clusters, RetiredIds
from ea_dgl.pipeline.frames import Input, PathLike, as_input
from ea_dgl.pipeline.progress import progress_bars
from ea_dgl.pipeline.record import ResolveRecord
from ea_dgl.pipeline.resolve_job import ResolveJob, attributes_of
from ea_dgl.pipeline.run import run_in_process
from ea_dgl.results.explain.cluster_explanation import ClusterExplanation
from ea_dgl.results.explain.clusters import ClusterExplainer
from ea_dgl.results.merge.merged import Merged, merge_clusters
from ea_dgl.results.merge.records import RecordTables

if TYPE_CHECKING:
    from ea_dgl.pipeline.matching.clusters import ClusterMatcher


@dataclass(frozen=True)
class Resolution:
    """A finished run of `resolve`."""

    record: ResolveRecord
    clusters: pl.DataFrame
    """A row for every entity: `source`, `id`, `cluster`, `score`."""
    retired_ids: pl.DataFrame
    """The ids that earlier results used and this one does not: `cluster`, `successor`."""
    changes: pl.DataFrame
    """Since the result before: `change`, `earlier`, `cluster`, `members`."""

    @classmethod
    def of(cls, record: ResolveRecord, folder: Path) -> Self:
        """`folder` holds its clusters."""
        compared = record.folder if record.changes else None
        changes = ClusterChanges.read(compared) if compared else ClusterChanges.create_empty()
        return cls(record, Clusters.read(folder), RetiredIds.read(folder), changes)

    @property
    def metrics(self) -> dict[str, Any] | None:
        """What `metrics.json` holds, if the run had gold."""
        return self.record.summaries.get("metrics")

    @property
    def notices(self) -> list[str]:
        """What was skipped or looked wrong in the input."""
        return self.record.notices

    @property
    def readings(self) -> list[str]:
        """A line for each input, saying how it was read."""
        return self.record.readings

    @property
    def records(self) -> pl.DataFrame:
        """One row for each cluster, with the source of every chosen value."""
        return self._record_tables.wide

    @property
    def other_values(self) -> pl.DataFrame:
        """The values that `records` leaves out."""
        return self._record_tables.others

    @cached_property
    def _record_tables(self) -> RecordTables:
        return RecordTables.read(self.record.artifact("records").folder)

    def explain(self, entity: str, other: str | None = None) -> ClusterExplanation:
        """Why an entity is in its cluster, or why two are or are not together.

        Each is an id, a name or `SOURCE:ID`.
        """
        return self._explainer.explain(entity, other)

    @cached_property
    def _explainer(self) -> ClusterExplainer:
        return ClusterExplainer(self.record.resolved())

    def match(
        self,
        new: Input,
        *,
        attributes: Input | None = None,
        read: Mapping[str, Any] | None = None,
        threshold: float | None = None,
    ) -> pl.DataFrame:
        """The cluster of each new entity. The clusters themselves stay as they are.

        The arguments and the columns are those of `ea-dgl match`.
        """
        return self._matcher.match(new, attributes, read, threshold).with_warnings()

    @cached_property
    def _matcher(self) -> "ClusterMatcher":
        from ea_dgl.pipeline.matching.clusters import ClusterMatcher

        return ClusterMatcher(self.record)

    def merge(self, prefer: str | Sequence[str] | None = None) -> Merged:
        """The records and the fused graph. `prefer` orders the sources, as the run did if None."""
        order = self.record.job.prefer if prefer is None else prefer
        return merge_clusters(self.record.resolved(), order)

    def entities(self, source: str) -> pl.DataFrame:
        if source not in self.record.graphs:
            raise unknown_name("source", source, self.record.graphs)
        return Entities.read(self.record.artifact(self.record.graphs[source]).folder)


def resolve(
    sources: Input | Mapping[str, Input] | None = None,
    *,
    attributes: Mapping[str, Input] | None = None,
    seeds: Input | None = None,
    gold: Input | None = None,
    answers: Input | None = None,
    duplicates: bool | Mapping[str, bool] | None = None,
    prefer: Sequence[str] | None = None,
    read: Mapping[str, Mapping[str, Any]] | None = None,
    types: Sequence[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    config: PathLike | None = None,
    rerun: str | None = None,
    previous: PathLike | None = None,
    scheduler: str | None = None,
    max_loss: float | None = None,
    keep_results: int | None = None,
    cache: PathLike | None = None,
    out: PathLike | None = None,
    progress: bool = True,
) -> Resolution:
    """Put the entities of one or more sources into clusters.

    The arguments are the options of `ea-dgl resolve`. `sources` is one path, URL or data frame, a
    list of them, or a dictionary by name. A frame in a list is called by its place, as `source1`.
    Nothing is written outside the cache unless `out` is given, and only then do cluster ids last.
    Raises `InputError` for a fault in the files or settings.
    """
    options = dict(locals())
    del options["config"], options["progress"]
    options["types"] = [types] if isinstance(types, str) else types
    with TemporaryDirectory(prefix="ea-dgl-") as name, progress_bars(progress) as watch:
        scratch = Path(name)
        for role in ("seeds", "gold", "answers"):
            options[role] = as_input(options[role], scratch / role)
        (scratch / "sources").mkdir()
        options["sources"] = _as_sources(sources, scratch / "sources")
        options["attributes"] = attributes and {
            source: as_input(own, scratch / _file_name(attributes_of(source)))
            for source, own in attributes.items()
        }
        job = ResolveJob.from_options(options, Path(config) if config else None)
        record = run_in_process(job, watch)
    return Resolution.of(record, record.artifact("clusters").folder)


def _as_sources(given: Any, folder: Path) -> object:
    if given is None:
        return None
    if isinstance(given, Mapping):
        cells = (cell for own in given.values() if isinstance(own, list) for cell in own[:1])
        if any(isinstance(cell, int | float) for cell in cells):
            raise InputError("A dictionary gives sources by name. Put columns in a data frame.")
        return {name: as_input(own, folder / _file_name(name)) for name, own in given.items()}
    is_list = isinstance(given, list | tuple) and not any(isinstance(x, dict) for x in given)
    return [
        as_input(own, folder / f"source{place}")
        for place, own in enumerate(given if is_list else [given], 1)
    ]


def _file_name(name: str) -> str:
    return quote(str(name), safe=" ").replace(".", "%2E")
