"""Joins against a sorted array of integers."""

import numpy as np

from ea_dgl.common.arrays import Bools, Ints


def equal_keys(sorted_keys: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    """Every i and j for which wanted[i] equals sorted_keys[j], sorted by i and then by j."""
    starts = np.searchsorted(sorted_keys, wanted)
    return spans(starts, np.searchsorted(sorted_keys, wanted, side="right") - starts)


def spans(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Every i, with each of the counts[i] numbers from starts[i] on."""
    asking = np.repeat(np.arange(len(starts)), counts)
    return asking, np.arange(len(asking)) + (starts - counts.cumsum() + counts)[asking]


def is_among(sorted_keys: Ints, wanted: Ints) -> Bools:
    """`np.isin`, without sorting either array again."""
    if not len(sorted_keys):
        return np.zeros(wanted.shape, dtype=bool)
    found: Bools = sorted_keys.take(np.searchsorted(sorted_keys, wanted), mode="clip") == wanted
    return found
