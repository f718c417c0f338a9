"""The probability of each candidate pair, whatever the model's scores are."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.arrays import Floats, Ints, load_arrays
from ea_dgl.common.ids import with_indexes
from ea_dgl.common.settings import SIDES, Side
from ea_dgl.data_contracts import Triples
from ea_dgl.decode.calibration.calibrate import calibrated
from ea_dgl.decode.calibration.neighbours import Neighbours
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.stages.features import FEATURES_FILE
from ea_dgl.train.exports import read_export


def calibrate_scores(
    pairs: ScoredPairs,
    graphs: Sequence[Artifact],
    seeds: Ints,
    names: Artifact | None,
    *,
    exclusive: bool,
) -> Floats:
    vectors = load_arrays(names.folder / FEATURES_FILE) if names else None
    return calibrated(pairs, read_neighbours(graphs, seeds), vectors, exclusive=exclusive)


def within_proposals(
    pairs: ScoredPairs, probability: Floats, model: Artifact, entities: dict[Side, pl.DataFrame]
) -> Floats:
    """A link that the model trained on is no more probable than it was before that."""
    proposed = read_export(model.folder, "proposed_links", *SIDES, "probability")
    if proposed is None:
        return probability
    limits = ScoredPairs.collect(*(own.to_numpy() for own in with_indexes(proposed, **entities)))
    return np.minimum(probability, limits.lookup(pairs.left, pairs.right, 1))


def read_neighbours(graphs: Sequence[Artifact], seeds: Ints) -> Neighbours:
    left, right = (Triples.read(graph.folder).to_numpy() for graph in graphs)
    counts = graphs[0].summary["entities"], graphs[1].summary["entities"]
    return Neighbours.of(left, right, counts, seeds)
