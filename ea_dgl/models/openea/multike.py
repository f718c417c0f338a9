"""MultiKE: each entity seen through its name, its relations and its attributes.

    name view:      the name's word vectors, compressed by an autoencoder
    relation view:  TransE with a logistic loss and near negatives
    attribute view: a convolution over each attribute and value should give the entity

Seeds, and relations and attributes that are alike in name and vector, are swapped in both learned
views. The views are combined in training: each is drawn to the entity's vector.

Departures from the paper:
- The autoencoder is linear, and the combined vector is the views' mean: both have closed forms.
  The paper's two other ways to combine views are left out, as in OpenEA.
- A word's vector comes from its spelling, unless word_vectors or sentence_model is set.
- The convolution has one layer, corrects the value's vector, and is trained with negatives.
- Training takes fewer and larger steps, by Adagrad with one step size per vector.

`preset=paper` takes OpenEA's settings and optimiser, with one learning rate for all views.
"""

from ea_dgl.models.openea.parts.model import ComposedModel
from ea_dgl.models.openea.parts.settings import composition


class Multike(ComposedModel):
    paper = "Multi-view Knowledge Graph Embedding for Entity Alignment (IJCAI 2019)"
    needs = ()
    needs_in_words = "names or values"
    settings_type = composition(
        "MultikeSettings",
        join="swapping",
        loss="logistic",
        negatives=10,
        sampling="truncated",
        literal_views=True,
        predicate_alignment="soft",
        epochs=20,
        paper={"optimiser": "sgd", "learning_rate": 0.001, "sampling": "uniform"},
    )


MODEL = Multike
