"""The relation and attribute correspondences, as tables for the user."""

import numpy as np

from ea_dgl.common.arrays import Arrays
from ea_dgl.models.pairgraph.network import Network
from ea_dgl.models.pairgraph.relations import Correspondence

_LEAST_SUPPORT = 1.5
_LEAST_SCORE = 0.05


def correspondence_tables(
    left: Network, right: Network, found: Correspondence
) -> dict[str, Arrays]:
    seen = found.agreement.seen
    order = np.argsort(-found.support.data, kind="stable")
    support = found.support.data[order]
    score = np.sqrt(found.agreement.forward * found.agreement.backward)[order]
    at_left = seen.owners()[order]
    inverse, at_right = np.divmod(seen.columns[order], right.first_inverse)
    shown = (support >= _LEAST_SUPPORT) & (score >= _LEAST_SCORE) & (at_left < left.first_inverse)
    relations = shown & (at_left < left.relation_count)
    attributes = shown & (at_left >= left.first_attribute) & (at_right >= right.first_attribute)
    return {
        "relations": {
            "left_relation": at_left[relations],
            "right_relation": at_right[relations],
            "inverse": inverse[relations] > 0,
            "support": support[relations],
            "score": score[relations],
        },
        "attributes": {
            "left_attribute": at_left[attributes] - left.first_attribute,
            "right_attribute": at_right[attributes] - right.first_attribute,
            "support": support[attributes],
            "score": score[attributes],
        },
    }
