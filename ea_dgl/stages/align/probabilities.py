"""The probability of each candidate pair, whatever the model's scores are."""

from collections.abc import Sequence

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
    proposed: ScoredPairs | None,
    *,
    exclusive: bool,
) -> Floats:
    vectors = load_arrays(names.folder / FEATURES_FILE) if names else None
    neighbours = read_neighbours(graphs, seeds)
    return calibrated(pairs, neighbours, vectors, exclusive=exclusive, limits=proposed)


def read_proposals(model: Artifact, entities: dict[Side, pl.DataFrame]) -> ScoredPairs | None:
    """The links that the model trained itself on, and how probable they were before that."""
    proposed = read_export(model.folder, "proposed_links", *SIDES, "probability")
    if proposed is None:
        return None
    return ScoredPairs.collect(*(own.to_numpy() for own in with_indexes(proposed, **entities)))


def read_neighbours(graphs: Sequence[Artifact], seeds: Ints) -> Neighbours:
    left, right = (Triples.read(graph.folder).to_numpy() for graph in graphs)
    counts = graphs[0].summary["entities"], graphs[1].summary["entities"]
    return Neighbours.of(left, right, counts, seeds)
