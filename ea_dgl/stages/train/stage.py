"""Runs a model on the graph, the features and the training and validation links."""

import shutil
from collections.abc import Mapping
from functools import partial
from typing import Any

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.common.arrays import load_arrays
from ea_dgl.common.errors import InputError
from ea_dgl.common.workers import on_worker
from ea_dgl.models.registry import load_model
from ea_dgl.stages.features import FEATURES_FILE
from ea_dgl.stages.split.known import KnownLinks
from ea_dgl.stages.train.start import cold, start_from
from ea_dgl.stages.train.stored import save_model
from ea_dgl.train.device import choose_device
from ea_dgl.train.exports import write_exports
from ea_dgl.train.graphs import GraphPair, load_heterograph
from ea_dgl.train.model import Need, Task

_HOW_TO_SUPPLY: dict[Need, str] = {
    "seeds": "Give known links with --seeds.",
    "names": "Give both graphs a name attribute, with --left-attributes and --right-attributes.",
    "attributes": "Give them with --left-attributes and --right-attributes.",
}


def train(
    work: Workspace,
    model: str,
    settings: Mapping[str, Any],
    device: str,
    left: Artifact,
    right: Artifact,
    graph: Artifact,
    features: Mapping[str, Artifact],
    training: Artifact,
    validation: Artifact,
    previous: Mapping[str, Artifact] | str | None = None,
) -> Summary:
    """`previous` has an earlier result's artifacts, or says why the one asked for does not fit."""
    inputs = {"left": left, "right": right, "training": training, "validation": validation}
    if isinstance(previous, Mapping) and all(
        own.manifest.files == previous[name].manifest.files for name, own in inputs.items()
    ):
        return _same_as(previous["model"], work)
    model_type = load_model(model)
    links = KnownLinks.read(training, validation)
    present: dict[Need, int] = {
        "seeds": len(links.training),
        "names": min(side.summary["named_entities"] for side in (left, right)),
        "attributes": min(side.summary["attribute_values"] for side in (left, right)),
    }
    for need in model_type.needs:
        if not present[need]:
            raise InputError(f"The model '{model}' needs {need}. {_HOW_TO_SUPPLY[need]}")
    index_type, device = model_type.index_type, choose_device(device)

    def load_task() -> Task:
        """It is not kept here, so that a model can free the parts that it is done with."""
        return Task(
            graphs=on_worker(
                lambda: GraphPair.from_heterograph(load_heterograph(graph.folder), index_type)
            ),
            features={
                kind: on_worker(partial(load_arrays, at.folder / FEATURES_FILE))
                for kind, at in features.items()
            },
            seeds=links.training,
            validation=links.validation,
            rejected=links.rejected,
            confirmed=links.confirmed,
            device=device,
            checkpoints=work.checkpoints,
            progress=work.progress,
        )

    aligner = model_type(model_type.settings_type.model_validate(settings))
    start = None
    if previous is not None:
        start = (
            cold(previous)
            if isinstance(previous, str)
            else start_from(previous, [left, right], links)
        )
    trained = aligner.update(load_task(), start.earlier) if start and start.earlier else None
    if start and start.earlier and not trained:
        start = cold("the graphs have gained or lost all their triples or values")
    trained = trained or aligner.fit(load_task())
    save_model(trained.scorer, trained.history, work.folder)
    if trained.match_weights:
        trained.match_weights.save(work.folder)
    write_exports(trained.exports, {"left": left.folder, "right": right.folder}, work.folder)
    summary = {"model": model, "device": device, **trained.summary}
    if start:
        summary |= start.summary | {"notices": [start.notice, *summary.get("notices", [])]}
    return summary


def _same_as(model: Artifact, work: Workspace) -> Summary:
    """Equal bytes keep the later stages cached, and the published result untouched."""
    for name in model.manifest.files:
        (work.folder / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(model.folder / name, work.folder / name)
    return model.summary
