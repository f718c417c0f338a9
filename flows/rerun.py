"""The flow that redoes one stage of an earlier run."""

from pathlib import Path
from typing import Any, Literal
from uuid import UUID

from ea_dgl.flows.define import define_flow
from ea_dgl.flows.jobs import absolute
from ea_dgl.flows.records import recorded_folder
from ea_dgl.flows.running import run_job
from ea_dgl.pipeline.job import StageName
from ea_dgl.pipeline.record import BaseRecord
from ea_dgl.pipeline.rerun import rerun_job
from ea_dgl.pipeline.resolve_job import ResolveStage


@define_flow
def rerun(
    run: str,
    stage: Literal[StageName, ResolveStage],
    settings: dict[str, Any] | None = None,
    threshold: float | None = None,
    decoder: str | None = None,
    model: str | None = None,
    device: Literal["auto", "cpu", "cuda"] | None = None,
    duplicates: dict[str, bool] | None = None,
    prefer: list[str] | None = None,
    out: Path | None = None,
    max_loss: float | None = None,
) -> BaseRecord:
    """Redo one stage of an earlier run, and those after it, on the inputs that it had.

    Args:
        run: The earlier run: its id, its address in this UI, or its output folder.
        stage: The first stage to redo. What is left empty below stays as it was.
        settings: Settings to change.
        threshold: The least score of a match.
        decoder: Turns scores into links.
        model: The aligner.
        device: Where to train.
        duplicates: For a run of resolve: whether a source holds duplicates, by its name or *.
        prefer: For a run of resolve: the sources whose values win, best first.
        out: Another output folder.
        max_loss: Withhold a result that loses a larger share; 1 accepts any.
    """
    changes = {
        "settings": settings,
        "threshold": threshold,
        "decoder": decoder,
        "model": model,
        "device": device,
        "duplicates": duplicates or None,
        "prefer": prefer or None,
        "max_loss": max_loss,
        "out": out and absolute(out, "out"),
    }
    return run_job(rerun_job(_folder_of(run.strip()), stage, changes))


def _folder_of(run: str) -> Path:
    try:
        flow_run_id = UUID(run.rpartition("/flow-run/")[2].partition("?")[0])
    except ValueError:
        return absolute(Path(run), "run")
    return recorded_folder(flow_run_id)
