"""What a decoder hands back."""

from dataclasses import dataclass

from ea_dgl.common.arrays import Bools, Floats


@dataclass(frozen=True)
class Decoded:
    """One entry per candidate pair."""

    score: Floats
    """Ranks follow this, so a chosen pair scores highest in its row."""
    chosen: Bools
