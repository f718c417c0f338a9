"""The relation and attribute correspondences, as tables for the user."""

import numpy as np

from ea_dgl.common.arrays import Arrays, Ints
from ea_dgl.models.pairgraph.comparison import FIRST_ATTRIBUTE, NAME
from ea_dgl.models.pairgraph.relations import Correspondence
from ea_dgl.models.pairgraph.structure import Structure
from ea_dgl.models.pairgraph.values import Values

_LEAST_SUPPORT = 1.5
_LEAST_SCORE = 0.05


def relation_table(structure: Structure, found: Correspondence) -> Arrays:
    seen = found.agreement.seen
    order = np.argsort(-found.support.data, kind="stable")
    support = found.support.data[order]
    score = np.sqrt(found.agreement.forward * found.agreement.backward)[order]
    at_left = seen.owners()[order]
    inverse, at_right = np.divmod(seen.columns[order], structure.right.first_inverse)
    shown = (support >= _LEAST_SUPPORT) & (score >= _LEAST_SCORE)
    shown &= at_left < structure.left.first_inverse
    return {
        "left_relation": at_left[shown],
        "right_relation": at_right[shown],
        "inverse": inverse[shown] > 0,
        "support": support[shown],
        "score": score[shown],
    }


def attribute_table(values: Values) -> Arrays:
    fields, ends = values.fields, field_attributes(values)
    order = np.argsort(-fields.support, kind="stable")
    order = order[(ends[order] >= 0).all(axis=1) & (fields.support[order] >= _LEAST_SUPPORT)]
    # The name may come from an attribute that is also a field of its own.
    order = order[np.sort(np.unique(ends[order], axis=0, return_index=True)[1])]
    return {
        "left_attribute": ends[order, 0],
        "right_attribute": ends[order, 1],
        "support": fields.support[order],
        "score": fields.agreement[order],
    }


def field_attributes(values: Values) -> Ints:
    """Shape (fields, 2). The name stands for the attribute that it came from; -1 for none."""
    ends = np.stack([values.fields.left, values.fields.right], axis=1)
    return np.where(ends == NAME, values.name_attributes, (ends - FIRST_ATTRIBUTE).clip(-1))
