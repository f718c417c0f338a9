"""The probability of each candidate pair, whatever the model's scores are."""

from collections.abc import Sequence

from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.arrays import Floats, Ints, load_arrays
from ea_dgl.data_contracts import Triples
from ea_dgl.decode.calibration.calibrate import calibrated
from ea_dgl.decode.calibration.neighbours import Neighbours
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.stages.features import FEATURES_FILE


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


def read_neighbours(graphs: Sequence[Artifact], seeds: Ints) -> Neighbours:
    left, right = (Triples.read(graph.folder).to_numpy() for graph in graphs)
    counts = graphs[0].summary["entities"], graphs[1].summary["entities"]
    return Neighbours.of(left, right, counts, seeds)
