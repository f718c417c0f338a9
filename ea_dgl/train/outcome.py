"""A trained network as the later stages and the user get it."""

import numpy as np

from ea_dgl.common.arrays import Arrays, Floats
from ea_dgl.common.settings import SIDES
from ea_dgl.nn.tensors import to_array
from ea_dgl.scoring.embeddings import EmbeddingScorer
from ea_dgl.train.joint import JointGraph
from ea_dgl.train.learner import Learner


def embedding_scorer(learner: Learner) -> EmbeddingScorer:
    left, right = learner.graph.split(learner.snapshot())
    return EmbeddingScorer(to_array(left), to_array(right), learner.distance)


def network_exports(learner: Learner, scorer: EmbeddingScorer) -> dict[str, Arrays]:
    """The embeddings and all weights. The parameter `entities` has one row per entity, and
    `relations` one per relation and then one per inverse: these two go under the user's ids."""
    weights = {name: to_array(value) for name, value in learner.named_parameters()}
    inputs, relations = weights.pop("entities", None), weights.pop("relations", None)
    exports = entity_exports(scorer, inputs) | ({"weights": weights} if weights else {})
    if relations is not None:
        forward, inverse = np.split(relations, 2)
        exports |= relation_exports(learner.graph, embedding=forward, inverse=inverse)
    return exports


def entity_exports(scorer: EmbeddingScorer, inputs: Floats | None) -> dict[str, Arrays]:
    """`inputs` are the trained vectors that the embeddings come from, in the joint numbering."""
    columns = {"embedding": np.concatenate([scorer.left, scorer.right])}
    columns |= {} if inputs is None else {"input": inputs}
    return _by_side("embeddings", "entity", len(scorer.left), columns)


def relation_exports(graph: JointGraph, **columns: Floats) -> dict[str, Arrays]:
    return _by_side("relation_embeddings", "relation", graph.graphs.left.relation_count, columns)


def _by_side(name: str, kind: str, left_count: int, columns: Arrays) -> dict[str, Arrays]:
    """A table for each side, from columns in the joint numbering of entities or of relations."""
    tables = {}
    for side, rows in zip(SIDES, (slice(left_count), slice(left_count, None)), strict=True):
        own = {title: column[rows] for title, column in columns.items()}
        tables[f"{side}_{name}"] = {
            f"{side}_{kind}:{kind}": np.arange(len(own["embedding"])),
            **own,
        }
    return tables
