"""Runs one job in processes of its own, to measure its memory and to contain a crash."""

import os
import signal
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from subprocess import PIPE, Popen, TimeoutExpired
from tempfile import TemporaryDirectory
from typing import Any, Self

from pydantic import BaseModel, TypeAdapter

from ea_dgl.benchmark.cost import Cost
from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.digests import digest_json
from ea_dgl.common.settings import SIDES
from ea_dgl.evaluation.record import Analysis
from ea_dgl.pipeline.job import Job, StageName

_LOG_BYTES = 4000


class Tested(BaseModel):
    """What a cell was tested on, and which of those links it found."""

    digest: str
    """Equal for equal test links."""
    links: int
    mean_degree: float
    found: str

    @classmethod
    def of(cls, artifacts: Mapping[str, Artifact], found: str) -> Self:
        test, sides = artifacts["test"], [artifacts[side].summary for side in SIDES]
        triples, entities = (sum(side[key] for side in sides) for key in ("triples", "entities"))
        return cls(
            digest=digest_json(test.manifest.files),
            links=test.summary["links"],
            mean_degree=2 * triples / entities,
            found=found,
        )


class Outcome(BaseModel, extra="forbid"):
    """Either metrics and a cost, or an error. Another tool's alignment has no cost."""

    metrics: dict[str, Any] | None = None
    """What `metrics.json` would hold."""
    cost: Cost | None = None
    """Of the features, the training and the decoding, whenever they were made."""
    analysis: Analysis | None = None
    tested: Tested | None = None
    cached: bool = False
    """The model was not trained this time."""
    notices: list[str] = []
    error: str | None = None
    log: str = ""
    """The end of a failed process's output."""

    def __str__(self) -> str:
        if not self.cost:
            return f"failed. {self.error}"
        hits = f"Hits@1 {self.metrics['all_candidates']['hits@1']:.3f}, " if self.metrics else ""
        return f"{hits}{self.cost.seconds:.1f} s{' (from the cache)' if self.cached else ''}"


class CellPart(BaseModel):
    """One process's part of a cell."""

    job: Job
    start: StageName = "ingest"
    """Earlier processes have done the stages before this one."""
    trained: bool = False


ANSWER: TypeAdapter[CellPart | Outcome] = TypeAdapter(CellPart | Outcome)


def run_cell(job: Job, timeout: float | None = None) -> Outcome:
    """Take the job as far as `evaluate`. A failure of any kind is an outcome too."""
    started = time.monotonic()
    state: CellPart | Outcome = CellPart(job=job.anchored(Path.cwd()))
    try:
        while isinstance(state, CellPart):
            state = _in_new_process(state, timeout and started + timeout - time.monotonic())
    except TimeoutExpired:
        return Outcome(error=f"Stopped at the time limit of {timeout:g} s.")
    return state


def _in_new_process(part: CellPart, timeout: float | None) -> CellPart | Outcome:
    with TemporaryDirectory(prefix="ea-dgl-cell-") as scratch:
        request, answer, log = (Path(scratch, name) for name in ("part", "answer", "log"))
        request.write_text(part.model_dump_json(), "utf-8")
        command = [sys.executable, "-P", "-m", f"{__package__}.cell_process", scratch]
        # Dask sets this for its workers. It changes malloc's ways, and so a cell's time and memory.
        env = {name: text for name, text in os.environ.items() if name != "MALLOC_TRIM_THRESHOLD_"}
        with (
            log.open("wb") as output,
            Popen(command, env=env, stdin=PIPE, stdout=output, stderr=output) as child,
        ):
            try:
                status = child.wait(timeout)
            finally:
                child.kill()
        if status == 0 and answer.exists():
            return ANSWER.validate_json(answer.read_bytes())
        said = log.read_bytes()[-_LOG_BYTES:].decode(errors="replace")
        return Outcome(error=_cause(status, said), log=said)


def _cause(status: int, said: str) -> str:
    if status == -signal.SIGKILL:
        return "Killed by SIGKILL, as happens when memory runs out."
    if status < 0:
        return f"Killed by signal {-status} ({signal.strsignal(-status)})."
    return said.strip().rpartition("\n")[2] or f"Its process ended with status {status}."
