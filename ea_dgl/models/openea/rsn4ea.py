"""RSN4EA: a recurrent skipping network that learns from long walks through both graphs.

    after an entity:  predict the relation from the LSTM's state
    after a relation: predict the next entity from S1 state + S2 the entity before

Seeds are swapped in their triples, which lets a walk cross over. Walks prefer to move away from
where they were, and towards entities that have a link.

Departures from the paper:
- Walks are drawn anew in each epoch, as many as pass each triple about once.
- A softmax over 256 shared negatives from the answer's own graph replaces noise-contrastive
  estimation, and layer norm replaces batch norm. Vectors have 100 dimensions, as in OpenEA.
- An entity has one vector, as input and as answer, and a predicted relation counts a fifth of a
  predicted entity. Both measured better. The LSTM has one layer, which learns as fast as two.
- Training takes fewer and larger steps, by Adagrad with one step size per vector.

`preset=paper` takes OpenEA's settings and optimiser, with its two layers and dropout. The
optimiser is Adam, as in OpenEA's code for this model, and a step takes about 512 walks.
"""

from ea_dgl.models.openea.parts.model import ComposedModel
from ea_dgl.models.openea.parts.settings import composition


class Rsn4ea(ComposedModel):
    paper = "Learning to Exploit Long-term Relational Dependencies in Knowledge Graphs (ICML 2019)"
    settings_type = composition(
        "Rsn4eaSettings",
        embedding="none",
        paths="recurrent",
        path_weight=1,
        join="swapping",
        batch_size=2048,
        epochs=24,
        learning_rate=1,
        validate_every=2,
        weight_rate=0.005,
        paper={
            "optimiser": "adam",
            "learning_rate": 0.0005,
            "epochs": 30,
            "validate_every": 10,
            "layers": 2,
            "dropout": 0.4,
            "batch_size": 3584,
        },
    )


MODEL = Rsn4ea
