"""All the analyses of one run."""

import numpy as np
import polars as pl

from ea_dgl.decode.settings import DecodeSettings
from ea_dgl.evaluation import geometry
from ea_dgl.evaluation.links import found_links
from ea_dgl.evaluation.record import AddedLinks, Analysis
from ea_dgl.scoring.pairs import ScoredPairs


def analyse(
    candidates: ScoredPairs,
    matches: pl.DataFrame,
    gold: pl.DataFrame,
    added: list[AddedLinks],
    settings: DecodeSettings,
    decoder: str,
) -> Analysis:
    """`candidates` has the model's own scores among the test entities. `decoder` is the run's."""
    links = gold.drop_nulls().to_numpy().astype(np.int64)
    pairs, best_scores = geometry.shortlist(candidates)
    return Analysis(
        top_five=geometry.top_five(best_scores),
        hubness=geometry.hubness(pairs, np.flatnonzero(np.bincount(links[:, 1]))),
        directions=geometry.directions(pairs, links),
        decoders=geometry.decoders(pairs, links, settings, decoder),
        added_links=added,
        found=found_links(matches, gold),
    )
