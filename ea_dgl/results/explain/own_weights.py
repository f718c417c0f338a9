"""The model's own match weights as evidence, which adds up to the log-odds of the score."""

import math
from typing import Any

import numpy as np
import polars as pl

from ea_dgl.common.settings import SIDES, Side
from ea_dgl.results.explain.tables import RunTables
from ea_dgl.scoring.match_weights import TERMS, MatchWeights
from ea_dgl.scoring.pairs import pair_keys

Row = dict[str, Any]

# Each term's `finding` and `kind`.
_WORDS = {
    "prior": ("match", "prior"),
    "shared": ("shared", "neighbours"),
    "missing": ("missing", "neighbours"),
    "two_hop": ("two-hop", "neighbours"),
    "types": ("entity", "types"),
    "records": ("whole", "records"),
    "bound": ("limit on", "conflicts"),
    "names": ("translated", "names"),
    "duplicate": ("duplicate", "record"),
    "scarcity": ("too few", "links"),
    "pattern": ("doubtful", "pattern"),
}
_SIMILAR = 0.5
_NAME = -1
_ALL_BUT_SURE = 1 - 1e-6


def own_evidence(
    run: RunTables, pair: tuple[int, int], score: float | None, afterwards: pl.DataFrame
) -> pl.DataFrame | None:
    """None if the model kept no weights for this pair. The evidence that was weighed `afterwards`
    names the neighbours, which share the model's weight for them."""
    weights = run.match_weights
    if weights is None:
        return None
    found = np.flatnonzero(weights.keys == pair_keys(*np.array([pair]).T))
    if not len(found):
        return None
    terms = dict(zip(TERMS, weights.terms[found[0]].tolist(), strict=True))
    rows = [
        _cell(run, weights, cell, dict(zip(SIDES, pair, strict=True)))
        for cell in np.flatnonzero(weights.cell_pair == found[0]).tolist()
    ]
    log_odds = sum(terms.values()) + sum(row["weight"] for row in rows)
    neighbours = afterwards.filter(kind="neighbour")
    for term, is_shared in (("shared", True), ("missing", False)):
        named = neighbours.filter((pl.col("finding") == "shared") == is_shared)
        if (total := named["weight"].sum()) * terms[term] > 0:
            rows += named.with_columns(pl.col("weight") * terms.pop(term) / total).to_dicts()
    rows += [term_row(term, weight) for term, weight in terms.items() if weight]
    if score is not None and run.scores_are_probabilities:
        rows.append({"finding": "rival", "kind": "candidates", "weight": rest_of(score, log_odds)})
    table = pl.DataFrame(rows, schema=afterwards.schema)
    return table.sort("weight", descending=True, maintain_order=True)


def term_row(term: str, weight: float) -> Row:
    finding, kind = _WORDS[term]
    return {"finding": finding, "kind": kind, "weight": weight}


def cell_row(similarity: float, weight: float | None, is_one_sided: bool) -> Row:
    finding = "shared" if similarity == 1 else "similar" if similarity >= _SIMILAR else "different"
    if is_one_sided:
        finding = "misplaced" if similarity >= _SIMILAR else "missing"
    return {"kind": "value", "finding": finding, "weight": weight}


def rest_of(score: float, log_odds: float) -> float:
    """What must be added to the log-odds to give the score."""
    # So near to 1, a score no longer tells its log-odds.
    return math.log(score / (1 - score)) - log_odds if 0 < score < _ALL_BUT_SURE else 0


def _cell(run: RunTables, weights: MatchWeights, cell: int, ends: dict[Side, int]) -> Row:
    attributes, similarity = weights.cell_attributes[cell].tolist(), weights.cell_similarity[cell]
    row = cell_row(similarity, float(weights.cell_weight[cell]), MatchWeights.ABSENT in attributes)
    for side, attribute in zip(SIDES, attributes, strict=True):
        if attribute != MatchWeights.ABSENT:
            row[f"{side}_property"], row[f"{side}_value"] = _stated(
                run, side, ends[side], attribute
            )
    return row


def _stated(run: RunTables, side: Side, index: int, attribute: int) -> tuple[str, str]:
    graph = run.graphs[side]
    entity, own = graph.entity(index), graph.attributes.filter(entity=index)
    if attribute == _NAME and entity.name:
        sources = own.filter(pl.col("value").str.strip_chars() == entity.name)["attribute"]
        return graph.attribute_names["id"][sources[0]] if len(sources) else "name", entity.name
    if attribute < 0:
        return "IRI", entity.id
    values = own.filter(attribute=attribute)["value"].drop_nulls().sort()
    return graph.attribute_names["id"][attribute], "; ".join(values)
