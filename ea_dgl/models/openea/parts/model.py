"""A model that is nothing but a composition of parts."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, ClassVar

from ea_dgl.common.arrays import Arrays
from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import pick
from ea_dgl.models.openea.parts.network import ComposedNetwork
from ea_dgl.models.openea.parts.settings import Composition
from ea_dgl.nn.tensors import to_array
from ea_dgl.scoring.embeddings import EmbeddingScorer
from ea_dgl.train.fitting import trained_network
from ea_dgl.train.model import Model, Need, Task, Trained
from ea_dgl.train.outcome import embedding_scorer, entity_exports, relation_exports


class ComposedModel(Model[Composition]):
    settings_type: ClassVar[type[Composition]]
    scorer_type = EmbeddingScorer
    decoder = "greedy"
    needs: ClassVar[tuple[Need, ...]] = ("seeds",)
    stage_defaults = MappingProxyType({"validation_share": 0.1})

    @classmethod
    def features_for(cls, stage_settings: Mapping[str, Any]) -> tuple[str, ...]:
        return pick(cls.settings_type, stage_settings).features

    def fit(self, task: Task) -> Trained:
        self._check(task)
        network, history, summary = trained_network(ComposedNetwork, task, self.settings)
        scorer = embedding_scorer(network)
        return Trained(scorer, history, _exports(network, scorer), summary)

    def _check(self, task: Task) -> None:
        if not len(task.graphs.left.triples) + len(task.graphs.right.triples):
            raise InputError("This model needs relation triples, and neither graph has any.")
        read = [kind for kind in self.settings.features if kind != "predicates"]
        if not all(task.features[kind] for kind in read):
            raise InputError(
                "This model needs names or attribute values in both graphs. Give them with "
                "--left-attributes and --right-attributes, or --set literals=false."
            )
        if not (read or len(task.seeds)):
            raise InputError("Without literals this model needs seeds. Give them with --seeds.")


def _exports(network: ComposedNetwork, scorer: EmbeddingScorer) -> dict[str, Arrays]:
    weights = {name: to_array(value) for name, value in network.named_parameters()}
    # Its rows follow the internal numbering. The user gets them by id.
    del weights["entities.weight"]
    relations = to_array(network.relations.values())[: network.graph.relation_count]
    return {
        "weights": weights,
        **entity_exports(scorer, to_array(network.entities.values())),
        **relation_exports(network.graph, embedding=relations),
        **network.added.export(),
    }
