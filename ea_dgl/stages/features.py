"""Names and literals to arrays. Each kind of feature is an artifact of its own,
which all the models that ask for it share."""

from importlib import import_module
from threading import Lock

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.common.arrays import save_arrays
from ea_dgl.features.settings import FeatureSettings

FEATURES_FILE = "features.safetensors"
_IMPORTING = Lock()


def build_features(
    work: Workspace,
    kind: str,
    left: Artifact,
    right: Artifact,
    settings: FeatureSettings,
    device: str | None = None,
) -> Summary:
    """`device` is given where a sentence model will run."""
    placed = {}
    # Features are built in parallel, and not every library can be imported from two threads.
    with _IMPORTING:
        module = import_module(f"ea_dgl.features.{kind}")
        if device:
            placed["device"] = import_module("ea_dgl.train.device").choose_device(device)
    arrays = module.build(left.folder, right.folder, settings, **placed)
    save_arrays(arrays, work.folder / FEATURES_FILE)
    return {"shapes": {name: list(array.shape) for name, array in arrays.items()}}
