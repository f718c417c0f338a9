"""What the matching behind `resolve` reads and writes. An entity is a source's name and an id."""

import dataframely as dy

from ea_dgl.data_contracts.contract import Contract


class EntityPairs(Contract):
    left_source = dy.String(nullable=False)
    left = dy.String(nullable=False)
    right_source = dy.String(nullable=False)
    right = dy.String(nullable=False)


class KnownPairs(EntityPairs):
    """Seeds and answers, sorted. A known cluster is given as links to one of its members."""

    kind = dy.String(nullable=False, regex="^(seed|yes|no)$")


class Members(Contract):
    """Every linkable entity, lone ones too. `group` numbers its cluster, for this run only.
    `score` is the probability that it belongs there, or for a lone one that it has no partner."""

    source = dy.String(nullable=False)
    id = dy.String(nullable=False)
    group = dy.Int32(nullable=False, min=0)
    score = dy.Float32(nullable=False, min=0, max=1)


class Groups(Members):
    """The clusters of some of the sources, on the way to those of all. Sorted by source and
    `entity`, and with the entities that are not linkable too."""

    entity = dy.Int32(nullable=False, min=0)
    linkable = dy.Bool(nullable=False)


class ScoredLinks(EntityPairs):
    """The pairs that were weighed and stood a chance, within clusters and between them.

    An end stands for itself and for those that were pooled with it before that `step`. `direct` is
    the probability from this pair's own evidence, and `probability` allows for all other links.
    """

    step = dy.String(nullable=False)
    direct = dy.Float32(nullable=False, min=0, max=1)
    probability = dy.Float32(nullable=False, min=0, max=1)


class LinkWeights(Contract):
    """The match weights behind the scored links. `link` is a row number there. `term` is one of
    the aligner's terms, or `cell` for the values under these two attributes."""

    link = dy.Int32(nullable=False, min=0)
    term = dy.String(nullable=False)
    left_attribute = dy.String(nullable=True)
    right_attribute = dy.String(nullable=True)
    similarity = dy.Float32(nullable=True)
    weight = dy.Float32(nullable=False)


class SharedAttributes(Contract):
    """Every attribute of every source. Those that mean the same have one `shared` name."""

    source = dy.String(primary_key=True)
    attribute = dy.String(primary_key=True)
    shared = dy.String(nullable=False)


class SharedRelations(Contract):
    """The same for relations. An `inverse` one runs against its shared relation."""

    source = dy.String(primary_key=True)
    relation = dy.String(primary_key=True)
    shared = dy.String(nullable=False)
    inverse = dy.Bool(nullable=False)
