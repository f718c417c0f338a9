"""`run.json`: what was asked, what was used and where each artifact lies."""

import shlex
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from ea_dgl.cache.artifact import Artifact, Summary, notices_in
from ea_dgl.cache.store import Store
from ea_dgl.common.digests import digest_file
from ea_dgl.common.errors import InputError
from ea_dgl.pipeline.inputs import KeptInput
from ea_dgl.pipeline.job import Job, StageName
from ea_dgl.pipeline.kept import KEPT
from ea_dgl.pipeline.naming import reading_lines
from ea_dgl.pipeline.plan import Plan

RECORD_FILE = "run.json"
FORMAT_VERSION = 1
HISTORY = "history"
"""Where an output folder keeps its other results."""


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


class RunRecord(BaseModel):
    format_version: int = FORMAT_VERSION
    started: datetime
    seconds: float
    job: Job
    plan: Plan
    versions: dict[str, str]
    stages: dict[StageName, StageRecord]
    summaries: dict[str, Summary]
    """What each stage said of its output, by artifact name."""
    files: dict[str, str] = {}
    """The SHA-256 of each other file in the output folder."""
    inputs: dict[str, KeptInput] = {}
    """By option name."""
    changes: Comparison | None = None
    """Against the result that this one replaced."""
    kept: dict[str, str] = Field({}, exclude=True)
    """The new names of the user's files that publishing found in its way. It is not stored."""
    folder: Path | None = Field(None, exclude=True)
    """Where this record was read or published. It is not stored either."""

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
    def read(cls, out: Path) -> "RunRecord":
        path = out / RECORD_FILE
        try:
            record = cls.model_validate_json(path.read_bytes())
        except (OSError, ValidationError):
            raise InputError(f"no {RECORD_FILE} that this release can read.", out) from None
        if record.format_version > FORMAT_VERSION:
            raise InputError("written by a newer release. Upgrade ea-dgl.", path)
        record.folder = out.absolute()
        return record
