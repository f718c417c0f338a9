"""MTransE: TransE in each graph's own space, and a matrix that leads from one space to the other.

    loss = sum of |h + r - t|^2 over triples + 5 (|left M - right|^2 over seeds + |M M' - I|^2)

It has no negatives, and only the unit length of its vectors keeps them apart. That does not hold
for other embeddings, so choosing one also turns to the limit loss with truncated negatives.

Departures from the paper:
- As in OpenEA, only entities are transformed, distances are squared and M is held near orthogonal.
- Training takes fewer and larger steps, by Adagrad with one step size per vector.
"""

from typing import Any

from pydantic import model_validator

from ea_dgl.models.openea.parts.model import ComposedModel
from ea_dgl.models.openea.parts.settings import Composition, composition

_WITH_ANOTHER_EMBEDDING = {
    "loss": "limit",
    "margin": 1.2,
    "balance": 0.3,
    "negatives": 10,
    "sampling": "truncated",
    "refresh_every": 3,
    "learning_rate": 1,
    "weight_rate": 0.0005,
    "epochs": 30,
    "validate_every": 5,
}


class _AnyEmbedding(Composition):
    @model_validator(mode="before")
    @classmethod
    def _with_negatives(cls, given: dict[str, Any]) -> dict[str, Any]:
        is_transe = str(given.get("embedding", "transe")).lower() == "transe"
        return given if is_transe else _WITH_ANOTHER_EMBEDDING | given


class Mtranse(ComposedModel):
    paper = (
        "Multilingual Knowledge Graph Embeddings for Cross-lingual Knowledge Alignment (IJCAI 2017)"
    )
    settings_type = composition(
        "MtranseSettings",
        _AnyEmbedding,
        join="transformation",
        negatives=0,
        epochs=16,
        validate_every=2,
    )


MODEL = Mtranse
