"""IMUSE: links found from the spelling of values, which TransE then learns from.

Entities and attributes are aligned in turns, each by the edit similarity of the values that the
other pairs up. The links so found are drawn together. Seeds, if there are any, share a vector.

Departures from the paper:
- As in OpenEA, the embeddings alone give the final score, with no regression over both scores.
- Only each entity's five likeliest partners by shared trigrams are compared, and links are
  one-to-one.
- Training takes fewer and larger steps, by Adagrad with one step size per vector.

`preset=paper` takes OpenEA's settings and optimiser.
"""

from ea_dgl.models.openea.parts.model import ComposedModel
from ea_dgl.models.openea.parts.settings import composition


class Imuse(ComposedModel):
    paper = (
        "Unsupervised Entity Alignment Using Attribute Triples and Relation Triples (DASFAA 2019)"
    )
    needs = ()
    needs_in_words = "names or values"
    settings_type = composition(
        "ImuseSettings", value_matching=True, epochs=30, paper={"optimiser": "sgd"}
    )


MODEL = Imuse
