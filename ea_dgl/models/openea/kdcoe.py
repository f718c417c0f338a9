"""KDCoE: an embedding of the structure and one of descriptions, which add links for each other.

The first is MTransE with a margin loss. The second is an attentive GRU over a description's words,
trained to pick each link out of its batch. They propose links in turns, and both learn from all.
The structure's embedding gives the final score.

Departures from the paper:
- A description is an entity's name and then its values, longest first, up to 24 words. A word's
  vector comes from its spelling, unless word_vectors or sentence_model is set.
- The GRU has one layer and corrects the sum of the words. Its loss is a softmax over the batch.
- Both learners train on between rounds, and not each to convergence.
- Training takes fewer and larger steps, by Adagrad with one step size per vector.

`preset=paper` takes OpenEA's settings and optimiser. OpenEA trains each learner to convergence
in each round, so the preset's round of 100 epochs is a guess.
"""

from ea_dgl.models.openea.parts.model import ComposedModel
from ea_dgl.models.openea.parts.settings import composition


class Kdcoe(ComposedModel):
    paper = (
        "Co-training Embeddings of Knowledge Graphs and Entity Descriptions for Cross-lingual "
        "Entity Alignment (IJCAI 2018)"
    )
    settings_type = composition(
        "KdcoeSettings",
        join="transformation",
        training="co-training",
        editing=False,
        link_threshold=0.8,
        negatives=5,
        margin=1.9,
        learning_rate=1,
        epochs=40,
        paper={
            "negatives": 1,
            "margin": 1.5,
            "description_threshold": 0.95,
            "propose_every": 100,
            "patience": 20,
        },
    )


MODEL = Kdcoe
