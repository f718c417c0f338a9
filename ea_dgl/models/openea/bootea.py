"""BootEA: TransE with a limit loss and near negatives, which labels its own further links.

    loss = sum of [|h + r - t|^2 - 0.01]+ + 0.2 sum of [2 - |h' + r - t'|^2]+ over negatives

The ends of a link are swapped in each other's triples. Every few epochs, the matching of greatest
weight among the pairs above a threshold is added, and edits the links added before.

Departures from the paper:
- Added links are swapped as seeds are, in place of the likelihood over all pairs.
- The matching runs on each entity's five nearest, of all entities that have no seed.
- Negatives come from the nearest 3% of a random sample, and the threshold is 0.8.
- Training takes fewer and larger steps, by Adagrad with one step size per vector.

`preset=paper` takes OpenEA's settings and optimiser, with its nearest 10% and threshold of 0.7.
"""

from ea_dgl.models.openea.parts.model import ComposedModel
from ea_dgl.models.openea.parts.settings import composition


class Bootea(ComposedModel):
    paper = "Bootstrapping Entity Alignment with Knowledge Graph Embedding (IJCAI 2018)"
    settings_type = composition(
        "BooteaSettings",
        join="swapping",
        loss="limit",
        margin=2,
        positive_limit=0.01,
        negatives=10,
        sampling="truncated",
        training="self-training",
        link_threshold=0.8,
        learning_rate=1,
        nearest_share=0.03,
        epochs=80,
        paper={"link_threshold": 0.7, "nearest_share": 0.1, "refresh_every": 10},
    )


MODEL = Bootea
