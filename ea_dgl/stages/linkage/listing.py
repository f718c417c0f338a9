"""The links that clustering weighed, and their match weights, in the user's ids."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.sorted_keys import equal_keys
from ea_dgl.data_contracts import AttributeNames, Relations
from ea_dgl.data_contracts.linkage import LinkWeights, ScoredLinks
from ea_dgl.scoring.match_weights import TERMS, MatchWeights
from ea_dgl.stages.linkage.scores import Scores
from ea_dgl.stages.linkage.unit import Compared, Unit


class Listed(NamedTuple):
    step: Compared
    scores: Scores
    left_node: Ints
    right_node: Ints
    probability: Floats | None
    """Given all links. None where the pair's own is to be shown."""


def write_links(listed: Sequence[Listed], leaders: pl.DataFrame, folder: Path) -> None:
    """`leaders` has the `source` and `id` that stand for each node."""
    links, first = [ScoredLinks.create_empty()], 0
    weights: list[pl.DataFrame] = [LinkWeights.create_empty()]
    for part in (part for part in listed if len(part.left_node)):
        left, right = leaders[part.left_node], leaders[part.right_node]
        direct = expit(part.scores.log_odds)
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
        weights.append(_weights(part.step, part.scores.key).with_columns(pl.col("link") + first))
        first += len(direct)
    ScoredLinks.write(pl.concat(links), folder)
    LinkWeights.write(pl.concat(weights), folder)


def _weights(step: Compared, keys: Ints) -> pl.DataFrame:
    stored = MatchWeights.load(step.scores.folder)
    assert stored
    order = np.argsort(stored.keys, kind="stable")
    link, place = equal_keys(stored.keys[order], keys)
    is_first = np.diff(link, prepend=-1) > 0
    link, pair = link[is_first], order[place[is_first]]
    row, term = np.nonzero(stored.terms[pair])
    terms = {
        "link": link[row],
        "term": pl.Series(TERMS)[term],
        "weight": stored.terms[pair[row], term],
    }
    owner, cell = equal_keys(stored.cell_pair, pair)
    ends = stored.cell_attributes[cell] - MatchWeights.ABSENT
    cells = {
        "link": link[owner],
        "term": pl.repeat("cell", len(cell), eager=True),
        "left_attribute": _attribute_names(step.left)[ends[:, 0]],
        "right_attribute": _attribute_names(step.right)[ends[:, 1]],
        "similarity": stored.cell_similarity[cell],
        "weight": stored.cell_weight[cell],
    }
    return LinkWeights.cast(pl.concat(map(pl.DataFrame, (terms, cells)), how="diagonal"))


def _attribute_names(unit: Unit) -> pl.Series:
    """From that of an absent cell on. Within one source, neighbours follow as further values."""
    folder = unit.graph.folder
    relations = Relations.read(folder)["id"]
    neighbours = [name for own in relations for name in (own, f"{own} (inverse)")]
    return pl.Series([None, "IRI", "name", *AttributeNames.read(folder)["id"], *neighbours])
