"""MTransE: TransE in each graph's own space, and a matrix that leads from one space to the other.

    loss = sum of |h + r - t|^2 over triples + 5 (|left M - right|^2 over seeds + |M M' - I|^2)

It has no negatives, and only the unit length of its vectors keeps them apart. That does not hold
for other embeddings, so choosing one also turns to the limit loss with truncated negatives.

Departures from the paper:
- As in OpenEA, only entities are transformed, distances are squared and M is held near orthogonal.
- Training takes fewer and larger steps, by Adagrad with one step size per vector.

`preset=paper` takes OpenEA's settings and optimiser. With another embedding, it takes those of
OpenEA's TransH, TransR and TransD: shared vectors, a margin loss and one uniform negative.
"""

from collections.abc import Mapping
from typing import Any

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
_AS_OPENEA_RUNS_OTHERS = {"join": "sharing", "negatives": 1}


class _AnyEmbedding(Composition):
    @classmethod
    def implied_by(cls, given: Mapping[str, Any]) -> Mapping[str, Any]:
        preset = super().implied_by(given)
        if str(given.get("embedding", "transe")).lower() == "transe":
            return preset
        return {**preset, **_AS_OPENEA_RUNS_OTHERS} if preset else _WITH_ANOTHER_EMBEDDING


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
        paper={},
    )


MODEL = Mtranse
