"""AttrE: the spelling of values gives both graphs one space, into which the structure is drawn.

    loss = margin loss on |h + r - t|^2 + margin loss on |h' + attribute - f(value)|^2 + |h - h'|^2

f composes a value from its character n-grams. Relations and attributes of nearly the same name are
aligned first. Seeds, if there are any, share a vector.

Departures from the paper:
- Each bigram and trigram has a vector of its own, where the paper sums its characters' vectors.
- Aligned relations are swapped in their triples, not merged. Triples are not weighted by their
  relation's frequency and, as in OpenEA, none are added by transitivity.
- Training takes fewer and larger steps, by Adagrad with one step size per vector.

`preset=paper` takes OpenEA's settings and optimiser, but still reads 39 characters of a value,
not 5.
"""

from ea_dgl.models.openea.parts.model import ComposedModel
from ea_dgl.models.openea.parts.settings import composition


class Attre(ComposedModel):
    paper = "Entity Alignment between Knowledge Graphs Using Attribute Embeddings (AAAI 2019)"
    needs = ()
    needs_in_words = "names or values"
    settings_type = composition(
        "AttreSettings",
        character_literals=True,
        predicate_alignment="names",
        predicate_threshold=0.95,
        epochs=30,
        paper={"optimiser": "sgd"},
    )


MODEL = Attre
