"""`run.json`: what was asked, what was used and where each artifact lies."""

from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from ea_dgl.cache.artifact import Artifact, Summary, notices_in
from ea_dgl.cache.store import Store
from ea_dgl.common.errors import InputError
from ea_dgl.pipeline.inputs import KeptInput
from ea_dgl.pipeline.job import Job, StageName
from ea_dgl.pipeline.plan import Plan

RECORD_FILE = "run.json"
FORMAT_VERSION = 1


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
    """Set by a scheduled run."""
    kept: dict[str, str] = Field({}, exclude=True)
    """The new names of the user's files that publishing found in its way. It is not stored."""

    @property
    def notices(self) -> list[str]:
        kept = [f"The earlier {name} is kept as {copy}." for name, copy in self.kept.items()]
        return notices_in(self.summaries.values()) + sorted(kept)

    def artifact(self, name: str) -> Artifact:
        for stage, record in self.stages.items():
            if name in record.artifacts:
                folder = Store(self.job.cache_root).folder(stage, record.artifacts[name])
                if artifact := Artifact.open(folder):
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
        return record
