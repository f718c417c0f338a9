"""The links that clustering weighed, and their match weights, in the user's ids."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.data_contracts import AttributeNames
from ea_dgl.data_contracts.linkage import LinkWeights, ScoredLinks
from ea_dgl.scoring.match_weights import TERMS, MatchWeights
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.stages.linkage.unit import Compared, Unit


class Listed(NamedTuple):
    step: Compared
    scores: ScoredPairs
    left_node: Ints
    right_node: Ints
    probability: Floats | None = None
    """Given all links. None where the pair's own is to be shown."""


def write_links(listed: Sequence[Listed], leaders: pl.DataFrame, folder: Path) -> None:
    """`leaders` has the `source` and `id` that stand for each node."""
    links, first = [ScoredLinks.create_empty()], 0
    weights: list[pl.DataFrame] = [LinkWeights.create_empty()]
    for part in (part for part in listed if len(part.left_node)):
        left, right = leaders[part.left_node], leaders[part.right_node]
        direct = expit(part.scores.score)
        columns = {
            "left_source": left["source"],
            "left": left["id"],
            "right_source": right["source"],
            "right": right["id"],
            "step": part.step.name,
            "direct": direct,
            "probability": direct if part.probability is None else part.probability,
        }
        links.append(ScoredLinks.cast(pl.DataFrame(columns)))
        weights.append(_weights(part.step, part.scores.keys).with_columns(pl.col("link") + first))
        first += len(direct)
    ScoredLinks.write(pl.concat(links), folder)
    LinkWeights.write(pl.concat(weights), folder)


def _weights(step: Compared, keys: Ints) -> pl.DataFrame:
    stored = MatchWeights.load(step.scores.folder)
    assert stored
    link, own = stored.picked(keys)
    row, term = np.nonzero(own.terms)
    terms = {"link": link[row], "term": pl.Series(TERMS)[term], "weight": own.terms[row, term]}
    ends = own.cell_attributes - MatchWeights.ABSENT
    cells = {
        "link": link[own.cell_pair],
        "term": pl.repeat("cell", len(ends), eager=True),
        "left_attribute": _attribute_names(step.left)[ends[:, 0]],
        "right_attribute": _attribute_names(step.right)[ends[:, 1]],
        "similarity": own.cell_similarity,
        "weight": own.cell_weight,
    }
    return LinkWeights.cast(pl.concat(map(pl.DataFrame, (terms, cells)), how="diagonal"))


def _attribute_names(unit: Unit) -> pl.Series:
    """From that of an absent cell on."""
    return pl.Series([None, "IRI", "name", *AttributeNames.read(unit.graph.folder)["id"]])
