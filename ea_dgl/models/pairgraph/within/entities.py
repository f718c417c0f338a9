"""A source's duplicates: from the pairs of its distinct records to those of its entities."""

from concurrent.futures import Executor

import numpy as np

from ea_dgl.common.arrays import Arrays, Ints
from ea_dgl.models.clustering.average_linkage import HOPELESS
from ea_dgl.models.pairgraph.within.neighbours import OwnNeighbours
from ea_dgl.models.pairgraph.within.search import OwnLinks, own_links
from ea_dgl.models.pairgraph.within.transitivity import clusters
from ea_dgl.models.pairgraph.within.values import OwnValues
from ea_dgl.scoring.match_weights import TERMS
from ea_dgl.scoring.pairs import ScoredPairs, pair_keys


def duplicate_links(arrays: Arrays, triples: Ints, stated: bool, pool: Executor) -> OwnLinks:
    """`arrays` are the source's own cells. If duplicates are `stated`, some are expected."""
    values, record = OwnValues(arrays), arrays["record"]
    scores, weights = own_links(values, stated, pool)
    neighbours = None
    if len(triples):
        count = len(values.described)
        identity = np.where(
            record < 0, count + np.arange(len(record)), clusters(scores, count)[record]
        )
        neighbours = OwnNeighbours(triples, identity)
    likeness = neighbours.fingerprints() if neighbours else record
    entities = np.lexsort([likeness, record])[np.count_nonzero(record < 0) :]
    is_copy = np.diff(record[entities], prepend=-1) == 0

    # A record's first entity stands for it. Each equal copy is linked to the one before it.
    first, copies = entities[~is_copy], np.flatnonzero(is_copy & values.described[record[entities]])
    differing = scores.where(scores.left != scores.right)
    left = np.append(first[differing.left], entities[copies - 1])
    right = np.append(first[differing.right], entities[copies])
    by_values = scores.lookup(record[left], record[right], 0)
    against = neighbours.weights(left, right) if neighbours else np.zeros(len(left))

    shown = np.flatnonzero(by_values + against > HOPELESS)
    weights = weights.picked(pair_keys(record[left], record[right])[shown])[1]
    weights.keys[:] = pair_keys(left, right)[shown]
    weights.terms[:, TERMS.index("missing")] = against[shown]
    return OwnLinks(ScoredPairs.collect(left, right, by_values + against), weights)
