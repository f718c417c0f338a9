"""`run.json`: what was asked, what was used and where each artifact lies."""

import json
import shlex
from abc import abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel, Field

from ea_dgl.cache.artifact import Artifact, Summary, notices_in
from ea_dgl.cache.store import Store
from ea_dgl.common.digests import digest_file
from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import SIDES
from ea_dgl.pipeline.base_job import BaseJob, command_of
from ea_dgl.pipeline.inputs import KeptInput
from ea_dgl.pipeline.job import Job
from ea_dgl.pipeline.kept import KEPT
from ea_dgl.pipeline.naming import reading_lines
from ea_dgl.pipeline.plan import Plan
from ea_dgl.pipeline.resolve_job import ResolveJob
from ea_dgl.results.resolved import Resolved

RECORD_FILE = "run.json"
FORMAT_VERSION = 1
HISTORY = "history"
"""Where an output folder keeps its other results."""
SOURCE = "source:"
"""With a source's name after it, the name of its ingested tables."""


class StageRecord(BaseModel):
    cached: bool
    seconds: float
    artifacts: dict[str, str]
    """Keys, by artifact name."""


class Comparison(BaseModel):
    earlier: str
    """The name of the last published result in the history."""
    earlier_links: int
    appeared: int
    vanished: int
    overruled: int = 0
    """Those of the vanished that the user's answers rule out."""

    @property
    def lost(self) -> int:
        return self.vanished - self.overruled

    def describe(self) -> str:
        return (
            f"{self.appeared:,} links appeared and {self.vanished:,} vanished, "
            f"against the last result's {self.earlier_links:,}."
        )


class ClusterComparison(Comparison):
    """A cluster of n entities counts as n - 1 links."""

    merged: int
    """The earlier clusters that are now part of others."""
    split: int

    def describe(self) -> str:
        return f"{super().describe()} Clusters merged: {self.merged:,}. Split: {self.split:,}."


class BaseRecord(BaseModel):
    saved_answers: ClassVar[str]
    """The file in which its output folder keeps the answers."""
    review_artifact: ClassVar[str]

    format_version: int = FORMAT_VERSION
    started: datetime
    seconds: float
    job: BaseJob
    plan: Plan
    versions: dict[str, str]
    stages: dict[str, StageRecord]
    summaries: dict[str, Summary]
    """What each stage said of its output, by artifact name."""
    files: dict[str, str] = {}
    """The SHA-256 of each other file in the output folder."""
    inputs: dict[str, KeptInput] = {}
    """By role."""
    changes: Comparison | None = None
    """Against the result that this one replaced."""
    kept: dict[str, str] = Field({}, exclude=True)
    """The new names of the user's files that publishing found in its way. It is not stored."""
    folder: Path | None = Field(None, exclude=True)
    """Where this record was read or published. It is not stored either."""

    @property
    @abstractmethod
    def graphs(self) -> dict[str, str]:
        """The names of the ingested artifacts, by role."""

    @property
    @abstractmethod
    def seed_count(self) -> int: ...

    @property
    @abstractmethod
    def gold_count(self) -> int:
        """In links."""

    @property
    @abstractmethod
    def link_count(self) -> int: ...

    @property
    def notices(self) -> list[str]:
        kept = [f"The earlier {name} is kept as {copy}." for name, copy in self.kept.items()]
        return notices_in(self.summaries.values()) + sorted(kept)

    @property
    def readings(self) -> list[str]:
        """A line for each input, saying how it was read."""
        return reading_lines(self.job, self.summaries.values())

    @property
    def earlier_result(self) -> Path | None:
        """The one that this replaced, while the history has it."""
        entry = (
            self.folder / HISTORY / self.changes.earlier if self.folder and self.changes else None
        )
        return entry if entry and entry.is_dir() else None

    def way_back(self, start: Path | None = None) -> str | None:
        """How to restore the result before, with the path given from `start` if it lies there."""
        if not (entry := self.earlier_result):
            return None
        entry = entry.relative_to(start) if start and entry.is_relative_to(start) else entry
        return f"To go back: ea-dgl restore {shlex.quote(str(entry))}"

    def intact_files(self, names: Iterable[str] | None = None) -> dict[str, Path]:
        """Those files of its folder, or of `names`, that are as the run wrote them."""
        listed = [name for name in names or self.files if name in self.files]
        paths = {name: self.folder / name for name in listed if self.folder}
        return {
            name: path
            for name, path in paths.items()
            if path.name == name and path.is_file() and digest_file(path) == self.files[name]
        }

    def artifact(self, name: str) -> Artifact:
        """From the cache, or else from the copy that stays with the result."""
        for stage, record in self.stages.items():
            if key := record.artifacts.get(name):
                places = [Store(self.job.cache_root).folder(stage, key)]
                places += [self.folder / KEPT / key] if self.folder else []
                if artifact := next(filter(None, map(Artifact.open, places)), None):
                    return artifact
        raise InputError(f"This run's '{name}' is no longer in the cache. Run the job again.")

    @classmethod
    def read(cls, out: Path) -> Self:
        """Refuses the result of another command."""
        record = read_record(out)
        if not isinstance(record, cls):
            problem = f"this is a result of `ea-dgl {record.job.command}`, which does not fit here."
            raise InputError(problem, out)
        return record


class RunRecord(BaseRecord):
    """That of `align`."""

    saved_answers: ClassVar[str] = "saved_answers.csv"
    review_artifact: ClassVar[str] = "alignment"

    job: Job

    @property
    def graphs(self) -> dict[str, str]:
        return {side: side for side in SIDES}

    @property
    def seed_count(self) -> int:
        training, validation = (self.summaries[part] for part in ("training", "validation"))
        return int(training["links"] - training["confirmed"] + validation["links"])

    @property
    def gold_count(self) -> int:
        return int(self.summaries.get("test", {}).get("links", 0))

    @property
    def link_count(self) -> int:
        return int(self.summaries["alignment"]["matches"])


class ResolveRecord(BaseRecord):
    saved_answers: ClassVar[str] = "saved_cluster_answers.csv"
    review_artifact: ClassVar[str] = "review"

    job: ResolveJob
    changes: ClusterComparison | None = None

    @property
    def graphs(self) -> dict[str, str]:
        return {name: SOURCE + name for name in self.job.sources}

    @property
    def seed_count(self) -> int:
        return int(self.summaries["known"]["seeds"])

    @property
    def gold_count(self) -> int:
        return int(self.summaries.get("gold", {}).get("links", 0))

    @property
    def link_count(self) -> int:
        return int(self.summaries["clusters"]["entities"] - self.summaries["clusters"]["clusters"])

    def resolved(self) -> Resolved:
        sources = {name: self.artifact(own).folder for name, own in self.graphs.items()}
        others = (self.artifact(name).folder for name in ("known", "linkage", "clusters"))
        return Resolved(sources, *others)

    def kept_sources(self) -> dict[str, Artifact]:
        """Those whose ingested tables are still there."""
        found = {}
        for name, own in self.graphs.items():
            with suppress(InputError):
                found[name] = self.artifact(own)
        return found


def read_record(out: Path) -> RunRecord | ResolveRecord:
    path = out / RECORD_FILE
    try:
        text = path.read_bytes()
        is_resolve = command_of(json.loads(text)["job"]) == ResolveJob.command
        record = (ResolveRecord if is_resolve else RunRecord).model_validate_json(text)
    except (OSError, ValueError, LookupError, TypeError):
        raise InputError(f"no {RECORD_FILE} that this release can read.", out) from None
    if record.format_version > FORMAT_VERSION:
        raise InputError("written by a newer release. Upgrade ea-dgl.", path)
    record.folder = out.absolute()
    return record
