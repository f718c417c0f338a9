"""The program that cell.py starts, with the folder in which the two exchange files."""

import os
import sys
import traceback
from collections.abc import Mapping
from pathlib import Path
from threading import Thread

from ea_dgl.benchmark.cell import CellPart, Outcome, Tested
from ea_dgl.benchmark.cost import Cost, Meter
from ea_dgl.cache.artifact import Artifact, notices_in
from ea_dgl.common.collector import spare_the_collector
from ea_dgl.common.errors import InputError
from ea_dgl.evaluation.record import Analysis
from ea_dgl.pipeline.job import STAGE_NAMES
from ea_dgl.pipeline.maker import Obtain
from ea_dgl.pipeline.run import Run

_MEASURED = ("features", "train", "align")


def perform(part: CellPart) -> CellPart | Outcome:
    """Run the stages up to `evaluate`, or hand the rest of them to a new process.

    A measured stage needs a process that has built nothing else. The memory left over from that
    would count against whichever cell happened to build the artifacts that cells share.
    """
    job = part.job
    # The stages before `part.start` were already rerun by an earlier process.
    rerun = job.rerun and max(job.rerun, part.start, key=STAGE_NAMES.index)
    built: set[str] = set()
    with Run(job.model_copy(update={"rerun": rerun, "out": None})) as run:
        meter = Meter(run.store)
        for stage in STAGE_NAMES[: STAGE_NAMES.index("report")]:
            is_new = STAGE_NAMES.index(stage) > STAGE_NAMES.index(part.start)
            # Splitting leaves next to nothing behind, and every fold would pay a process for it.
            if stage in _MEASURED and is_new and built - {"split"}:
                return CellPart(job=job, start=stage, trained="train" in built)
            obtain: Obtain = meter.obtain if stage in _MEASURED else run.store.obtain
            if not run.perform(stage, one_by_one=obtain).cached:
                built.add(stage)
        return _outcome(run.artifacts, meter, trained=part.trained or "train" in built)


def _outcome(artifacts: Mapping[str, Artifact], meter: Meter, trained: bool) -> Outcome:
    analysis = Analysis.read(artifacts["metrics"].folder) if "metrics" in artifacts else None
    return Outcome(
        metrics=artifacts["metrics"].summary if "metrics" in artifacts else None,
        cost=Cost.of_steps(meter.costs),
        analysis=analysis,
        tested=Tested.of(artifacts, analysis.found) if analysis else None,
        cached=not trained,
        notices=notices_in(artifact.summary for artifact in artifacts.values()),
    )


def _end_with_parent() -> None:
    """The parent holds our input open, and the system closes it however the parent dies."""
    os.read(0, 1)
    os._exit(1)


def main(folder: Path) -> None:
    spare_the_collector()
    Thread(target=_end_with_parent, daemon=True).start()
    part = CellPart.model_validate_json((folder / "part").read_bytes())
    try:
        answer = perform(part)
    except InputError as error:
        answer = Outcome(error=str(error))
    except Exception as error:
        answer = Outcome(error=f"{type(error).__name__}: {error}", log=traceback.format_exc())
    (folder / "answer").write_text(answer.model_dump_json(), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
