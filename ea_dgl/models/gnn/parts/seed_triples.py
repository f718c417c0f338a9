"""The triples that can be carried from one graph to the other: those between two seeds."""

import numpy as np

from ea_dgl.common.arrays import Ints
from ea_dgl.common.sorted_keys import equal_keys


def between_seeds(triples: Ints, seeded: Ints) -> Ints:
    """The triples that join two of `seeded`, with places in that list for ends, sorted by those."""
    order = np.argsort(seeded, kind="stable")
    rows, heads = equal_keys(seeded[order], triples[:, 0])
    kept, tails = equal_keys(seeded[order], triples[rows, 2])
    found = np.stack([order[heads[kept]], triples[rows[kept], 1], order[tails]], axis=1)
    return found[np.lexsort((found[:, 2], found[:, 0]))]
