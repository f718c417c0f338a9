"""JAPE: TransE with one vector for both ends of a seed, refined by which attributes entities have.

    loss = sum of |h + r - t|^2 - 0.1 |h' + r - t'|^2 over two negatives
           + the pull between entities of like attributes

The first term is the limit loss with a limit that no negative reaches. Skip-gram embeds attributes
by how they occur together, on an entity or on both ends of a seed. Values are not read, and without
attributes the structure alone is used.

Departures from the paper:
- Attributes are not weighted by their range types, and an entity is drawn to its ten most alike
  sets of attributes in each graph, with one threshold and weight. An attribute that seeds have
  learns from them alone.
- Training takes fewer and larger steps, by Adagrad with one step size per vector.

`preset=paper` takes OpenEA's settings and optimiser, with its one negative.
"""

from ea_dgl.models.openea.parts.model import ComposedModel
from ea_dgl.models.openea.parts.settings import composition


class Jape(ComposedModel):
    paper = "Cross-lingual Entity Alignment via Joint Attribute-Preserving Embedding (ISWC 2017)"
    settings_type = composition(
        "JapeSettings",
        loss="limit",
        margin=9,
        balance=0.1,
        attribute_correlation=True,
        negatives=2,
        learning_rate=0.3,
        epochs=35,
        paper={"negatives": 1, "correlation_weight": 0.001, "correlation_threshold": 0.95},
    )


MODEL = Jape
