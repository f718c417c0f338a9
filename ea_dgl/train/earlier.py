"""An earlier result that a model may start from, and what has changed since."""

from dataclasses import dataclass

from ea_dgl.common.arrays import Arrays, Bools, Ints
from ea_dgl.scoring.match_weights import MatchWeights
from ea_dgl.scoring.pairs import ScoredPairs


@dataclass(frozen=True)
class Changes:
    """Of one graph."""

    places: Ints
    """Each earlier entity's number now, or -1 if it is gone."""
    values: Bools
    """The entities that are new, or whose values differ."""
    added_edges: Ints
    """Shape (edges, 2): head and tail."""
    removed_edges: Ints
    """Likewise, with -1 for an end that is gone."""
    share: float
    """Of the triples or of the entities' values, whichever has changed more."""


@dataclass(frozen=True)
class Earlier:
    """Entities are numbered as they are now, and pairs with an end that is gone are left out."""

    left: Changes
    right: Changes
    scores: ScoredPairs
    weights: MatchWeights
    learned: Arrays
    """The export of that name."""
    seeds: Ints
    doubted: Ints
    """The left ends of the seeds that it doubted."""
    bereft: tuple[Ints, Ints]
    """The left and the right entities whose seed or likely partner is gone."""
