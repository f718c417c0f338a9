"""A trained model's artifact."""

import json
from pathlib import Path
from pkgutil import resolve_name

from ea_dgl.common.arrays import Arrays, load_arrays, save_arrays
from ea_dgl.scoring.distance import Distance
from ea_dgl.scoring.scorer import Scorer

_STATE_FILE = "model.safetensors"
_HISTORY_FILE = "history.json"


def save_model(scorer: Scorer, history: list[dict[str, float]], folder: Path) -> None:
    save_arrays(scorer.state(), folder / _STATE_FILE)
    (folder / _HISTORY_FILE).write_text(json.dumps(history), "utf-8")


def load_state(folder: Path) -> Arrays:
    return load_arrays(folder / _STATE_FILE)


def load_scorer(scorer_type: str, folder: Path, distance: Distance | None = None) -> Scorer:
    kind: type[Scorer] = resolve_name(scorer_type)
    scorer = kind.from_state(load_state(folder))
    return scorer.measured_by(distance) if distance else scorer


def load_history(folder: Path) -> list[dict[str, float]]:
    history: list[dict[str, float]] = json.loads((folder / _HISTORY_FILE).read_bytes())
    return history
