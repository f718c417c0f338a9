"""The program that cell.py starts, with the folder in which the two exchange files."""

import os
import sys
import traceback
from pathlib import Path
from threading import Thread

from ea_dgl.benchmark.cell import Outcome, Tested, Turn
from ea_dgl.benchmark.cost import Cost, Meter
from ea_dgl.cache.artifact import Artifact, notices_in
from ea_dgl.cache.store import Store
from ea_dgl.common.collector import spare_the_collector
from ea_dgl.common.errors import InputError
from ea_dgl.evaluation.record import Analysis
from ea_dgl.pipeline.chain import Chain
from ea_dgl.pipeline.job import STAGE_NAMES
from ea_dgl.pipeline.plan import make_plan
from ea_dgl.pipeline.sources import find_sources

_MEASURED = ("features", "train", "align")


def perform(turn: Turn, store: Store) -> Turn | Outcome:
    """Go on until a stage is due to be measured in a process that has built something else.

    Memory left over from that would count for whichever cell happened to build what cells share.
    """
    job = turn.job
    artifacts: dict[str, Artifact] = {}
    chain = Chain(job, make_plan(job, store), find_sources(job), artifacts)
    meter = Meter(store)
    due = STAGE_NAMES[STAGE_NAMES.index(turn.start) :]
    redone = set(STAGE_NAMES[STAGE_NAMES.index(job.rerun) :] if job.rerun else ()) & set(due)
    built: set[str] = set()
    for stage in STAGE_NAMES[: STAGE_NAMES.index("report")]:
        # Splitting leaves next to nothing behind, and every fold would pay a process for it.
        if stage in _MEASURED and stage in due[1:] and built - {"split"}:
            return Turn(job=job, start=stage, trained="train" in built)
        obtain = meter.obtain if stage in _MEASURED else store.obtain
        for name, recipe in chain.recipes(stage).items():
            artifacts[name], cached = obtain(recipe, rebuild=stage in redone)
            if not cached:
                built.add(stage)
    analysis = Analysis.read(artifacts["metrics"].folder) if "metrics" in artifacts else None
    return Outcome(
        metrics=artifacts["metrics"].summary if "metrics" in artifacts else None,
        cost=Cost.of_steps(meter.costs),
        analysis=analysis,
        tested=Tested.of(artifacts, analysis.found) if analysis else None,
        cached=not (turn.trained or "train" in built),
        notices=notices_in(artifact.summary for artifact in artifacts.values()),
    )


def _end_with_parent() -> None:
    """The parent holds our input open, and the system closes it however the parent dies."""
    os.read(0, 1)
    os._exit(1)


def main(folder: Path) -> None:
    spare_the_collector()
    Thread(target=_end_with_parent, daemon=True).start()
    turn = Turn.model_validate_json((folder / "turn").read_bytes())
    try:
        with Store(turn.job.cache_root) as store:
            answer = perform(turn, store)
    except InputError as error:
        answer = Outcome(error=str(error))
    except Exception as error:
        answer = Outcome(error=f"{type(error).__name__}: {error}", log=traceback.format_exc())
    (folder / "answer").write_text(answer.model_dump_json(), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
