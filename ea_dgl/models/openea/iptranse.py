"""IPTransE: TransE with relation paths, one vector for both ends of a seed, and iteration.

    loss = margin loss on triples + 0.1 margin loss on |r1 + r2 - r|^2, by each path's reliability

Every few epochs the nearest pairs become soft links: each end stands in for the other in its
triples, with a weight that grows with their similarity.

Departures from the paper:
- Paths have two steps and follow triples forwards. Paths and soft links are drawn with their weight
  as the chance, and a link's weight is its cosine. Soft links are one-to-one.
- A triple has three negatives and a wider margin.
- Training takes fewer and larger steps, by Adagrad with one step size per vector.

`preset=paper` takes OpenEA's settings and optimiser, with its one negative and margin.
"""

from ea_dgl.models.openea.parts.model import ComposedModel
from ea_dgl.models.openea.parts.settings import composition


class Iptranse(ComposedModel):
    paper = "Iterative Entity Alignment via Joint Knowledge Embeddings (IJCAI 2017)"
    settings_type = composition(
        "IptranseSettings",
        paths="composed",
        training="self-training",
        soft_links=True,
        negatives=3,
        margin=2,
        learning_rate=1,
        epochs=40,
        paper={"negatives": 1, "margin": 1.5, "propose_every": 100},
    )


MODEL = Iptranse
