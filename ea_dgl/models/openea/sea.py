"""SEA: TransE in two spaces, with a matrix each way, which unlinked entities train as well.

    loss = margin loss on triples + 2.5 (|left M - right|^2 + |right N - left|^2) over seeds
           + 0.25 (|left M N - left|^2 + |right N M - right|^2) over all entities

Departures from the paper:
- As in OpenEA, there is no adversarial training against differences of degree.
- A triple has ten negatives and a wider margin.
- Training takes fewer and larger steps, by Adagrad with one step size per vector.

`preset=paper` takes OpenEA's settings and optimiser, with its one negative and margin.
"""

from ea_dgl.models.openea.parts.model import ComposedModel
from ea_dgl.models.openea.parts.settings import composition


class Sea(ComposedModel):
    paper = (
        "Semi-Supervised Entity Alignment via Knowledge Graph Embedding with Awareness of Degree "
        "Difference (WWW 2019)"
    )
    settings_type = composition(
        "SeaSettings",
        join="transformation",
        join_weight=2.5,
        cycle_weight=0.25,
        negatives=10,
        margin=1.9,
        learning_rate=1,
        epochs=60,
        paper={"optimiser": "adam", "negatives": 1, "margin": 1.5},
    )


MODEL = Sea
