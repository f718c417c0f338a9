"""The tables that models add to the output folder, in the user's ids. A model may add columns."""

import dataframely as dy

from ea_dgl.data_contracts.contract import Contract


class Correspondences(Contract):
    support = dy.Float32(nullable=False, min=0)
    score = dy.Float32(nullable=False, min=0)


class RelationCorrespondences(Correspondences):
    left_relation = dy.String(primary_key=True)
    right_relation = dy.String(primary_key=True)
    inverse = dy.Bool(primary_key=True)


class AttributeCorrespondences(Correspondences):
    left_attribute = dy.String(primary_key=True)
    right_attribute = dy.String(primary_key=True)


class Pairs(Contract):
    left = dy.String(nullable=False)
    right = dy.String(nullable=False)


class SuspectSeeds(Pairs):
    score = dy.Float64(nullable=False, min=0, max=1)
    better_right = dy.String(nullable=True)


class Patterns(Pairs):
    left_attribute = dy.String(nullable=True)
    right_attribute = dy.String(nullable=True)
    share_right = dy.Float64(nullable=False, min=0, max=1)


class Learned(Contract):
    part = dy.String(nullable=False)
    name = dy.String(nullable=False)
    detail = dy.String(nullable=False)
    left_relation = dy.String(nullable=True)
    right_relation = dy.String(nullable=True)
    left_attribute = dy.String(nullable=True)
    right_attribute = dy.String(nullable=True)
    value = dy.Float32(nullable=False)


class AddedLinks(Pairs):
    step = dy.Int64(nullable=False, min=0)


class ProposedLinks(Pairs):
    probability = dy.Float64(nullable=False, min=0, max=1)


class RelationAlignment(Pairs):
    score = dy.Float64(nullable=False)


class RelationSeeds(Pairs):
    inverse = dy.Bool(nullable=False)


class Embeddings(Contract):
    entity = dy.String(primary_key=True)
    embedding = dy.Any()


class RelationEmbeddings(Contract):
    relation = dy.String(primary_key=True)
    embedding = dy.Any()


class EdgeWeights(Contract):
    head = dy.String(nullable=False)
    relation = dy.String(nullable=False)
    tail = dy.String(nullable=False)
    weight = dy.Float32(nullable=False, min=0)


class Rules(Contract):
    first = dy.String(nullable=False)
    second = dy.String(nullable=True)
    head = dy.String(nullable=False)
    transferred = dy.Bool(nullable=False)


BY_FILE: dict[str, type[Contract]] = {
    "relations": RelationCorrespondences,
    "attributes": AttributeCorrespondences,
    "suspect_seeds": SuspectSeeds,
    "patterns": Patterns,
    "learned": Learned,
    "added_links": AddedLinks,
    "proposed_links": ProposedLinks,
    "relation_alignment": RelationAlignment,
    "relation_seeds": RelationSeeds,
    "embeddings": Embeddings,
    "relation_embeddings": RelationEmbeddings,
    "edge_weights": EdgeWeights,
    "rules": Rules,
}
"""By the file's name, less any `left_` or `right_`."""
