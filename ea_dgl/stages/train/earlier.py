"""An earlier run's model, carried over to the graphs as they are now."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.arrays import Ints
from ea_dgl.common.ids import indexes_of
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts import AttributeNames, Entities
from ea_dgl.scoring.match_weights import MatchWeights
from ea_dgl.scoring.pairs import ScoredPairs, pair_keys
from ea_dgl.stages.split.known import KnownLinks
from ea_dgl.stages.train.changes import places_now
from ea_dgl.stages.train.learned import read_learned
from ea_dgl.stages.train.stored import load_state
from ea_dgl.train.earlier import Changes, Earlier
from ea_dgl.train.exports import read_export

_LIKELY = -3.0
"""In log-odds."""


def carried_over(
    previous: Mapping[str, Artifact], graphs: list[Path], changes: list[Changes]
) -> Earlier:
    """`previous` has the artifacts that stay with a result. The lists are by side."""
    model, (left, right) = previous["model"].folder, (own.places for own in changes)
    seeds = KnownLinks.read(previous["training"], previous["validation"]).training
    seeds = np.stack([left[seeds[:, 0]], right[seeds[:, 1]]], axis=1)
    state = load_state(model)
    # Ids are numbered in the order of their hashes, so the pairs stay sorted.
    scores = ScoredPairs(left[state["left"]], right[state["right"]], state["score"])
    likely = scores.where(scores.score > _LIKELY)
    ends = np.concatenate([seeds, np.stack([likely.left, likely.right], axis=1)])
    broken = ends[(ends < 0).any(axis=1)]
    weights = MatchWeights.load(model)
    assert weights
    attributes = [
        places_now(AttributeNames, previous[side].folder, now)
        for side, now in zip(SIDES, graphs, strict=True)
    ]
    doubted = read_export(model, "suspect_seeds", "left")
    assert doubted is not None
    ids = Entities.read(graphs[0])["id"] if len(doubted) else doubted["left"]
    return Earlier(
        changes[0],
        changes[1],
        scores.where((scores.left >= 0) & (scores.right >= 0)),
        _renumbered(weights, left, right, attributes),
        read_learned(model, *graphs),
        seeds[(seeds >= 0).all(axis=1)],
        indexes_of(doubted["left"], ids).drop_nulls().to_numpy(),
        (broken[broken[:, 0] >= 0, 0], broken[broken[:, 1] >= 0, 1]),
    )


def _renumbered(
    weights: MatchWeights, left: Ints, right: Ints, attributes: list[Ints]
) -> MatchWeights:
    """A pair with an end that is gone gets a negative key."""
    keys = pair_keys(left[weights.keys >> 32], right[weights.keys.astype(np.int32)])
    ends = weights.cell_attributes
    for side, places in enumerate(attributes):
        if not np.array_equal(places, np.arange(len(places))):
            # The negative numbers stand for the name, the IRI and no cell.
            places = np.append(np.where(places < 0, weights.ABSENT, places), [-3, -2, -1])
            ends[:, side] = places[ends[:, side]]
    return replace(weights, keys=keys)
