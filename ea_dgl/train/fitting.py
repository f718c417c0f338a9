"""The steps of `fit` that the neural models share."""

from collections.abc import Callable

from ea_dgl.cache.artifact import Summary
from ea_dgl.train.learner import Learner
from ea_dgl.train.model import Task, Trained
from ea_dgl.train.movement import MovementMeter
from ea_dgl.train.outcome import embedding_scorer, network_exports
from ea_dgl.train.settings import TrainingSettings
from ea_dgl.train.trainer import History, seeded, train


def trained_network[OwnSettings: TrainingSettings, Network: Learner](
    build: Callable[[Task, OwnSettings], Network], task: Task, settings: OwnSettings
) -> tuple[Network, History, Summary]:
    with seeded(settings.seed):
        network = build(task, settings)
    meter = MovementMeter(network)
    history = train(network, task, settings)
    with seeded(settings.seed):
        movement = meter.measure(network.use_all_layers)
    return network, history, {"epochs": len(history), "movement": movement}


def fit_embeddings[OwnSettings: TrainingSettings, Network: Learner](
    build: Callable[[Task, OwnSettings], Network], task: Task, settings: OwnSettings
) -> tuple[Network, Trained]:
    """For a model whose result is one vector per entity."""
    network, history, summary = trained_network(build, task, settings)
    scorer = embedding_scorer(network)
    return network, Trained(scorer, history, network_exports(network, scorer), summary)
