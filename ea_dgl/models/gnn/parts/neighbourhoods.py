"""Neighbourhood matching as NMN and NAMN set it up, and the scorer that it leaves."""

from typing import Annotated

from pydantic import Field
from torch import Tensor

from ea_dgl.nn.matching import CrossGraphMatching
from ea_dgl.nn.tensors import to_array
from ea_dgl.scoring.rerank import MatchingScorer

NEIGHBOURHOOD_DIMENSIONS = 50

Candidates = Annotated[
    int, Field(ge=10, le=1000, description="Candidates that matching ranks again.")
]
SampleSize = Annotated[int, Field(ge=1, le=20, description="Neighbours that matching compares.")]
MatchingStrength = Annotated[
    float, Field(ge=0, description="The weight of a neighbour's mismatch.")
]


def matching_scorer(
    vectors: tuple[Tensor, Tensor],
    neighbours: Tensor,
    matching: CrossGraphMatching,
    candidates: int,
) -> MatchingScorer:
    """From each side's vectors, and every entity's sampled neighbours."""
    left, right = map(to_array, vectors)
    weight = to_array(matching.weight)
    return MatchingScorer(
        left, right, "manhattan", candidates, to_array(neighbours), weight, matching.strength
    )
