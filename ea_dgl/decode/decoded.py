"""What a decoder hands back."""

from dataclasses import dataclass

import numpy as np

from ea_dgl.common.arrays import Bools, Floats


@dataclass(frozen=True)
class Decoded:
    """One entry per candidate pair."""

    score: Floats
    """Ranks follow this, so a chosen pair scores highest in its row."""
    chosen: Bools
    threshold: float = -np.inf
    """The least score of a match, unless the user gives one."""
